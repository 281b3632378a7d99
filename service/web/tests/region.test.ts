import { expect, test } from "vitest";
import { between, placed, withEdge } from "../src/bed/region";

const REGION = { left: 0.25, top: 0.5, right: 0.75, bottom: 0.75 };

test("a drag in any direction gives a rounded region inside the picture", () => {
  expect(between({ x: 0.751, y: 0.5 }, { x: 0.249, y: 0.75 })).toEqual(REGION);
  expect(between({ x: -1, y: 2 }, { x: 2, y: -1 })).toEqual({
    left: 0,
    top: 0,
    right: 1,
    bottom: 1,
  });
});

test("a click, a sliver or a drag outside the picture gives no region", () => {
  expect(between({ x: 0.5, y: 0.5 }, { x: 0.5, y: 0.5 })).toBeNull();
  expect(between({ x: 0, y: 0.5 }, { x: 1, y: 0.53 })).toBeNull();
  expect(between({ x: 1.1, y: 0 }, { x: 2, y: 1 })).toBeNull();
});

test.each([
  ["left", 0.4, 0.4],
  ["left", -1, 0],
  ["left", 1, 0.7],
  ["top", 1, 0.7],
  ["right", 0, 0.3],
  ["bottom", 0, 0.55],
  ["bottom", 2, 1],
] as const)("the %s edge, moved to %f, stops at %f", (edge, wanted, reached) => {
  expect(withEdge(REGION, edge, wanted)).toEqual({ ...REGION, [edge]: reached });
});

test("a region is placed in percent", () => {
  expect(placed(REGION)).toEqual({ left: "25%", top: "50%", width: "50%", height: "25%" });
});
