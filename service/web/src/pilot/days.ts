// The days that a report or a tuning covers.

import { Problem } from "../api/problems";
import { dateIn, HOUR } from "../time";

const USUAL_DAYS = 7;
const DATE = /^2[01]\d\d-\d\d-\d\d$/;

/** Both are dates, and both days are included. */
export type Days = Record<"since" | "until", string>;

export const lastWeek = (zone: string, now: number): Days => ({
  since: dateIn(zone, now, 1 - USUAL_DAYS),
  until: dateIn(zone, now),
});

export function daysIn({ since, until }: Days, today: string): Days {
  if (!DATE.test(since)) throw new Problem("Enter a whole date.", "since");
  if (!DATE.test(until)) throw new Problem("Enter a whole date.", "until");
  if (since > today) throw new Problem("This day has not come yet.", "since");
  if (until < since) throw new Problem("The last day cannot be before the first.", "until");
  return { since, until };
}

/** Returns every date from the first of these to the last, so that a plot keeps its gaps. */
export function everyDayAmong(dates: string[]): string[] {
  const times = dates.map((date) => Date.parse(date));
  const first = Math.min(...times);
  const length = (Math.max(...times) - first) / (24 * HOUR) + 1;
  return Array.from({ length }, (_, index) => dateIn("UTC", first, index));
}
