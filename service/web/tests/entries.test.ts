import { expect, test } from "vitest";
import type { Assessment, Episode, Gap } from "../src/api/types";
import type { Effect } from "../src/bed/effects";
import { clustersOf, type Entry, entriesOf, type History, hiddenRuns } from "../src/bed/entries";
import { alarm, fault, iso, NOW, period } from "./records";

const history = (fields: Partial<History>): History => ({
  since: NOW - 3_600_000,
  until: NOW,
  stepMs: 60_000,
  periods: [],
  gaps: [],
  alarms: [],
  repeats: [],
  assessments: [],
  interventions: [],
  ...fields,
});

const entries = (fields: Partial<History>) => entriesOf(history(fields));

const score = (id: number, scale: Assessment["scale"], score: number | null) =>
  ({ id, scale, score, time: iso(-id), by: "Ann", clears: [] }) as unknown as Assessment;

const secondOf = (time: number) => (time - NOW) / 1000;
const span = ({ title, time, until }: Entry) => [title, secondOf(time), secondOf(until ?? time)];

test("all that shares a step is listed, newest first, each under its own key", () => {
  const all = entries({
    alarms: [alarm({ id: 7 }), fault({ id: null, time: iso(-20) })],
    repeats: [{ alarm: "pain", number: 2, level: "severe", time: iso(-10) } as Episode],
    assessments: [score(1, "NRS", 0), score(2, null, null)],
  });
  expect(all.map(({ title, mark, link }) => [title, mark, link])).toEqual([
    ["NRS 0", "0", undefined],
    ["A nurse's entry", "i", undefined],
    ["Severe pain again", "S", "#/alarm/7"],
    ["Camera lost", "!", undefined],
    ["Moderate pain", "M", "#/alarm/7"],
  ]);
  expect(new Set(all.map((entry) => entry.key)).size).toBe(5);
});

test("marks that would overlap lose nothing, and have the worst on top", () => {
  const alarms = [
    alarm({ uid: "a", level: "low", time: iso(-100) }),
    alarm({ uid: "b", level: "severe", time: iso(-100) }),
    alarm({ uid: "c", level: "moderate", time: iso(-71) }),
    alarm({ uid: "d", level: "low", time: iso(-70) }),
  ];
  const clusters = clustersOf(entries({ alarms }), secondOf, 30);
  expect(clusters.map((each) => each.entries.map(({ key }) => key))).toEqual([
    ["a", "b", "c"],
    ["d"],
  ]);
  expect(clusters.map((each) => each.top.key)).toEqual(["b", "d"]);
});

test("scores on different scales are compared by their share of the scale", () => {
  const assessments = [score(1, null, null), score(2, "NRS", 7), score(3, "CPOT", 6)];
  expect(clustersOf(entries({ assessments }), secondOf, 30)).toMatchObject([
    { top: { title: "CPOT 6" } },
  ]);
});

test("unseen periods are joined while they touch and have one reason", () => {
  const covered = { status: "covered", level: null } as const;
  const periods = [
    period(-360, covered),
    period(-300, covered),
    period(-240),
    period(-180, covered),
    period(-120, { status: "dark", level: null }),
  ];
  expect(entries({ periods }).map(span)).toEqual([
    ["Too dark to see", -120, -60],
    ["Face covered", -180, -120],
    ["Face covered", -360, -240],
  ]);
});

test("a gap is listed once if it reaches into the history, and an open one lasts to its end", () => {
  const gaps: Gap[] = [
    { stay: 1, reason: "paused", since: iso(-9000), until: iso(-8000) },
    { stay: 1, reason: "no_camera", since: iso(-7000), until: null },
  ];
  const periods = [period(-60, { status: "no_camera", level: null })];
  expect(entries({ gaps, periods }).map(span)).toEqual([["No camera", -7000, 0]]);
});

test("hidden estimates are runs of their own, and are not listed as unwatched", () => {
  const hidden = { level: null, vas: null };
  const periods = [period(-240), period(-180, hidden), period(-120, hidden)];
  expect(entries({ periods })).toEqual([]);
  expect(hiddenRuns(history({ periods }))).toEqual([{ since: NOW - 180_000, until: NOW - 60_000 }]);
});

test("a slip is marked as replaced, and its correction is on top", () => {
  const assessments = [score(2, "NRS", 3), { ...score(1, "NRS", 9), blind: true }];
  const all = entries({ assessments });
  expect(all.map(({ title, detail }) => [title, detail])).toEqual([
    ["NRS 9, blind", "Ann · Replaced by a later score"],
    ["NRS 3", "Ann"],
  ]);
  expect(clustersOf(all, secondOf, 30)).toMatchObject([{ top: { title: "NRS 3" } }]);
});

test("an intervention is listed with its wait", () => {
  const done = { id: 1, time: iso(-5), by: "Ann", what: "Turned", reassess_minutes: 15 } as Effect;
  expect(entries({ interventions: [done] })).toMatchObject([
    { kind: "intervention", title: "Turned", detail: "Ann · Reassess after 15 min" },
  ]);
});
