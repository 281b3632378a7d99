// What the API's names mean, in plain words.

import type { Alarm, Bed, Credential, Level, PauseReason, Role, Stay } from "./api/types";

export const LEVELS: Record<Level, string> = {
  none: "No pain seen",
  low: "Low pain",
  moderate: "Moderate pain",
  severe: "Severe pain",
};

export const HIDDEN = "Estimate hidden";

export const FITTED = "Fitted to this ward, and follows the last minutes";

export const STATUSES: Record<Bed["status"], string> = {
  ok: "Watched",
  no_face: "No face in view",
  covered: "Face covered",
  unclear: "Unclear who is in view",
  dark: "Too dark to see",
  frozen: "Picture frozen",
  no_camera: "No camera",
  not_scored: "Pictures not scored",
  server_down: "No server was watching",
  paused: "Paused",
  discharged: "No patient",
};

export const CAUSES: Record<Alarm["cause"], string> = {
  pain: "Pain",
  high_vas: "Lasting high pain",
  camera_lost: "Camera lost",
  frames_not_scored: "Pictures not scored",
  overloaded: "Server overloaded",
  too_few_frames: "Camera too slow",
  frozen: "Picture frozen",
  face_out_of_sight: "Face out of sight",
  delivery_failing: "Alarms not delivered",
};

export const CURES: Partial<Record<Alarm["cause"], string>> = {
  camera_lost: "Check the camera's power and network.",
  frames_not_scored: "Tell whoever looks after Painwatch.",
  overloaded: "Tell whoever looks after Painwatch.",
  too_few_frames: "Check the camera's network.",
  frozen: "Restart the camera.",
  face_out_of_sight: "Look at the patient, and aim the camera at the face.",
  delivery_failing: "Pagers or phones may stay silent. Watch this screen.",
};

export const ENDINGS: Record<NonNullable<Alarm["end_reason"]>, string> = {
  relaxed: "the face has relaxed",
  sight_lost: "sight of the face was lost",
  called_again: "a new alarm took its place",
  cleared: "cleared",
  paused: "ended by a pause",
  moved: "ended by the move",
  discharged: "the patient was discharged",
  mode_changed: "ended by a switch to or from shadow mode",
  withdrawn: "withdrawn",
};

export const QUESTIONS: Record<NonNullable<Bed["question"]>, string> = {
  resting_face: "Is this the face at rest?",
  same_patient: "Has the patient changed?",
};

export const PAUSE_REASONS: Record<PauseReason, string> = {
  care: "Care",
  washing: "Washing",
  away: "Patient away",
  other: "Another reason",
};

export const ROLES: Record<Role, string> = {
  nurse: "Nurse",
  dashboard: "Wall screen",
  camera: "Camera",
  admin: "Admin",
};

export const VERDICTS = { true_alarm: "True alarm", false_alarm: "False alarm" };

const SIGNS: Record<string, string> = {
  AU1: "inner brows raised",
  AU2: "outer brows raised",
  AU4: "brows lowered",
  AU5: "eyes widened",
  AU6: "cheeks raised",
  AU7: "eyelids tightened",
  AU9: "nose wrinkled",
  AU10: "upper lip raised",
  AU12: "lip corners pulled up",
  AU14: "lip corners tightened",
  AU15: "lip corners pulled down",
  AU17: "chin raised",
  AU18: "lips puckered",
  AU20: "lips stretched",
  AU24: "lips pressed",
  AU25: "lips parted",
  AU26: "jaw dropped",
  AU28: "lips sucked in",
  AU43: "eyes closed",
  smirk: "mouth pulled to one side",
};

type Part = string | false | null | undefined;

/** Joins the parts that are there. */
export const joined = (...parts: Part[]) => parts.filter(Boolean).join(" · ");

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Compares names so that bed 2 comes before bed 10. */
export const naturally = new Intl.Collator("en", { numeric: true }).compare;

/** Names a bed, without saying "Bed" twice. */
export const bedName = (bed: string) => (/^bed\b/i.test(bed) ? capitalised(bed) : `Bed ${bed}`);

const MOST_NAMED = 6;

/** Names a few beds, such as "Beds 2, 5 and 7", and counts the rest. */
export function bedNames(beds: Pick<Bed, "bed">[]): string {
  const names = beds.map(({ bed }) => bed);
  if (names.length < 2) return names.map(bedName).join();
  const rest = names.length - MOST_NAMED;
  const listed = rest > 1 ? [...names.slice(0, MOST_NAMED), `${rest} more`] : names;
  return `Beds ${listed.slice(0, -1).join(", ")} and ${listed.at(-1)}`;
}

export const patientName = (stay: Pick<Stay, "patient">) => stay.patient ?? "Unnamed patient";

export const titleOf = (alarm: Alarm) =>
  alarm.cause === "pain" && alarm.level ? LEVELS[alarm.level] : CAUSES[alarm.cause];

/** Says how a pain alarm stands now, where its title does not. */
export function courseOf(alarm: Alarm): string | null {
  if (alarm.ended_at) return alarm.end_reason ? ENDINGS[alarm.end_reason] : "over";
  if (alarm.kind !== "pain" || alarm.level_now === alarm.level) return null;
  return alarm.level_now ? `now ${LEVELS[alarm.level_now].toLowerCase()}` : "not seen now";
}

/** Lists what the face showed, the strongest first. */
export function signsOf(alarm: Alarm): string {
  const strongestFirst = Object.entries(alarm.signs ?? {}).sort((a, b) => b[1] - a[1]);
  return strongestFirst.flatMap(([unit]) => SIGNS[unit] ?? []).join(", ");
}

export const reachOf = (credential: Pick<Credential, "bed" | "wards">) =>
  credential.bed ? bedName(credential.bed) : (credential.wards?.join(", ") ?? "All wards");
