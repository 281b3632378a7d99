import { expect, test } from "vitest";
import type { Assessment } from "../src/api/types";
import {
  confirmationOf,
  dueWords,
  isReplaced,
  lastTimeAt,
  numbersOf,
  overdueBeds,
} from "../src/bed/charting";
import { estimateOf, type Finding } from "../src/bed/effects";
import { clock } from "../src/time";
import { bed, iso, NOW, stay } from "./records";

const score = (fields: Partial<Assessment> = {}) =>
  ({
    id: 1,
    by: "Ann",
    scale: "NRS",
    score: 4,
    time: iso(0),
    recorded_at: iso(0),
    ...fields,
  }) as Assessment;

const reminder = (since: number, due: number) => ({
  what: "Turned",
  time: iso(since),
  due: iso(due),
});

test.each([
  ["NRS", 0, 10],
  ["CPOT", 0, 8],
  ["BPS", 3, 12],
  ["PAINAD", 0, 10],
] as const)("%s offers only %i to %i", (scale, least, most) => {
  const numbers = numbersOf(scale);
  expect([numbers[0], numbers.at(-1), numbers.length]).toEqual([least, most, most - least + 1]);
});

test("a time of day is today's, or last night's, and never in the future", () => {
  const at = (day: number, hours: number, minutes: number) =>
    new Date(2026, 5, day, hours, minutes).getTime();
  expect(lastTimeAt("00:05", at(10, 0, 20))).toBe(at(10, 0, 5));
  expect(lastTimeAt("23:50", at(10, 0, 20))).toBe(at(9, 23, 50));
  expect(() => lastTimeAt("00:25", at(10, 0, 20))).toThrow("not in the future");
});

test.each([
  [{ time: iso(119) }, true],
  [{ time: iso(120) }, false],
  [{ by: "Ben" }, false],
  [{ scale: "CPOT" }, false],
] as const)("a later score with %o replaces it: %s", (fields, replaces) => {
  const later = score({ id: 2, ...fields });
  expect(isReplaced(score(), [score(), later])).toBe(replaces);
  expect(isReplaced(later, [score(), later])).toBe(false);
});

test("the confirmation says what was stored, for whom, and whether it was blind", () => {
  expect(confirmationOf(score({ blind: true }), "2", "P-1")).toBe(
    "NRS 4 is saved for P-1 in Bed 2, as a blind score. To correct it, score again within 2 min.",
  );
  expect(confirmationOf(score({ time: iso(-600) }), "2", "P-1")).toBe(
    `NRS 4 at ${clock(iso(-600))} is saved for P-1 in Bed 2. To correct it, score again for the same time.`,
  );
});

test("overdue beds have a patient, and the longest wait is first", () => {
  const beds = [
    bed({ bed: "late", reassess: [reminder(-900, -60)] }),
    bed({ bed: "later", reassess: [reminder(-900, -600), reminder(-60, 600)] }),
    bed({ bed: "waits", reassess: [reminder(-60, 60)] }),
    bed({ bed: "gone", reassess: [reminder(-900, -60)], stay: stay({ discharged_at: iso(-1) }) }),
    bed({ bed: "none" }),
  ];
  expect(overdueBeds(beds, NOW).map((each) => each.bed)).toEqual(["later", "late"]);
});

test("a reminder says from when a score counts", () => {
  expect(dueWords(reminder(-30, 1770), NOW)).toContain(`A score from ${clock(iso(900))} counts`);
  expect(dueWords(reminder(-900, 900), NOW)).toContain("A score now counts");
  expect(dueWords(reminder(-2100, -300), NOW)).toBe("Reassessment overdue by 5 min");
});

test.each([
  [{ vas: 0, share_seen: 1 }, "Estimate 0.0"],
  [{ vas: 4.2, share_seen: 0.5 }, "Estimate 4.2, 50% seen"],
  [{ vas: null, share_seen: 0.05 }, "Too little seen"],
  [{ vas: null, share_seen: 0 }, "Not seen"],
  [{ vas: null, share_seen: 1, hidden: true }, "Estimate hidden"],
])("an estimate of %o reads %s", (finding, words) => {
  expect(estimateOf(finding as Finding)).toBe(words);
});
