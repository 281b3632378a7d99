// A patient's shift in words. What was not seen is never written as no pain.

import type { Alarm, Finding, OfPatient } from "../api/types";
import { estimateOf, scoreOf } from "../bed/effects";
import { duration } from "../time";
import { CAUSES, joined, LEVELS, titleOf } from "../words";
import { percent } from "./figures";

const MOSTLY_SEEN = 0.8;

type Writer = (time: string) => string;

export function painOf(patient: OfPatient): { figure: string; more: string } {
  if (patient.hidden) return { figure: "Hidden", more: "This ward scores blind." };
  if (patient.seconds_in_pain === null)
    return { figure: "Not known", more: "The face was not seen." };
  const unseen =
    patient.share_seen < MOSTLY_SEEN &&
    `not known for ${duration(1000 * (patient.seconds - patient.seconds_seen))}`;
  const { highest_level: level, highest_vas: vas } = patient;
  const worst = level && level !== "none" && `at worst ${LEVELS[level].toLowerCase()}`;
  return {
    figure:
      patient.seconds_in_pain > 0 ? duration(1000 * patient.seconds_in_pain) : "None while seen",
    more: joined(worst, vas !== null && `highest VAS ${vas.toFixed(1)}`, unseen),
  };
}

export const findingOf = (finding: Finding) =>
  `${finding.score ? scoreOf(finding) : "no score"}, ${estimateOf(finding).toLowerCase()}`;

/** Lists what the next shift must act on, in the colours that the ward's page gives it. */
export function outstandingOf(patient: OfPatient, at: Writer): { tone: string; text: string }[] {
  const alarms = patient.unanswered.map((alarm) => ({
    tone: alarm.kind === "pain" ? "pain-low" : "technical",
    text: `Unanswered: ${titleOf(alarm)}, since ${at(alarm.time)}`,
  }));
  const reminders = patient.overdue.map(({ what, due }) => ({
    tone: "due",
    text: `Overdue: reassess after ${what}, due ${at(due)}`,
  }));
  return [...alarms, ...reminders];
}

/** Lists technical alarms by cause, such as "Camera lost × 2". */
export function faultsOf(counts: Record<string, number>): string {
  const causes = Object.entries(counts) as [Alarm["cause"], number][];
  return causes.map(([cause, count]) => `${CAUSES[cause]} × ${count}`).join(", ");
}

export const seenOf = ({ seconds, seconds_seen, share_seen }: OfPatient) => ({
  figure: percent(share_seen),
  more: `${duration(1000 * seconds_seen)} of ${duration(1000 * seconds)}`,
});
