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
