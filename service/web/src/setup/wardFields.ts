// A ward's settings as the texts of a form, and the changed texts as a request.

import { Problem } from "../api/problems";
import type { Scale, Ward, WardSettings } from "../api/types";
import type { Draft } from "../ui/draft";

const MOST_SHIFTS = 6;
const TIME_OF_DAY = /^([01]?\d|2[0-3])(?:[:.]([0-5]\d))?$/;

type Fields = ReturnType<typeof fieldsOf>;

export const fieldsOf = (ward: Ward) => ({
  time_zone: ward.time_zone ?? "",
  shifts: ward.shifts.join(", "),
  scale: ward.scale as string,
  blind: ward.blind ? "yes" : "",
  require_admission: ward.require_admission ? "yes" : "",
});

/** Reads times of day such as "7, 15:00 22.30". */
export function shiftsIn(text: string): string[] {
  const starts = text
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map((typed) => {
      const [, hour, minute = "00"] = TIME_OF_DAY.exec(typed) ?? [];
      if (!hour) throw new Problem(`“${typed}” is not a time from 00:00 to 23:59.`, "shifts");
      return `${hour.padStart(2, "0")}:${minute}`;
    });
  const distinct = [...new Set(starts)].toSorted();
  if (distinct.length === 0 || distinct.length > MOST_SHIFTS) {
    throw new Problem(`Enter 1 to ${MOST_SHIFTS} times, such as 07:00, 19:00.`, "shifts");
  }
  return distinct;
}

/** Returns only what was changed, so that a colleague's change to another field stays. */
export function changesIn({
  values,
  changed,
}: Pick<Draft<keyof Fields>, "values" | "changed">): WardSettings {
  const all: WardSettings = {
    time_zone: values.time_zone || null,
    shifts: shiftsIn(values.shifts),
    scale: values.scale as Scale,
    blind: Boolean(values.blind),
    require_admission: Boolean(values.require_admission),
  };
  return Object.fromEntries(changed.map((name) => [name, all[name]]));
}
