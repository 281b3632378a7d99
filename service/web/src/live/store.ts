// What the station knows of the present, as a pure function of messages and time.

import type { Alarm, Bed, Station } from "../api/types";
import { naturally } from "../words";

/** The server sends every second, so nothing older than this passes for live. */
export const STALE_AFTER_MS = 3500;
const ASLEEP_AFTER_MS = 10_000;

export interface Live {
  contact: "connecting" | "live" | "lost";
  /** In their fixed order. They are as last heard, so they mean nothing unless contact is live. */
  beds: Bed[];
  alarms: Alarm[];
  databaseDown: boolean;
  madeUp: boolean;
  /** This device's time, and when the last fresh message came. */
  deviceNow: number;
  heardAt: number;
  /** How far the server's clock is ahead of this device's. */
  serverAhead: number | null;
  /** The last time in which the browser let this page do nothing. */
  slept: { from: number; until: number } | null;
}

export type Happening =
  | { type: "message"; station: Station; at: number }
  | { type: "bed saved"; bed: Bed; at: number }
  | { type: "tick"; at: number }
  | { type: "sleep noted"; at: number };

export function initial(at: number): Live {
  return {
    contact: "connecting",
    beds: [],
    alarms: [],
    databaseDown: false,
    madeUp: false,
    deviceNow: at,
    heardAt: at,
    serverAhead: null,
    slept: null,
  };
}

/** Returns the state after one happening. */
export function reduce(before: Live, happening: Happening): Live {
  const live = passTime(before, happening.at);
  switch (happening.type) {
    case "message":
      return hear(live, happening.station);
    case "bed saved": {
      // So that a form does not show the old values until the next message.
      const saved = happening.bed;
      return { ...live, beds: live.beds.map((bed) => (bed.bed === saved.bed ? saved : bed)) };
    }
    case "sleep noted":
      return { ...live, slept: null };
    case "tick":
      return live;
  }
}

function passTime(live: Live, at: number): Live {
  const hasSlept = at - live.deviceNow > ASLEEP_AFTER_MS;
  // A clock that is put back must not make old news fresh for that long.
  const heardAt = Math.min(live.heardAt, at);
  return {
    ...live,
    deviceNow: at,
    heardAt,
    contact: at - heardAt > STALE_AFTER_MS ? "lost" : live.contact,
    slept: hasSlept ? { from: live.deviceNow, until: at } : live.slept,
  };
}

function hear(live: Live, station: Station): Live {
  const serverAhead = Date.parse(station.time) - live.deviceNow;
  // It has waited while the page was frozen. Only one can wait, since the server wants a reply to
  // each, so the next one shows whether a clock was changed instead.
  if (live.serverAhead !== null && serverAhead < live.serverAhead - STALE_AFTER_MS) {
    return { ...live, serverAhead: null };
  }
  return {
    ...live,
    contact: "live",
    heardAt: live.deviceNow,
    serverAhead,
    beds: station.beds.toSorted(
      (a, b) => naturally(a.ward ?? "", b.ward ?? "") || naturally(a.bed, b.bed),
    ),
    alarms: station.alarms.toSorted((a, b) => a.time.localeCompare(b.time)),
    databaseDown: station.database_down,
    madeUp: station.made_up,
  };
}

/** Returns the time on the server's clock, by which alarms are timed. */
export const serverNow = (live: Live) => live.deviceNow + (live.serverAhead ?? 0);

/** Returns the wards that have beds, in order. */
export const wardsOf = (beds: Bed[]) => [...new Set(beds.flatMap((bed) => bed.ward ?? []))];
