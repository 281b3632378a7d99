import { expect, test } from "vitest";
import {
  isMedium,
  silenceOnOffer,
  silentFor,
  technicalGroups,
  waitingPain,
} from "../src/live/priority";
import { ANSWERED, alarm, fault, iso, NOW } from "./records";

test("unanswered pain comes worst first, and of equals oldest first", () => {
  const waiting = waitingPain([
    alarm({ uid: "low", level: "low", time: iso(-90) }),
    alarm({ uid: "newer", time: iso(-10) }),
    alarm({ uid: "older", time: iso(-20) }),
    alarm({ uid: "severe", level: "severe", time: iso(-1) }),
    alarm({ uid: "answered", level: "severe", ...ANSWERED }),
    fault(),
  ]);
  expect(waiting.map((each) => each.uid)).toEqual(["severe", "older", "newer", "low"]);
});

test("medium priority begins at moderate pain, or with escalation", () => {
  expect(isMedium(alarm({ level: "low" }))).toBe(false);
  expect(isMedium(fault())).toBe(false);
  expect(isMedium(alarm({ level: "moderate" }))).toBe(true);
  expect(isMedium(alarm({ level: "low", escalation: 1 }))).toBe(true);
});

test("technical alarms are grouped by cause", () => {
  const [first, frozen, second] = [fault(), fault({ cause: "frozen" }), fault({ bed: "2" })];
  expect(technicalGroups([first, alarm(), frozen, second])).toEqual([
    ["camera_lost", [first, second]],
    ["frozen", [frozen]],
  ]);
});

test.each([
  [{}, 0],
  [{ silenced_until: iso(60) }, 60_000],
  [{ silenced_until: iso(-1) }, 0],
  [{ silenced_until: iso(60), escalates_at: iso(20) }, 20_000],
])("an alarm with %o is silent for %i ms", (fields, left) => {
  expect(silentFor(alarm(fields), NOW)).toBe(left);
});

test("a silence on offer lasts two minutes, or until the alarm escalates", () => {
  const offer = (escalates_at: string | null) => silenceOnOffer(alarm({ escalates_at }), NOW);
  expect([null, iso(300), iso(45), iso(-1)].map(offer)).toEqual([120_000, 120_000, 45_000, 0]);
});
