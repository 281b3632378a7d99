// Which alarms need someone, and which of them first.

import type { Alarm, Level } from "../api/types";

const SILENCE_MS = 120_000;
const RANKS: Record<Level, number> = { none: 0, low: 1, moderate: 2, severe: 3 };

export const rankOf = (level: Level | null) => (level ? RANKS[level] : 0);

export const isWaiting = (alarm: Alarm) => alarm.state === "raised";

export const isMedium = (alarm: Alarm) => rankOf(alarm.level) > 1 || alarm.escalation > 0;

/** Returns the unanswered pain alarms: the worst first, and of equals the oldest. */
export function waitingPain(alarms: Alarm[]): Alarm[] {
  return alarms
    .filter((alarm) => alarm.kind === "pain" && isWaiting(alarm))
    .sort((a, b) => rankOf(b.level) - rankOf(a.level) || a.time.localeCompare(b.time));
}

/** Returns the technical alarms in one list for each cause. */
export function technicalGroups(alarms: Alarm[]): [Alarm["cause"], Alarm[]][] {
  const groups = new Map<Alarm["cause"], Alarm[]>();
  for (const alarm of alarms.filter((each) => each.kind === "technical")) {
    groups.set(alarm.cause, [...(groups.get(alarm.cause) ?? []), alarm]);
  }
  return [...groups];
}

function untilEscalation(alarm: Alarm, now: number): number {
  return alarm.escalates_at ? Date.parse(alarm.escalates_at) - now : Infinity;
}

/** Returns for how long an alarm stays silent. Its next step of escalation ends a silence. */
export function silentFor(alarm: Alarm, now: number): number {
  if (!alarm.silenced_until) return 0;
  return Math.max(Math.min(Date.parse(alarm.silenced_until) - now, untilEscalation(alarm, now)), 0);
}

/** Returns for how long a silence would last if it began now. */
export const silenceOnOffer = (alarm: Alarm, now: number) =>
  Math.max(Math.min(SILENCE_MS, untilEscalation(alarm, now)), 0);
