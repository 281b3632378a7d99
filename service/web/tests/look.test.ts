import { expect, test } from "vitest";
import type { Alarm, Bed } from "../src/api/types";
import { lookOf, standingOf } from "../src/live/look";
import { ANSWERED, alarm, bed, fault, heard, iso, NOW, tick } from "./records";

const look = (fields: Partial<Bed>, ...alarms: Alarm[]) => lookOf(bed(fields), heard({ alarms }));

const PAUSE = { reason: "washing", since: iso(0), until: iso(600), by: "Ann" } as const;
const BEDS: [Partial<Bed>, string, string][] = [
  [{}, "calm", "No pain seen"],
  [{ level: "low" }, "pain-seen", "Low pain"],
  [{ status: "covered", level: null }, "unseen", "Face covered"],
  [{ question: "resting_face" }, "question", "Looks tense"],
  [{ status: "paused", level: null, pause: PAUSE }, "off", "Paused"],
  [{ status: "discharged", level: null }, "off", "No patient"],
  [{ status: "no_camera", level: null, stay: null }, "off", "Not in use"],
];

test.each(BEDS)(
  "without an alarm of its own, bed %# says what is seen",
  (fields, tone, headline) => {
    expect(look(fields, alarm({ bed: "2" }))).toMatchObject({ tone, headline, waiting: null });
  },
);

test.each(BEDS)("an unanswered alarm outranks what is seen in bed %#", (fields) => {
  const waiting = alarm({ level_now: "none", ended_at: iso(-5), end_reason: "relaxed" });
  const shown = look(fields, waiting);
  expect(shown).toMatchObject({ tone: "pain-medium", headline: "Moderate pain", waiting });
  expect(shown.detail).toContain("the face has relaxed");
});

test.each(BEDS)("without contact, bed %# is not known", (fields) => {
  const shown = lookOf(bed(fields), tick(heard(), 4));
  expect(shown).toMatchObject({ tone: "unseen", headline: "Not known", vas: null });
});

test("without contact, an unanswered alarm is still mentioned", () => {
  expect(lookOf(bed(), tick(heard({ alarms: [alarm()] }), 4))).toMatchObject({
    headline: "Not known",
    detail: "Last heard: moderate pain, unanswered",
    waiting: null,
  });
});

test("even low pain outranks a technical alarm, which is still mentioned", () => {
  const shown = look({}, fault({ time: iso(-600) }), alarm({ level: "low" }));
  expect(shown).toMatchObject({ tone: "pain-low", headline: "Low pain" });
  expect(shown.detail).toContain("Camera lost");
});

test("a fault is named while the face is unseen, also after it is answered", () => {
  const blind = { status: "no_camera", level: null } as const;
  expect(look(blind, fault())).toMatchObject({ tone: "technical", headline: "Camera lost" });
  expect(look(blind, fault(ANSWERED))).toMatchObject({
    tone: "unseen",
    headline: "Camera lost",
    waiting: null,
  });
});

test("pain that goes on after its answer does not look calm", () => {
  const shown = look({ level: "moderate" }, alarm(ANSWERED));
  expect(shown).toMatchObject({ tone: "pain-seen", waiting: null });
  expect(shown.detail).toContain("acknowledged by Ann");
});

test("an alarm's standing tells all that has become of it", () => {
  const busy = alarm({ repeats: 2, escalation: 1, silenced_until: iso(45), stored: false });
  expect(standingOf(busy, NOW)).toBe(
    "30 s ago · 3 episodes · escalated · silent for 45 s · not stored yet",
  );
});

test("a hidden estimate is neither calm nor unseen, unless the face is out of sight", () => {
  const hidden = { level: null, vas: null, hidden_since: iso(-60) };
  expect(lookOf(bed(hidden), heard())).toMatchObject({
    tone: "hidden",
    headline: "Estimate hidden",
  });
  expect(lookOf(bed({ ...hidden, status: "no_face" }), heard())).toMatchObject({
    tone: "unseen",
    headline: "No face in view",
  });
  expect(lookOf(bed(hidden), heard({ alarms: [fault(ANSWERED)] })).tone).toBe("hidden");
});
