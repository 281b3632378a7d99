// Every open alarm, with pain first and faults by their cause, and then the latest closed ones.

import { answer, api } from "../api/client";
import type { Alarm } from "../api/types";
import { alarmsVersion, live } from "../live/connection";
import { isWaiting, technicalGroups } from "../live/priority";
import { serverNow } from "../live/store";
import { isNurse } from "../session/session";
import { when } from "../time";
import { Button, useSettled } from "../ui/Button";
import { Shown, useLoaded } from "../ui/loaded";
import { Panel, Table } from "../ui/parts";
import { bedName, CAUSES, CURES, capitalised, counted, courseOf, joined, titleOf } from "../words";
import { AlarmList, layoutOf } from "./AlarmList";
import { about, alarmLink } from "./AnswerButtons";

const CLOSED_SHOWN = 20;

async function acknowledgeAll(alarms: Alarm[]): Promise<void> {
  for (const alarm of alarms) await api.POST("/v1/alarms/{id}/acknowledge", about(alarm));
}

function Open() {
  const { alarms, contact } = live.value;
  const isSettled = useSettled(layoutOf(alarms));
  if (contact !== "live") {
    return <p class="notice">Without contact, it is not known which alarms are open.</p>;
  }
  const pain = alarms.filter((alarm) => alarm.kind === "pain");
  return (
    <>
      <Panel title="Pain">
        {pain.length === 0 && <p class="soft">No pain alarm is open.</p>}
        {pain.length > 0 && <AlarmList alarms={pain} isSettled={isSettled} />}
      </Panel>
      {technicalGroups(alarms).map(([cause, group]) => {
        const waiting = group.filter(isWaiting);
        const all = isNurse.value && waiting.length > 1 && (
          <Button disabled={!isSettled} onPress={() => acknowledgeAll(waiting)}>
            Acknowledge all {waiting.length}
          </Button>
        );
        return (
          <Panel
            key={cause}
            title={`${CAUSES[cause]}: ${counted(group.length, "bed")}`}
            tools={all}
          >
            <p class="soft">{CURES[cause]}</p>
            <AlarmList alarms={group} isSettled={isSettled} />
          </Panel>
        );
      })}
    </>
  );
}

function Closed() {
  const query = { state: ["resolved" as const], limit: CLOSED_SHOWN };
  const load = () => answer(api.GET("/v1/alarms", { params: { query } }));
  const closed = useLoaded(load, "closed", 15_000, alarmsVersion.value);
  const now = serverNow(live.value);
  return (
    <Panel title="Lately closed">
      <Shown from={closed}>
        {({ items }) => (
          <Table
            columns={["Alarm", "Bed", "Raised", "Ending", "Acknowledged by"]}
            empty="None yet."
            rows={items
              .toSorted((a, b) => b.time.localeCompare(a.time))
              .map((alarm) => ({
                key: alarm.uid,
                cells: [
                  <a key="link" href={alarmLink(alarm)}>
                    {titleOf(alarm)}
                  </a>,
                  joined(bedName(alarm.bed), alarm.ward),
                  when(alarm.time, now),
                  capitalised(courseOf(alarm) ?? ""),
                  alarm.acknowledged_by,
                ],
              }))}
          />
        )}
      </Shown>
    </Panel>
  );
}

export function AlarmsPage() {
  return (
    <div class="page">
      <h1>Alarms</h1>
      <Open />
      <Closed />
    </div>
  );
}
