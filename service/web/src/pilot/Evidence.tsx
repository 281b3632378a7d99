// What a nurse judges a past alarm by: its picture, its signs, and the minutes around it.

import { ImageOff } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { answer, api, everyItem } from "../api/client";
import { hasStatus } from "../api/problems";
import type { Alarm } from "../api/types";
import { Chart } from "../bed/Chart";
import { entriesOf, type History } from "../bed/entries";
import { clock, duration, iso, MINUTE, moment } from "../time";
import { Shown, useLoaded } from "../ui/loaded";
import { Facts } from "../ui/parts";
import { capitalised, joined, signsOf } from "../words";

const AROUND_MS = 10 * MINUTE;
const STEP_SECONDS = 4;

function Picture({ id }: { id: number }) {
  const params = { path: { id } };
  const load = () => answer(api.GET("/v1/alarms/{id}/frame", { params, parseAs: "blob" }));
  const { value, problem } = useLoaded(load, String(id), null);
  const [source, setSource] = useState<string | null>(null);
  useEffect(() => {
    if (!value) return;
    const address = URL.createObjectURL(value);
    setSource(address);
    return () => URL.revokeObjectURL(address);
  }, [value]);
  if (source) return <img class="face" src={source} alt="The face that raised the alarm" />;
  return (
    <div class="face">
      {problem && (
        <>
          <ImageOff />
          <small class="soft">
            {hasStatus(problem, 404)
              ? "No picture: it was not stored, or has expired."
              : "The picture could not be fetched."}
          </small>
        </>
      )}
    </div>
  );
}

export function Signs({ alarm }: { alarm: Alarm }) {
  const lasted = alarm.ended_at && duration(Date.parse(alarm.ended_at) - Date.parse(alarm.time));
  return (
    <div class="with-face">
      <Picture id={alarm.id ?? 0} />
      <Facts
        facts={{
          Patient: alarm.patient,
          Raised: moment(alarm.time),
          Lasted: lasted,
          "Highest VAS": alarm.vas?.toFixed(1),
          "The face showed": capitalised(signsOf(alarm)),
        }}
      />
    </div>
  );
}

/** A stay is read through its present bed, and the patient may have moved since the alarm. */
async function presentBedOf(alarm: Alarm): Promise<string> {
  const params = { path: { id: alarm.stay ?? 0 } };
  return (await answer(api.GET("/v1/stays/{id}", { params }))).bed;
}

async function historyAround(alarm: Alarm, latest: number): Promise<History> {
  const since = Date.parse(alarm.time) - AROUND_MS;
  const until = Math.min(Date.parse(alarm.time) + AROUND_MS, latest);
  const path = { bed: await presentBedOf(alarm) };
  const ofStay = { stay: alarm.stay, limit: 1000 };
  const query = { ...ofStay, since: iso(since), until: iso(until) };
  const [periods, gaps, entries] = await Promise.all([
    everyItem((cursor) =>
      api.GET("/v1/beds/{bed}/readings", {
        params: { path, query: { ...query, step: STEP_SECONDS, cursor } },
      }),
    ),
    everyItem((cursor) =>
      api.GET("/v1/beds/{bed}/gaps", { params: { path, query: { ...query, cursor } } }),
    ),
    everyItem((cursor) =>
      api.GET("/v1/beds/{bed}/assessments", { params: { path, query: { ...ofStay, cursor } } }),
    ),
  ]);
  const assessments = entries.filter((entry) => entry.scale && Date.parse(entry.time) <= until);
  const stepMs = STEP_SECONDS * 1000;
  return {
    since,
    until,
    stepMs,
    periods,
    gaps,
    alarms: [alarm],
    repeats: [],
    assessments,
    interventions: [],
  };
}

function Timeline({ history }: { history: History }) {
  const [chosen, setChosen] = useState<string[]>([]);
  const entries = entriesOf(history);
  const scores = entries.filter((entry) => entry.kind === "score").toReversed();
  const picked = entries.filter((entry) => chosen.includes(entry.key));
  const listed = picked.length > 0 ? picked : scores;
  return (
    <>
      <Chart history={history} entries={entries} chosen={chosen} onChoose={setChosen} />
      {listed.length === 0 && <p class="soft">No nurse entered a score in these minutes.</p>}
      <ul class="timed">
        {listed.map(({ key, time, title, detail }) => (
          <li key={key}>
            <time>{clock(time)}</time> <span>{joined(title, detail)}</span>
          </li>
        ))}
      </ul>
    </>
  );
}

/** Nothing after `latest` is shown. */
export function Around({ alarm, latest }: { alarm: Alarm; latest: number }) {
  const history = useLoaded(() => historyAround(alarm, latest), alarm.uid, null);
  return <Shown from={history}>{(loaded) => <Timeline history={loaded} />}</Shown>;
}
