// Writes the figures of a report or a tuning.

import type { Interval } from "../api/types";

export const NO_FIGURE = "–";

type Figure = number | null | undefined;

/** Only none and all are written as 0% and 100%. */
export function percent(share: Figure): string {
  if (typeof share !== "number") return NO_FIGURE;
  if (share > 0 && share < 0.005) return "<1%";
  if (share < 1 && share >= 0.995) return ">99%";
  return `${Math.round(share * 100)}%`;
}

export const tenths = (value: Figure) => value?.toFixed(1) ?? NO_FIGURE;
export const hundredths = (value: Figure) => value?.toFixed(2) ?? NO_FIGURE;

export function intervalOf(interval: Interval | null, write: (value: number) => string) {
  return interval && `95% interval ${write(interval.low)} to ${write(interval.high)}`;
}

/** Returns round values from 0 up for an axis that reaches `highest`. */
export function ticksUpTo(highest: number): number[] {
  const reach = Math.max(highest, 1);
  const power = 10 ** Math.floor(Math.log10(reach / 4));
  const step = power * ([1, 2, 5].find((each) => each * power * 4 >= reach) ?? 10);
  const length = Math.ceil(reach / step) + 1;
  return Array.from({ length }, (_, index) => Number((index * step).toPrecision(6)));
}
