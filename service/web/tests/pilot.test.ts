import { expect, test } from "vitest";
import { problemOf } from "../src/api/problems";
import type { Adjustment, OfPatient, Point, Tuning, TuningResult } from "../src/api/types";
import { daysIn, everyDayAmong, lastWeek } from "../src/pilot/days";
import { percent, ticksUpTo } from "../src/pilot/figures";
import { painOf } from "../src/pilot/handoverWords";
import { changeOf, untriedWith, warningsOf } from "../src/pilot/tuningWords";
import { iso } from "./records";

const point = (fields: Partial<Point>) => fields as Point;

test("a share is rounded to none or all only if it is that", () => {
  expect([null, 0, 0.001, 0.456, 0.999, 1].map(percent)).toEqual([
    "–",
    "0%",
    "<1%",
    "46%",
    ">99%",
    "100%",
  ]);
});

test("an axis has round ticks that reach the highest value", () => {
  expect([0, 4, 13, 730].map(ticksUpTo)).toEqual([
    [0, 0.5, 1],
    [0, 1, 2, 3, 4],
    [0, 5, 10, 15],
    [0, 200, 400, 600, 800],
  ]);
});

test("the last week is of the ward's calendar, also when the clocks change", () => {
  const now = Date.parse("2027-03-28T22:30:00Z");
  expect(lastWeek("Europe/Berlin", now)).toEqual({ since: "2027-03-23", until: "2027-03-29" });
  expect(lastWeek("America/Denver", now)).toEqual({ since: "2027-03-22", until: "2027-03-28" });
});

test.each([
  ["", "2027-01-04", "since"],
  ["2027-01-05", "2027-01-06", "since"],
  ["2027-01-03", "2027-01-02", "until"],
  ["2027-01-03", "0027-01-04", "until"],
])("the days %j to %j are refused at %s", (since, until, field) => {
  expect(() => daysIn({ since, until }, "2027-01-04")).toThrow(expect.objectContaining({ field }));
});

test("days without patients keep their place in a plot", () => {
  expect(everyDayAmong(["2026-12-31", "2027-01-02"])).toEqual([
    "2026-12-31",
    "2027-01-01",
    "2027-01-02",
  ]);
  expect(everyDayAmong([])).toEqual([]);
});

test("the server's reason for refusing a range is shown", () => {
  const detail = [{ loc: [], msg: "the range begins in the future", type: "range" }];
  expect(problemOf(422, detail).message).toBe("The range begins in the future.");
});

test("what was not seen, or is hidden, is never written as no pain", () => {
  const shift = { seconds: 7200, seconds_seen: 1800, share_seen: 0.25, highest_vas: null };
  const of = (fields: Partial<OfPatient>) => painOf({ ...shift, ...fields } as OfPatient);
  expect(of({ seconds_in_pain: null }).figure).toBe("Not known");
  expect(of({ seconds_in_pain: null, hidden: true }).figure).toBe("Hidden");
  expect(of({ seconds_in_pain: 0 })).toEqual({
    figure: "None while seen",
    more: "not known for 1 h 30 min",
  });
});

test("a point's change is written as the limits are named", () => {
  expect([{}, { low_seconds: 3 }, { lowest_level: "moderate" }].map(changeOf)).toEqual([
    "As it was",
    "Low pain must last 3 seconds",
    "Alarm from moderate pain",
  ]);
});

test("a point warns when it catches less pain, or when that is not known", () => {
  const result = {
    points: [point({ pain_caught: 0.8 })],
    confirmed_pain: 50,
    check: { agrees: true },
  } as TuningResult;
  const of = (pain_caught: number | null) => warningsOf(point({ pain_caught }), result).join();
  expect(of(0.8)).toBe("");
  expect(of(0.6)).toContain("10 fewer of the 50");
  expect(of(null)).toContain("not known");
});

test("a change made since the replay is named, unless the point replaces it", () => {
  const applied = (seconds: number, limits: object) =>
    ({ time: iso(seconds), limits }) as Adjustment;
  const adjustments = [
    applied(9, { sensitivity: 0.2 }),
    applied(5, { low_seconds: 3 }),
    applied(-5, { quiet_seconds: 9 }),
  ];
  const tuning = { until: iso(0) } as Tuning;
  expect(untriedWith(point({ limits: { sensitivity: 0.4 } }), tuning, adjustments)).toEqual({
    low_seconds: 3,
  });
});
