// A bed's last hour, minute by minute: how much pain, and how much went unwatched.

import type { Period, Stay } from "../api/types";
import { MINUTE } from "../time";

export const MINUTES = 60;
// The newest readings are not stored yet.
const UNSTORED_MS = 4000;

export interface Minute {
  /** 0 is the oldest. */
  place: number;
  period: Period | null;
  unseenMs: number;
  /** The share of the minute's time in the stay that went unwatched. */
  unseen: number;
}

export const startOfHour = (now: number) => (Math.floor(now / MINUTE) - MINUTES + 1) * MINUTE;

/** Returns the minutes that lie in the stay. One without a row was not watched. */
export function minutesOf(periods: Period[], stay: Stay, now: number): Minute[] {
  const byTime = new Map(periods.map((period) => [Date.parse(period.time), period]));
  const minutes: Minute[] = [];
  for (let place = 0; place < MINUTES; place++) {
    const start = startOfHour(now) + place * MINUTE;
    const since = Math.max(start, Date.parse(stay.admitted_at));
    const length = Math.min(start + MINUTE, now - UNSTORED_MS) - since;
    const period = byTime.get(start) ?? null;
    const unseen = 1 - (period?.share_seen ?? 0);
    if (length > 0) minutes.push({ place, period, unseen, unseenMs: unseen * length });
  }
  return minutes;
}
