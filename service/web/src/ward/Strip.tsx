// The last hour in a bed's place on the ward.

import { answer, api } from "../api/client";
import type { Stay } from "../api/types";
import { live } from "../live/connection";
import { wasHidden } from "../live/look";
import { rankOf } from "../live/priority";
import { serverNow } from "../live/store";
import { duration, iso, MINUTE } from "../time";
import { useLoaded } from "../ui/loaded";
import { HIDDEN } from "../words";
import { MINUTES, type Minute, minutesOf, startOfHour } from "./hour";

const REFRESH_MS = 20_000;
const WORTH_SHOWING = 0.2;

// One request at a time, so that a large ward leaves the browser's connections to a nurse's taps.
let queue: Promise<unknown> = Promise.resolve();

function lastHour(stay: Stay): Promise<Minute[]> {
  const loading = queue.then(async () => {
    const now = serverNow(live.peek());
    const query = { stay: stay.id, step: 60, since: iso(startOfHour(now)) };
    const params = { path: { bed: stay.bed }, query };
    const page = await answer(api.GET("/v1/beds/{bed}/readings", { params }));
    return minutesOf(page.items, stay, now);
  });
  queue = loading.catch(() => {});
  return loading;
}

function Bar({ place, period, unseen }: Minute) {
  const height = Math.max(period?.vas ?? 0, 2.5 * rankOf(period?.level ?? null), 1);
  return (
    <>
      {unseen >= WORTH_SHOWING && (
        <span class="gap" style={{ gridColumn: place + 1, height: `${100 * unseen}%` }} />
      )}
      {period && wasHidden(period) && <span class="veil" style={{ gridColumn: place + 1 }} />}
      {period?.level && (
        <span
          data-level={period.level}
          style={{ gridColumn: place + 1, height: `${10 * height}%` }}
        />
      )}
    </>
  );
}

export function Strip({ stay, hiddenSince }: { stay: Stay; hiddenSince: string | null }) {
  const load = () => lastHour(stay);
  const { value, problem } = useLoaded(load, String(stay.id), REFRESH_MS, hiddenSince ?? "");
  const minutes = problem ? [] : (value ?? []);
  const unseenMs = minutes.reduce((sum, minute) => sum + minute.unseenMs, 0);
  const hasHidden = minutes.some(({ period }) => period && wasHidden(period));
  let caption = hasHidden ? HIDDEN : "Last hour";
  if (unseenMs >= MINUTE) caption = `${duration(unseenMs)} unwatched`;
  if (problem) caption = "No history now";
  return (
    <div class="strip">
      <div aria-hidden="true" style={{ gridTemplateColumns: `repeat(${MINUTES}, 1fr)` }}>
        {minutes.map((minute) => (
          <Bar key={minute.place} {...minute} />
        ))}
      </div>
      <span>{caption}</span>
    </div>
  );
}
