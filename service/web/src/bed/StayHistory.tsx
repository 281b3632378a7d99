// One stay's timeline, the list of all that is on it, and its export.

import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import { episodesOf } from "../alarms/AlarmPage";
import { answer, api, everyItem } from "../api/client";
import type { Stay } from "../api/types";
import { live } from "../live/connection";
import { serverNow } from "../live/store";
import { duration, HOUR, iso, MINUTE, when } from "../time";
import { Button } from "../ui/Button";
import { saveFile } from "../ui/download";
import { Shown, useLoaded } from "../ui/loaded";
import { Badge, Panel, Table } from "../ui/parts";
import { Chart } from "./Chart";
import { type Entry, entriesOf, type History } from "./entries";
import { Interventions } from "./Interventions";
import { TakeBack } from "./TakeBack";

const SPANS = { "1 h": HOUR, "4 h": 4 * HOUR, "12 h": 12 * HOUR, "24 h": 24 * HOUR, All: Infinity };
const KINDS = {
  pain: "Alarm",
  score: "Nurse",
  intervention: "Intervention",
  technical: "Technical",
  gap: "Not watched",
};
const POINTS = 600;
const REFRESH_MS = 10_000;
const ROWS_AT_FIRST = 12;
// A nurse may enter a score for a time before Painwatch knew of the patient.
const BEFORE_ADMISSION_MS = 24 * HOUR;

async function load(stay: Stay, spanMs: number): Promise<History> {
  const path = { bed: stay.bed };
  const ofStay = { stay: stay.id, limit: 1000 };
  const [alarms, assessments, interventions] = await Promise.all([
    everyItem((cursor) => api.GET("/v1/alarms", { params: { query: { ...ofStay, cursor } } })),
    everyItem((cursor) =>
      api.GET("/v1/beds/{bed}/assessments", { params: { path, query: { ...ofStay, cursor } } }),
    ),
    everyItem((cursor) =>
      api.GET("/v1/beds/{bed}/interventions", { params: { path, query: { ...ofStay, cursor } } }),
    ),
  ]);
  const admitted = Date.parse(stay.admitted_at);
  const until = stay.discharged_at ? Date.parse(stay.discharged_at) : serverNow(live.peek());
  const entered = [...assessments, ...interventions].map((entry) => Date.parse(entry.time));
  const earliest = Math.min(admitted, ...entered);
  const first = Math.max(earliest, admitted - BEFORE_ADMISSION_MS);
  const since = Math.min(Math.max(until - spanMs, first), until - 2 * MINUTE);
  const step = Math.min(Math.max(Math.ceil((until - since) / 1000 / POINTS), 2), 86_400);
  const query = { ...ofStay, since: iso(since) };
  const joinedAlarms = alarms.filter(
    (alarm) => alarm.repeats > 0 && (!alarm.ended_at || Date.parse(alarm.ended_at) >= since),
  );
  const [periods, gaps, ...episodes] = await Promise.all([
    everyItem((cursor) =>
      api.GET("/v1/beds/{bed}/readings", { params: { path, query: { ...query, step, cursor } } }),
    ),
    everyItem((cursor) =>
      api.GET("/v1/beds/{bed}/gaps", { params: { path, query: { ...query, cursor } } }),
    ),
    ...joinedAlarms.map((alarm) => episodesOf(alarm.id ?? 0)),
  ]);
  const repeats = episodes.flat().filter((episode) => episode.number > 0);
  const stepMs = step * 1000;
  return { since, until, stepMs, periods, gaps, alarms, repeats, assessments, interventions };
}

async function download(stay: Stay, spanMs: number): Promise<void> {
  const until = stay.discharged_at ? Date.parse(stay.discharged_at) : serverNow(live.peek());
  const query = {
    stay: stay.id,
    since: spanMs === Infinity ? null : iso(until - spanMs),
    zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  const params = { path: { bed: stay.bed }, query };
  const table = await answer(api.GET("/v1/beds/{bed}/timeline.csv", { params, parseAs: "blob" }));
  saveFile(table, `Painwatch bed ${stay.bed} ${stay.patient ?? `stay ${stay.id}`}.csv`);
}

function Entries({ entries, stay, now }: { entries: Entry[]; stay: Stay; now: number }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? entries : entries.slice(0, ROWS_AT_FIRST);
  return (
    <>
      <Table
        columns={["Time", "Kind", "What", "Details"]}
        empty="No alarm, score, intervention or gap in this time."
        rows={shown.map((entry) => ({
          key: entry.key,
          cells: [
            when(entry.time, now),
            <Badge key="kind" tone={entry.kind}>
              {KINDS[entry.kind]}
            </Badge>,
            entry.link ? <a href={entry.link}>{entry.title}</a> : entry.title,
            <div key="details" class="split">
              <span>
                {entry.until ? `For ${duration(entry.until - entry.time)}` : entry.detail}
              </span>
              <TakeBack entry={entry} stay={stay} />
            </div>,
          ],
        }))}
      />
      {shown.length < entries.length && (
        <div class="row">
          <Button onPress={() => setShowsAll(true)}>Show all {entries.length}</Button>
        </div>
      )}
    </>
  );
}

function Timeline({ history, stay }: { history: History; stay: Stay }) {
  const [chosen, setChosen] = useState<string[]>([]);
  const entries = entriesOf(history);
  const picked = entries.filter((entry) => chosen.includes(entry.key));
  return (
    <>
      <Chart history={history} entries={entries} chosen={chosen} onChoose={setChosen} />
      {picked.length > 0 && (
        <div class="split">
          <p class="soft">Only what is under the chosen mark is listed.</p>
          <Button onPress={() => setChosen([])}>List everything</Button>
        </div>
      )}
      <Entries
        entries={picked.length > 0 ? picked : entries}
        stay={stay}
        now={serverNow(live.peek())}
      />
    </>
  );
}

/** It is loaded again whenever `version` changes. */
export function StayHistory({ stay, version }: { stay: Stay; version: string }) {
  const [span, setSpan] = useState<keyof typeof SPANS>(stay.discharged_at ? "All" : "12 h");
  const subject = `${stay.id} ${span}`;
  const history = useLoaded(() => load(stay, SPANS[span]), subject, REFRESH_MS, version);
  const tools = (
    <>
      <fieldset class="segments">
        <legend class="unseen">Time shown</legend>
        {(Object.keys(SPANS) as (keyof typeof SPANS)[]).map((name) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === span}
            onClick={() => setSpan(name)}
          >
            {name}
          </button>
        ))}
      </fieldset>
      <Button onPress={() => download(stay, SPANS[span])}>
        <Download /> Export
      </Button>
    </>
  );
  const effects = history.value?.interventions.filter((each) => !each.taken_back_by) ?? [];
  return (
    <>
      <Panel title="Timeline" tools={tools}>
        <Shown from={history}>{(loaded) => <Timeline history={loaded} stay={stay} />}</Shown>
      </Panel>
      {effects.length > 0 && <Interventions effects={effects} now={serverNow(live.peek())} />}
    </>
  );
}
