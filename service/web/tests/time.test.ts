import { expect, test } from "vitest";
import { clock, clockWithSeconds, day, duration, HOUR, MINUTE, moment, when } from "../src/time";

/** A time on the local clock, so that every zone has midnight in the same place. */
const local = (date: number, hour: number, minute: number) =>
  new Date(2026, 0, date, hour, minute).getTime();

test.each([
  [-5000, "0 s"],
  [59_499, "59 s"],
  [59_500, "1 min"],
  [HOUR - 1000, "59 min"],
  [HOUR, "1 h"],
  [27 * HOUR + 5 * MINUTE, "27 h 5 min"],
])("%i ms are %s", (milliseconds, written) => {
  expect(duration(milliseconds)).toBe(written);
});

test("the date is written from midnight on, however recent the time", () => {
  const [morning, night] = [local(15, 0, 1), local(15, 23, 59)];
  expect(when(morning, night)).toBe(clock(morning));
  expect(when(night, local(16, 0, 1))).toBe(moment(night));
  expect(moment(night)).not.toBe(clock(night));
});

test("each format tells apart only what it is meant to", () => {
  const time = local(15, 9, 5);
  expect(clock(new Date(time + 59_000).toISOString())).toBe(clock(time));
  expect(clock(time + 12 * HOUR)).not.toBe(clock(time));
  expect(clockWithSeconds(time + 1000)).not.toBe(clockWithSeconds(time));
  expect(day(time + 365 * 24 * HOUR)).not.toBe(day(time));
});
