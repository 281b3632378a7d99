// One alarm: what raised it, who has answered, and where it was sent.

import { BellOff } from "lucide-preact";
import { answer, api, everyItem } from "../api/client";
import type { Alarm } from "../api/types";
import { href } from "../href";
import { alarmsVersion, live } from "../live/connection";
import { serverNow } from "../live/store";
import { isNurse } from "../session/session";
import { clockWithSeconds, when } from "../time";
import { useSettled } from "../ui/Button";
import { Shown, useLoaded } from "../ui/loaded";
import { Facts, Message, Panel, Table } from "../ui/parts";
import {
  bedName,
  CURES,
  capitalised,
  courseOf,
  ENDINGS,
  joined,
  LEVELS,
  signsOf,
  titleOf,
} from "../words";
import { AnswerButtons } from "./AnswerButtons";
import { Face } from "./Face";
import { Findings } from "./Findings";
import { findingsOf } from "./words";

const REFRESH_MS = 3000;
const STATES = { raised: "Not acknowledged", acknowledged: "Acknowledged", resolved: "Closed" };
const EVENTS: Record<string, string> = {
  "alarm.raised": "The alarm",
  "alarm.updated": "A change",
  "alarm.escalated": "Escalation",
  "alarm.acknowledged": "Acknowledgement",
  "alarm.resolved": "Its end",
};

async function load(id: number) {
  const path = { id };
  const [alarm, entries, deliveries, episodes] = await Promise.all([
    answer(api.GET("/v1/alarms/{id}", { params: { path } })),
    answer(api.GET("/v1/alarms/{id}/assessments", { params: { path } })),
    answer(api.GET("/v1/alarms/{id}/deliveries", { params: { path } })),
    episodesOf(id),
  ]);
  return { alarm, entries: entries.items, deliveries: deliveries.items, episodes };
}

export const episodesOf = (id: number) =>
  everyItem((cursor) =>
    api.GET("/v1/alarms/{id}/episodes", {
      params: { path: { id }, query: { cursor, limit: 1000 } },
    }),
  );

function Summary({ alarm, now }: { alarm: Alarm; now: number }) {
  const isSettled = useSettled(alarm.uid);
  const place = joined(bedName(alarm.bed), alarm.ward);
  const escalated = alarm.escalation > 0 && `escalated to step ${alarm.escalation}`;
  const answered = alarm.acknowledged_at && when(alarm.acknowledged_at, now);
  const state = alarm.shadow ? "Stored only" : STATES[alarm.state];
  const answering = alarm.shadow ? "Reviewed" : "Acknowledged";
  return (
    <Panel title="What happened" tools={<AnswerButtons alarm={alarm} isSettled={isSettled} />}>
      <div class="with-face">
        <Facts
          facts={{
            Bed: <a href={href("bed", alarm.bed)}>{place}</a>,
            Patient: alarm.patient,
            Raised: when(alarm.time, now),
            State: joined(state, escalated, courseOf(alarm)),
            [answering]: answered && `${answered} by ${alarm.acknowledged_by}`,
            "Highest VAS": alarm.vas?.toFixed(1),
            "The face showed": capitalised(signsOf(alarm)),
            Concerns: alarm.detail,
            "What to do": CURES[alarm.cause],
            Ended: alarm.ended_at && when(alarm.ended_at, now),
          }}
        />
        {isNurse.value && alarm.kind === "pain" && alarm.id !== null && <Face id={alarm.id} />}
      </div>
    </Panel>
  );
}

function Record({ of, now }: { of: Awaited<ReturnType<typeof load>>; now: number }) {
  return (
    <>
      <Panel title="What nurses found">
        <Table
          columns={["Time", "By", "Found"]}
          empty="Nothing has been entered."
          rows={of.entries.map((entry, key) => ({
            key,
            cells: [when(entry.time, now), entry.by, findingsOf(entry)],
          }))}
        />
      </Panel>
      {of.episodes.length > 1 && (
        <Panel title="Episodes">
          <Table
            columns={["Began", "Highest", "Ended"]}
            empty=""
            rows={of.episodes.map(({ number, time, level, ended_at, end_reason }) => ({
              key: number,
              cells: [
                when(time, now),
                LEVELS[level],
                joined(ended_at && when(ended_at, now), end_reason && ENDINGS[end_reason]),
              ],
            }))}
          />
        </Panel>
      )}
      <Panel title="Where it was sent">
        <Table
          columns={["To", "What", "Delivered"]}
          empty={of.alarm.shadow ? "Nowhere, as it is a shadow alarm." : "To no pager or phone."}
          rows={of.deliveries.map((sent, key) => ({
            key,
            cells: [
              sent.name ?? `Destination ${sent.destination}`,
              EVENTS[sent.event],
              sent.delivered_at
                ? clockWithSeconds(sent.delivered_at)
                : joined("Not yet", sent.error),
            ],
          }))}
        />
      </Panel>
    </>
  );
}

export function AlarmPage({ id }: { id: number }) {
  const record = useLoaded(() => load(id), String(id), REFRESH_MS, alarmsVersion.value);
  const { alarms, contact } = live.value;
  const now = serverNow(live.value);
  const open = contact === "live" ? alarms.find((each) => each.id === id) : undefined;
  const alarm = open ?? record.value?.alarm;
  if (!alarm) {
    return (
      <Message title="Alarm">
        <Shown from={record}>{() => null}</Shown>
      </Message>
    );
  }
  return (
    <div class="page">
      <h1>{joined(bedName(alarm.bed), titleOf(alarm))}</h1>
      {alarm.shadow && (
        <div class="call" data-tone="shadow">
          <BellOff />
          <p class="what">
            <strong>Shadow alarm: it reached nobody</strong>
            <span>The bed was in shadow mode. Nothing sounded, and nobody was called.</span>
          </p>
        </div>
      )}
      <div class="columns">
        <Summary alarm={alarm} now={now} />
        {isNurse.value && <Findings alarm={alarm} onSaved={record.reload} />}
      </div>
      <Shown from={record}>{(loaded) => <Record of={loaded} now={now} />}</Shown>
    </div>
  );
}
