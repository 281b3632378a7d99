// The part of a picture in which the patient's face may be, in fractions from the top left.

import type { Region } from "../api/types";

export const WHOLE: Region = { left: 0, top: 0, right: 1, bottom: 1 };
const LEAST_SIDE = 0.05;

export type Point = { x: number; y: number };

const inPicture = (part: number) => Math.round(Math.min(Math.max(part, 0), 1) * 100) / 100;

/** Returns the region between two corners, or null if it is too small to be meant. */
export function between(a: Point, b: Point): Region | null {
  const region = {
    left: inPicture(Math.min(a.x, b.x)),
    top: inPicture(Math.min(a.y, b.y)),
    right: inPicture(Math.max(a.x, b.x)),
    bottom: inPicture(Math.max(a.y, b.y)),
  };
  const shorterSide = inPicture(Math.min(region.right - region.left, region.bottom - region.top));
  return shorterSide >= LEAST_SIDE ? region : null;
}

/** Moves one edge as far as it can go without passing the opposite one. */
export function withEdge(region: Region, edge: keyof Region, part: number): Region {
  const farthest = {
    left: Math.min(part, region.right - LEAST_SIDE),
    top: Math.min(part, region.bottom - LEAST_SIDE),
    right: Math.max(part, region.left + LEAST_SIDE),
    bottom: Math.max(part, region.top + LEAST_SIDE),
  };
  return { ...region, [edge]: inPicture(farthest[edge]) };
}

/** Returns the style that places an element there. */
export function placed({ left, top, right, bottom }: Region) {
  const percent = (part: number) => `${100 * part}%`;
  return {
    left: percent(left),
    top: percent(top),
    width: percent(right - left),
    height: percent(bottom - top),
  };
}
