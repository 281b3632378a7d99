// What a bed's place says, and in which colour.

import type { Alarm, Bed, Period } from "../api/types";
import { clock, duration } from "../time";
import {
  courseOf,
  HIDDEN,
  joined,
  LEVELS,
  PAUSE_REASONS,
  QUESTIONS,
  STATUSES,
  titleOf,
} from "../words";
import { isMedium, isWaiting, silentFor, waitingPain } from "./priority";
import { type Live, serverNow } from "./store";

export type Tone =
  | "pain-medium"
  | "pain-low"
  | "technical"
  | "pain-seen"
  | "question"
  | "calm"
  | "hidden"
  | "unseen"
  | "off";

export interface Look {
  tone: Tone;
  headline: string;
  detail: string;
  vas: number | null;
  /** The alarm that waits for an answer. */
  waiting: Alarm | null;
}

export const toneOf = (alarm: Alarm): Tone => {
  if (alarm.kind === "technical") return "technical";
  return isMedium(alarm) ? "pain-medium" : "pain-low";
};

export const stayIn = (bed: Bed) => (bed.stay && !bed.stay.discharged_at ? bed.stay : null);

/** Whether the face is being scored, but a blind ward keeps the estimate back. */
const isHidden = (bed: Bed) => Boolean(bed.hidden_since) && bed.status === "ok";

/** The same of a row of history: any other row without a level has the reason as its status. */
export const wasHidden = (period: Period) => period.status === "ok" && !period.level;

/** Says how long an alarm has been open, and what has become of it. */
export function standingOf(alarm: Alarm, now: number): string {
  const silent = isWaiting(alarm) ? silentFor(alarm, now) : 0;
  return joined(
    `${duration(now - Date.parse(alarm.time))} ago`,
    courseOf(alarm),
    alarm.repeats > 0 && `${alarm.repeats + 1} episodes`,
    isWaiting(alarm) && alarm.escalation > 0 && "escalated",
    silent > 0 && `silent for ${duration(silent)}`,
    alarm.acknowledged_by && `acknowledged by ${alarm.acknowledged_by}`,
    !alarm.stored && "not stored yet",
  );
}

/** An alarm outranks what is seen now, and without contact nothing passes for known. */
export function lookOf(bed: Bed, live: Live): Look {
  const alarms = live.alarms.filter((alarm) => alarm.bed === bed.bed);
  const [pain] = waitingPain(alarms);
  if (live.contact !== "live") {
    const detail = pain ? `Last heard: ${titleOf(pain).toLowerCase()}, unanswered` : "No contact";
    return { tone: "unseen", headline: "Not known", detail, vas: null, waiting: null };
  }

  const faults = alarms.filter((alarm) => alarm.kind === "technical");
  const isSeen = Boolean(bed.level) || isHidden(bed);
  const unseenFault = isSeen ? undefined : faults.find((alarm) => alarm.stay !== null);
  const alarm = pain ?? faults.find(isWaiting) ?? unseenFault;
  if (!alarm) return { ...present(bed, alarms), vas: bed.vas, waiting: null };
  const alsoFault = pain && faults[0] && titleOf(faults[0]);
  const alsoSeen = !pain && bed.level && `now ${LEVELS[bed.level].toLowerCase()}`;
  return {
    tone: isWaiting(alarm) ? toneOf(alarm) : "unseen",
    headline: titleOf(alarm),
    detail: joined(
      bed.question && QUESTIONS[bed.question],
      alsoFault,
      standingOf(alarm, serverNow(live)),
      alsoSeen,
      isHidden(bed) && HIDDEN.toLowerCase(),
    ),
    vas: bed.vas,
    waiting: isWaiting(alarm) ? alarm : null,
  };
}

function present(bed: Bed, alarms: Alarm[]): Pick<Look, "tone" | "headline" | "detail"> {
  if (!bed.stay && bed.status === "no_camera") {
    return { tone: "off", headline: "Not in use", detail: "No patient and no camera yet" };
  }
  if (bed.status === "discharged") {
    const detail = "Not watched until a patient is admitted";
    return { tone: "off", headline: STATUSES.discharged, detail };
  }
  if (bed.pause) {
    const detail = `${PAUSE_REASONS[bed.pause.reason]}, until ${clock(bed.pause.until)}`;
    return { tone: "off", headline: STATUSES.paused, detail };
  }
  const withoutLevel = isHidden(bed) ? HIDDEN : STATUSES[bed.status];
  const seen = bed.level ? LEVELS[bed.level] : withoutLevel;
  if (bed.question) {
    const headline = bed.question === "resting_face" && bed.level ? "Looks tense" : seen;
    return { tone: "question", headline, detail: QUESTIONS[bed.question] };
  }
  if (!bed.level && !isHidden(bed)) {
    return { tone: "unseen", headline: seen, detail: "Pain cannot be seen" };
  }
  const answered = alarms.findLast((alarm) => alarm.acknowledged_by);
  const detail = joined(
    isHidden(bed) && "Watched. Shown after a score",
    answered && `${titleOf(answered)} acknowledged by ${answered.acknowledged_by}`,
    bed.baseline === "learning" && "Learning the face at rest",
    bed.less_sensitive.length > 0 && "Less sensitive than usual",
  );
  if (isHidden(bed)) return { tone: "hidden", headline: seen, detail };
  return { tone: bed.level === "none" ? "calm" : "pain-seen", headline: seen, detail };
}
