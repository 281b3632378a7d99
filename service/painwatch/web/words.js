// What the API's names mean, in plain words.

export const WORDS = {
  none: "No pain seen", low: "Low pain", moderate: "Moderate pain", severe: "Severe pain",
  no_face: "No face in view", covered: "Face covered", unclear: "Unclear who the patient is",
  dark: "Too dark to see", frozen: "Picture frozen", no_camera: "No camera", paused: "Paused",
  discharged: "No patient admitted", not_scored: "Frames not scored", unknown: "Not known",
  camera_lost: "Camera lost", frames_not_scored: "Frames not scored", overloaded: "Server overloaded",
  face_out_of_sight: "Face out of sight", high_vas: "Lasting high pain estimate",
  delivery_failing: "Alarms are not being delivered", true_alarm: "True alarm", false_alarm: "False alarm",
  too_few_frames: "Camera sends too few frames", server_down: "No server was watching",
};

const ENDINGS = {
  relaxed: "the face has relaxed", sight_lost: "sight of the face was lost", paused: "ended by a pause",
  discharged: "ended by the discharge", called_again: "a new alarm took its place", cleared: "cleared",
  moved: "ended by the move",
};

export const LIMITS = {
  sensitivity: "Sensitivity, 0 to 1",
  low_seconds: "Low pain, s", moderate_seconds: "Moderate pain, s", severe_seconds: "Severe pain, s",
  quiet_seconds: "Episode ends, s", vas_threshold: "High VAS from", vas_seconds: "High VAS for, s",
  out_of_sight_seconds: "Out of sight, s", escalate_seconds: "Escalate after, s", remind_seconds: "Remind after, s",
};

const UNITS = {
  AU1: "inner brows raised", AU2: "outer brows raised", AU4: "brows lowered", AU5: "eyes widened",
  AU6: "cheeks raised", AU7: "eyelids tightened", AU9: "nose wrinkled", AU10: "upper lip raised",
  AU12: "lip corners pulled up", AU14: "lip corners tightened", AU15: "lip corners pulled down",
  AU17: "chin raised", AU18: "lips puckered", AU20: "lips stretched", AU24: "lips pressed",
  AU25: "lips parted", AU26: "jaw dropped", AU28: "lips sucked in", AU43: "eyes closed",
  smirk: "mouth pulled to one side",
};

/** What a bed shows now. A face that has only looked tense is called neither calm nor in pain. */
export const seen = (bed) => (bed.question === "resting_face" && bed.level ? "Looks tense" : WORDS[bed.level ?? bed.status]);

export const QUESTIONS = { resting_face: "is this how the patient looks at rest?", same_patient: "has the patient changed?" };
export const REASONS = { care: "Care", washing: "Washing", away: "Patient away", other: "Other" };
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const clock = (time) => (time ? new Date(time).toLocaleTimeString([], { timeStyle: "short" }) : "");
export const moment = (time) => (time ? new Date(time).toLocaleString() : "");
export const title = (alarm) => WORDS[alarm.cause === "pain" ? alarm.level : alarm.cause] ?? alarm.cause;
export const isMedium = (alarm) => ["moderate", "severe"].includes(alarm.level) || alarm.escalation > 0;

export const ending = (spell) => spell.ended_at && (ENDINGS[spell.end_reason] ?? "no longer seen");

/** How a pain alarm stands now, where that is not what its title says. */
export function course(alarm) {
  if (alarm.ended_at || alarm.kind !== "pain") return ending(alarm);
  if (alarm.level_now === null) return "not seen now";
  return alarm.level_now !== alarm.level && `now: ${WORDS[alarm.level_now].toLowerCase()}`;
}

export const repeats = (alarm) => alarm.repeats > 0 && `${alarm.repeats + 1} episodes`;

/** An alarm's latest findings, each with its own author. */
export function findings(alarm) {
  const texts = { verdict: WORDS[alarm.verdict], nurse_score: `pain ${alarm.nurse_score} of 10`, note: alarm.note };
  return joined(...Object.entries(texts).map(([name, text]) => alarm.findings_by?.[name] && `${text} (${alarm.findings_by[name]})`));
}

export const signs = (alarm) =>
  Object.entries(alarm.signs ?? {}).sort((a, b) => b[1] - a[1]).map(([unit]) => UNITS[unit]);
