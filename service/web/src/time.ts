// Writes every time and duration, all in the browser's one locale.

type Time = string | number;

const format = (options: Intl.DateTimeFormatOptions) => {
  const formatter = new Intl.DateTimeFormat(undefined, options);
  return (time: Time) => formatter.format(new Date(time));
};

const HOURS = { hour: "2-digit", minute: "2-digit" } as const;
const DAY = { day: "2-digit", month: "2-digit", year: "numeric" } as const;

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

export const clock = format(HOURS);
export const clockWithSeconds = format({ ...HOURS, second: "2-digit" });
export const day = format(DAY);
export const moment = format({ ...DAY, ...HOURS });

/** Writes a length of time, such as "45 s", "12 min" or "3 h 5 min". */
export function duration(milliseconds: number): string {
  const seconds = Math.max(Math.round(milliseconds / 1000), 0);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min`;
  const rest = minutes % 60;
  return `${Math.floor(minutes / 60)} h${rest ? ` ${rest} min` : ""}`;
}

/** Writes the time of day, with the date unless that is today's. */
export function when(time: Time, now: number): string {
  return day(time) === day(now) ? clock(time) : moment(time);
}

export const iso = (time: number) => new Date(time).toISOString();

export const browserZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Returns the writers of times for a ward's time zone, which need not be the browser's. */
export function inZone(timeZone: string) {
  const zoned = {
    clock: format({ ...HOURS, timeZone }),
    day: format({ ...DAY, timeZone }),
    moment: format({ ...DAY, ...HOURS, timeZone }),
  };
  /** Writes the time of day, with the date unless that is the date of `near`. */
  const when = (time: Time, near: Time) =>
    zoned.day(time) === zoned.day(near) ? zoned.clock(time) : zoned.moment(time);
  return { ...zoned, when };
}

/** Returns the date in a time zone as the API and date fields write it, such as "2027-01-04". */
export function dateIn(timeZone: string, time: number, daysLater = 0): string {
  const parts = new Intl.DateTimeFormat("en", { ...DAY, timeZone }).formatToParts(time);
  const part = (type: string) => Number(parts.find((each) => each.type === type)?.value);
  return iso(Date.UTC(part("year"), part("month") - 1, part("day") + daysLater)).slice(0, 10);
}

/** Writes a date such as "2027-01-04" briefly. */
export const shortDate = format({ day: "numeric", month: "short", timeZone: "UTC" });
