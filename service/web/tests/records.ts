// The API's records, with only what a test is about spelled out.

import type { Alarm, Bed, Period, Station, Stay } from "../src/api/types";
import { initial, type Live, reduce } from "../src/live/store";

export const NOW = Date.parse("2026-03-10T12:00:00Z");

/** Returns the time that many seconds after `NOW`, as the API writes it. */
export const iso = (seconds: number) => new Date(NOW + seconds * 1000).toISOString();

export const stay = (fields: Partial<Stay> = {}) =>
  ({ id: 1, bed: "1", admitted_at: iso(-86_400), discharged_at: null, ...fields }) as Stay;

export const bed = (fields: Partial<Bed> = {}) =>
  ({
    bed: "1",
    ward: null,
    stay: stay(),
    status: "ok",
    level: "none",
    vas: 0.5,
    pause: null,
    question: null,
    less_sensitive: [],
    mode: "live",
    reassess: [],
    hidden_since: null,
    ...fields,
  }) as Bed;

export const alarm = (fields: Partial<Alarm> = {}) =>
  ({
    id: 1,
    uid: "pain",
    stored: true,
    bed: "1",
    stay: 1,
    kind: "pain",
    cause: "pain",
    state: "raised",
    time: iso(-30),
    level: "moderate",
    level_now: fields.level ?? "moderate",
    repeats: 0,
    escalation: 0,
    ...fields,
  }) as Alarm;

export const fault = (fields: Partial<Alarm> = {}) =>
  alarm({ uid: "fault", kind: "technical", cause: "camera_lost", level: null, ...fields });

export const ANSWERED = { state: "acknowledged", acknowledged_by: "Ann" } as const;

export const period = (seconds: number, fields: Partial<Period> = {}) =>
  ({ time: iso(seconds), status: "ok", level: "none", share_seen: 1, ...fields }) as Period;

export function station(fields: Partial<Station> = {}): Station {
  return { time: iso(0), beds: [], alarms: [], database_down: false, made_up: false, ...fields };
}

/** Returns the state just after a first message, with both clocks at `NOW`. */
export const heard = (fields: Partial<Station> = {}) =>
  reduce(initial(NOW), { type: "message", station: station(fields), at: NOW });

export const tick = (live: Live, seconds: number) =>
  reduce(live, { type: "tick", at: NOW + seconds * 1000 });
