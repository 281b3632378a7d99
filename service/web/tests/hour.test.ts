import { expect, test } from "vitest";
import { minutesOf, startOfHour } from "../src/ward/hour";
import { iso, NOW, period, stay } from "./records";

const HALF_PAST = NOW + 30_000;

test("the hour ends with the present minute", () => {
  expect(startOfHour(HALF_PAST)).toBe(NOW - 59 * 60_000);
  expect(minutesOf([], stay(), HALF_PAST).map((minute) => minute.place)).toEqual([
    ...Array(60).keys(),
  ]);
});

test("a minute is unseen by its share, and wholly so without a row", () => {
  const periods = [period(-180), period(-60, { share_seen: 0.75 })];
  expect(minutesOf(periods, stay(), HALF_PAST).slice(56, 59)).toEqual([
    { place: 56, period: periods[0], unseen: 0, unseenMs: 0 },
    { place: 57, period: null, unseen: 1, unseenMs: 60_000 },
    { place: 58, period: periods[1], unseen: 0.25, unseenMs: 15_000 },
  ]);
});

test("neither the time before admission nor the last unstored seconds count as unseen", () => {
  expect(minutesOf([], stay({ admitted_at: iso(-20) }), HALF_PAST)).toMatchObject([
    { place: 58, unseenMs: 20_000 },
    { place: 59, unseenMs: 26_000 },
  ]);
  expect(minutesOf([], stay(), NOW + 2000).at(-1)?.place).toBe(58);
});
