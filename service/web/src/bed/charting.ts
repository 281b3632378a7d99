// The rules of bedside scores and reassessments, as far as the station must know them.

import { Problem } from "../api/problems";
import type { Assessment, Bed, Scale } from "../api/types";
import { clock, duration, HOUR, MINUTE } from "../time";
import { bedName } from "../words";

export type Reminder = Bed["reassess"][number];

export const SCALES: Record<Scale, { use: string; least: number; most: number }> = {
  NRS: { use: "The patient's own number", least: 0, most: 10 },
  CPOT: { use: "Observed, in critical care", least: 0, most: 8 },
  BPS: { use: "Observed, on a ventilator", least: 3, most: 12 },
  PAINAD: { use: "Observed, in dementia", least: 0, most: 10 },
};

const CORRECTED_WITHIN_MS = 2 * MINUTE;
// A time of day from longer ago is more likely a slip for one that is still to come.
const EARLIEST_MS = 12 * HOUR;

export function numbersOf(scale: Scale): number[] {
  const { least, most } = SCALES[scale];
  return Array.from({ length: most - least + 1 }, (_, index) => least + index);
}

/** Returns when it last was this time of day, such as "23:50", which may have been yesterday. */
export function lastTimeAt(timeOfDay: string, now: number): number {
  const [hours = 0, minutes = 0] = timeOfDay.split(":").map(Number);
  const time = new Date(now);
  time.setHours(hours, minutes, 0, 0);
  if (time.getTime() > now) time.setDate(time.getDate() - 1);
  if (now - time.getTime() > EARLIEST_MS) {
    throw new Problem("Enter a time in the last 12 hours, and not in the future.", "time");
  }
  return time.getTime();
}

/** Whether reports leave a score out, since its author has entered another in its place. */
export function isReplaced(entry: Assessment, all: Assessment[]): boolean {
  if (!entry.scale) return false;
  return all.some(
    (other) =>
      !other.taken_back_by &&
      other.by === entry.by &&
      other.scale === entry.scale &&
      (other.id ?? 0) > (entry.id ?? 0) &&
      Math.abs(Date.parse(other.time) - Date.parse(entry.time)) < CORRECTED_WITHIN_MS,
  );
}

/** Says what was stored, and how a slip is put right. */
export function confirmationOf(entry: Assessment, bed: string, patient: string): string {
  const isEarlier = Date.parse(entry.recorded_at) > Date.parse(entry.time);
  const time = isEarlier ? ` at ${clock(entry.time)}` : "";
  const blind = entry.blind ? ", as a blind score" : "";
  const again = isEarlier ? "for the same time" : "within 2 min";
  return (
    `${entry.scale} ${entry.score}${time} is saved for ${patient} in ${bedName(bed)}${blind}. ` +
    `To correct it, score again ${again}.`
  );
}

export const isOverdue = (reminder: Reminder, now: number) => Date.parse(reminder.due) <= now;

/** Returns the beds that wait for an overdue score, with the longest wait first. */
export function overdueBeds(beds: Bed[], now: number): Bed[] {
  const dueAt = (bed: Bed) => Date.parse(bed.reassess[0]?.due ?? "");
  return beds
    .filter((bed) => bed.stay && !bed.stay.discharged_at && dueAt(bed) <= now)
    .sort((a, b) => dueAt(a) - dueAt(b));
}

/** Says when a reassessment is due, and from when a score counts as one. */
export function dueWords(reminder: Reminder, now: number): string {
  const due = Date.parse(reminder.due);
  if (due <= now) return `Reassessment overdue by ${duration(Math.max(now - due, MINUTE))}`;
  const halfway = (Date.parse(reminder.time) + due) / 2;
  // Rounded up, so that a score in the minute that is named does count.
  const from = clock(Math.ceil(halfway / MINUTE) * MINUTE);
  return `Reassess by ${clock(due)}. ${halfway <= now ? "A score now" : `A score from ${from}`} counts`;
}
