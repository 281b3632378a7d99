import { expect, test } from "vitest";
import type { Alarm } from "../src/api/types";
import { isDue, needOf, TONES } from "../src/device/tones";
import { ANSWERED, alarm, fault, heard, iso, tick } from "./records";

const need = (...alarms: Alarm[]) => needOf(heard({ alarms }));
const toneAfter = (seconds: number, ...alarms: Alarm[]) =>
  needOf(tick(heard({ alarms }), seconds)).tone;

test("the worst unanswered alarm sets the tone", () => {
  expect(need().tone).toBeNull();
  expect(need(alarm(ANSWERED)).tone).toBeNull();
  expect(need(fault()).tone).toBe(TONES.low);
  expect(need(alarm({ level: "low" })).tone).toBe(TONES.low);
  expect(need(fault(), alarm()).tone).toBe(TONES.medium);
});

test("a silence covers one alarm, and ends by the server's clock", () => {
  const silenced = alarm({ silenced_until: iso(3602) });
  const live = heard({ time: iso(3600), alarms: [silenced] });
  expect(needOf(tick(live, 1)).tone).toBeNull();
  expect(needOf(tick(live, 2)).tone).toBe(TONES.medium);
  expect(need(silenced, fault()).tone).toBe(TONES.low);
});

test("ten seconds without contact sound, unless a medium alarm does", () => {
  expect(toneAfter(10)).toBeNull();
  expect(toneAfter(11)).toBe(TONES.blind);
  expect(toneAfter(11, fault())).toBe(TONES.blind);
  expect(toneAfter(11, alarm())).toBe(TONES.medium);
});

const played = { at: 0, reasons: need(alarm()).reasons };

test("a tone repeats at its own pace, also when the clock is put back", () => {
  const isDueAt = (at: number) => isDue(need(alarm()), played, at);
  expect([6999, 7000, -3_600_000].map(isDueAt)).toEqual([false, true, true]);
  expect(isDue(need(), played, 60_000)).toBe(false);
});

test.each<Partial<Alarm>>([{ uid: "another" }, { level: "severe" }, { escalation: 1 }])(
  "news of %o sounds as soon as the last tone is over",
  (news) => {
    expect(isDue(need(alarm(news)), played, 1499)).toBe(false);
    expect(isDue(need(alarm(news)), played, 1500)).toBe(true);
  },
);
