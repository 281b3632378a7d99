// The ward as the server has it now. Whatever depends on it listens for "change".

import { events, everyItem, get } from "./api.js";
import { sleep } from "./dom.js";

export const live = Object.assign(new EventTarget(), {
  /** Those that this user may see; null for all. */
  wards: null,
  beds: [],
  alarms: new Map(),
  /** When the server last answered; null while it does. */
  lostAt: null,
  streaming: false,
  databaseDown: false,
  refused: false,
});

const changed = () => live.dispatchEvent(new Event("change"));
let stream = new AbortController();
let heardAt = 0;
let whileListing = null;

export function take(alarm) {
  whileListing?.push(alarm);
  const movedAway = live.wards && !live.wards.includes(alarm.ward);
  if (alarm.state === "resolved" || movedAway) live.alarms.delete(alarm.uid);
  else live.alarms.set(alarm.uid, alarm);
  changed();
}

async function listAlarms() {
  if (whileListing) return;
  const newer = (whileListing = []);
  try {
    const open = await everyItem("alarms?state=raised&state=acknowledged&limit=1000");
    const unstored = [...live.alarms.values()].filter((alarm) => alarm.id === null);
    live.alarms = new Map([...unstored, ...open].map((alarm) => [alarm.uid, alarm]));
  } catch {
    // The events go on without it, and it is asked again.
  } finally {
    whileListing = null;
    newer.forEach(take);
    changed();
  }
}

async function listen() {
  for (let lastId; ; await sleep(1000)) {
    stream = new AbortController();
    heardAt = Date.now();
    try {
      for await (const { id, data } of events(lastId, stream.signal)) {
        [heardAt, lastId] = [Date.now(), id ?? lastId];
        if (!live.streaming) listAlarms();
        live.streaming = true;
        // An event stored by the first release has no uid; the list brings its alarm.
        if (data && JSON.parse(data).uid) take(JSON.parse(data));
      }
    } catch {
      // The poll below says so on the page.
    }
    live.streaming = false;
  }
}

async function poll() {
  for (let round = 1, answeredAt = Date.now(); ; round++, await sleep(1000)) {
    try {
      live.beds = (await get("beds", { signal: AbortSignal.timeout(4000) })).items;
      if (live.lostAt) stream.abort();
      [live.lostAt, answeredAt] = [null, Date.now()];
      // The server pings every 15 s. Without the stream, alarms come by asking each time.
      if (Date.now() - heardAt > 35_000) stream.abort();
      if (round % 30 === 0 || !live.streaming) listAlarms();
      if (round % 3 === 0) fetch("readyz").then(({ ok }) => (live.databaseDown = !ok), () => {});
    } catch (failure) {
      live.lostAt = answeredAt;
      live.refused = [401, 403].includes(failure.status);
    }
    changed();
  }
}

export function connect(wards) {
  live.wards = wards;
  listen();
  poll();
}
