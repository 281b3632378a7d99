// Everything that happened in a stay, as one list, and which of it shares a place on a chart.

import { findingsOf } from "../alarms/words";
import type { Alarm, Assessment, Episode, Gap, Period } from "../api/types";
import { href } from "../href";
import { wasHidden } from "../live/look";
import { rankOf } from "../live/priority";
import { capitalised, courseOf, ENDINGS, joined, LEVELS, STATUSES, titleOf } from "../words";
import { isReplaced, SCALES } from "./charting";
import type { Effect } from "./effects";

export type Kind = "pain" | "score" | "intervention" | "technical" | "gap";

export interface Entry {
  key: string;
  kind: Kind;
  time: number;
  until?: number;
  title: string;
  detail: string;
  /** What its mark says, and which of several is shown on top. */
  mark: string;
  rank: number;
  link?: string;
  isBlind?: boolean;
  /** Set for a nurse's entry that can still be taken back. */
  own?: { id: number; by: string };
}

export interface History {
  since: number;
  until: number;
  stepMs: number;
  periods: Period[];
  gaps: Gap[];
  alarms: Alarm[];
  /** Those that joined an alarm, which has its own entry. */
  repeats: Episode[];
  assessments: Assessment[];
  interventions: Effect[];
}

export interface Cluster {
  x: number;
  entries: Entry[];
  top: Entry;
}

// These have rows in `gaps`, with their exact times.
const WITHOUT_READINGS = ["no_camera", "not_scored", "server_down", "paused", "discharged"];
const PAIN_MARKS = ["", "L", "M", "S"];

function ofAlarm(alarm: Alarm): Entry {
  const answered = alarm.acknowledged_by && `acknowledged by ${alarm.acknowledged_by}`;
  const unanswered = alarm.state === "raised" && "not acknowledged";
  return {
    key: alarm.uid,
    kind: alarm.kind,
    time: Date.parse(alarm.time),
    title: titleOf(alarm),
    detail: capitalised(joined(courseOf(alarm), answered, unanswered)),
    mark: PAIN_MARKS[rankOf(alarm.level)] || "!",
    rank: rankOf(alarm.level),
    link: alarm.id === null ? undefined : href("alarm", alarm.id),
  };
}

function ofRepeat(episode: Episode, alarms: Alarm[]): Entry {
  const id = alarms.find((alarm) => alarm.uid === episode.alarm)?.id;
  return {
    key: `${episode.alarm} ${episode.number}`,
    kind: "pain",
    time: Date.parse(episode.time),
    title: `${LEVELS[episode.level]} again`,
    detail: joined(
      "Joined the unanswered alarm",
      episode.end_reason && ENDINGS[episode.end_reason],
    ),
    mark: PAIN_MARKS[rankOf(episode.level)] || "!",
    rank: rankOf(episode.level),
    link: id ? href("alarm", id) : undefined,
  };
}

function takenBack(entry: Assessment | Effect): string {
  return entry.taken_back_by ? `Taken back by ${entry.taken_back_by}` : "";
}

function ownerOf({ id, by, taken_back_by }: Assessment | Effect): Entry["own"] {
  return id && !taken_back_by ? { id, by } : undefined;
}

function ofAssessment(entry: Assessment, all: Assessment[]): Entry {
  const isSlip = isReplaced(entry, all);
  const counts = !isSlip && !entry.taken_back_by;
  const score = `${entry.scale} ${entry.score}${entry.blind ? ", blind" : ""}`;
  return {
    key: `entry ${entry.id}`,
    kind: "score",
    time: Date.parse(entry.time),
    title: entry.scale ? score : "A nurse's entry",
    detail: joined(
      entry.by,
      findingsOf({ ...entry, scale: null }),
      takenBack(entry) || (isSlip && "Replaced by a later score"),
    ),
    mark: entry.taken_back_by ? "×" : String(entry.score ?? "i"),
    rank: entry.scale && counts ? (entry.score ?? 0) / SCALES[entry.scale].most : -1,
    isBlind: entry.blind,
    own: entry.alarm ? undefined : ownerOf(entry),
  };
}

function ofIntervention(effect: Effect): Entry {
  const minutes = effect.reassess_minutes;
  return {
    key: `intervention ${effect.id}`,
    kind: "intervention",
    time: Date.parse(effect.time),
    title: effect.what,
    detail: joined(
      effect.by,
      takenBack(effect) || (Boolean(minutes) && `Reassess after ${minutes} min`),
    ),
    mark: effect.taken_back_by ? "×" : "+",
    rank: effect.taken_back_by ? -1 : 0,
    own: ownerOf(effect),
  };
}

function unwatched(reason: Period["status"], time: number, until: number): Entry {
  const key = `${reason} ${time}`;
  return { key, kind: "gap", time, until, title: STATUSES[reason], detail: "", mark: "", rank: 0 };
}

/** Joins the periods in which pictures came, but the face was not scored. */
function unseenRuns({ periods, stepMs }: History): Entry[] {
  const runs: Entry[] = [];
  for (const { level, status, time } of periods) {
    if (level || status === "ok" || WITHOUT_READINGS.includes(status)) continue;
    const run = unwatched(status, Date.parse(time), Date.parse(time) + stepMs);
    const last = runs.at(-1);
    if (last?.until === run.time && last.title === run.title) last.until = run.until;
    else runs.push(run);
  }
  return runs;
}

/** Returns the unbroken times in which the face was scored, but the estimate is hidden. */
export function hiddenRuns({ periods, stepMs }: History): { since: number; until: number }[] {
  const runs: { since: number; until: number }[] = [];
  for (const period of periods.filter(wasHidden)) {
    const since = Date.parse(period.time);
    const last = runs.at(-1);
    if (last?.until === since) last.until = since + stepMs;
    else runs.push({ since, until: since + stepMs });
  }
  return runs;
}

/** Returns all that lies in the history's time, newest first. */
export function entriesOf(history: History): Entry[] {
  const { alarms, gaps, since, until } = history;
  const entries = [
    ...alarms.map(ofAlarm),
    ...history.repeats.map((episode) => ofRepeat(episode, alarms)),
    ...history.assessments.map((entry) => ofAssessment(entry, history.assessments)),
    ...history.interventions.map(ofIntervention),
    ...unseenRuns(history),
    ...gaps.map((gap) => {
      const end = gap.until ? Math.min(Date.parse(gap.until), until) : until;
      return unwatched(gap.reason, Date.parse(gap.since), end);
    }),
  ];
  return entries
    .filter((entry) => (entry.until ?? entry.time) >= since)
    .sort((a, b) => b.time - a.time);
}

/** Gathers entries whose marks would overlap. Each is in one cluster, with the worst on top. */
export function clustersOf(
  entries: Entry[],
  xOf: (time: number) => number,
  width: number,
): Cluster[] {
  const clusters: Cluster[] = [];
  for (const entry of entries.toSorted((a, b) => a.time - b.time)) {
    const x = xOf(entry.time);
    const last = clusters.at(-1);
    if (last && x - last.x < width) {
      last.entries.push(entry);
      if (entry.rank >= last.top.rank) last.top = entry;
    } else {
      clusters.push({ x, entries: [entry], top: entry });
    }
  }
  return clusters;
}
