// Open alarms, oldest first, so that a new one moves no other.

import type { Alarm } from "../api/types";
import { live } from "../live/connection";
import { standingOf, toneOf } from "../live/look";
import { isWaiting } from "../live/priority";
import { serverNow } from "../live/store";
import { bedName, joined, titleOf } from "../words";
import { AnswerButtons, alarmLink } from "./AnswerButtons";
import { ToneIcon } from "./ToneIcon";

/** Changes whenever a row of any list of alarms may have moved. */
export const layoutOf = (alarms: Alarm[]) => alarms.map((alarm) => alarm.uid + alarm.state).join();

export function AlarmList({ alarms, isSettled }: { alarms: Alarm[]; isSettled: boolean }) {
  const now = serverNow(live.value);
  return (
    <ul class="calls">
      {alarms.map((alarm) => (
        <li key={alarm.uid} class="call" data-tone={isWaiting(alarm) ? toneOf(alarm) : "answered"}>
          <ToneIcon tone={toneOf(alarm)} />
          <a class="what" href={alarmLink(alarm)}>
            <strong>{joined(bedName(alarm.bed), titleOf(alarm))}</strong>
            <span>{joined(alarm.ward, alarm.patient, alarm.detail, standingOf(alarm, now))}</span>
          </a>
          <AnswerButtons alarm={alarm} isSettled={isSettled} />
        </li>
      ))}
    </ul>
  );
}
