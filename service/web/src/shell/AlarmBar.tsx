// The bar above every page. It never changes height, so nothing moves under a finger.

import { BellOff, BellRing, CircleCheck, Unplug, Wrench } from "lucide-preact";
import { AnswerButtons, alarmLink } from "../alarms/AnswerButtons";
import type { Alarm } from "../api/types";
import { href } from "../href";
import { isTurnedAway, live } from "../live/connection";
import { standingOf, toneOf } from "../live/look";
import { isWaiting, technicalGroups, waitingPain } from "../live/priority";
import { isInShadow, shadowWords } from "../live/shadow";
import { serverNow } from "../live/store";
import { clock } from "../time";
import { useSettled } from "../ui/Button";
import { bedName, CAUSES, capitalised, counted, joined, titleOf } from "../words";

function Pain({ alarm, others }: { alarm: Alarm; others: Alarm[] }) {
  // The technical alarms' box pushes the buttons aside when it comes.
  const hasFaults = live.value.alarms.some((each) => each.kind === "technical");
  const isSettled = useSettled(`${alarm.uid} ${hasFaults}`);
  return (
    <div class="call" data-tone={toneOf(alarm)}>
      <BellRing class="beacon" />
      <a class="what" href={alarmLink(alarm)}>
        <strong>{joined(bedName(alarm.bed), titleOf(alarm))}</strong>
        <span>{joined(alarm.ward, standingOf(alarm, serverNow(live.value)))}</span>
      </a>
      {others.length > 0 && (
        <a class="more" href={href("alarms")} aria-label={`+${others.length} more in pain`}>
          +{others.length}
          <span> more in pain: {others.map((other) => other.bed).join(", ")}</span>
        </a>
      )}
      <AnswerButtons key={alarm.uid} alarm={alarm} isSettled={isSettled} />
    </div>
  );
}

function Technical({ alarms }: { alarms: Alarm[] }) {
  const waiting = alarms.filter(isWaiting).length;
  const summary = technicalGroups(alarms).map(([cause, group]) => {
    const where = group.length === 1 ? bedName(group[0]?.bed ?? "") : counted(group.length, "bed");
    return `${CAUSES[cause]}: ${where}`;
  });
  return (
    <a class="faults" href={href("alarms")} data-tone={waiting ? "technical" : "unseen"}>
      <Wrench />
      <span class="what">
        <strong>
          {alarms.length}
          <span> technical{waiting ? "" : ", acknowledged"}</span>
        </strong>
        <span>{joined(...summary)}</span>
      </span>
    </a>
  );
}

/** No alarm is good news only of the beds that can raise one. */
function Quiet() {
  const { contact, beds } = live.value;
  const shadow = shadowWords(beds);
  if (contact !== "live" || !shadow) {
    return (
      <div class="call quiet">
        <CircleCheck />
        <p>{contact === "live" ? "No pain alarm waits" : "Connecting…"}</p>
      </div>
    );
  }
  const isAll = beds.every(isInShadow);
  return (
    <div class="call quiet" data-tone={isAll ? "shadow" : undefined}>
      <BellOff />
      <p class="what">
        <b>{capitalised(shadow)}</b>
        <span>
          {isAll
            ? "Shadow mode. Check the patients yourself"
            : "No pain alarm waits in the other beds"}
        </span>
      </p>
    </div>
  );
}

function Content() {
  const { contact, alarms, heardAt } = live.value;
  if (contact === "lost") {
    const why = isTurnedAway.value ? "Too many screens are open with this login." : "";
    return (
      <div class="call" data-tone="urgent">
        <Unplug />
        <p class="what">
          <strong>No contact since {clock(heardAt)}</strong>
          <span>This screen shows no alarms. {why || "Check the patients yourself."}</span>
        </p>
      </div>
    );
  }
  const [first, ...others] = waitingPain(alarms);
  const technical = alarms.filter((alarm) => alarm.kind === "technical");
  return (
    <>
      {first ? <Pain alarm={first} others={others} /> : <Quiet />}
      {technical.length > 0 && <Technical alarms={technical} />}
    </>
  );
}

/** Says what is new to a screen reader, without the seconds that tick in the bar. */
function announcement(): string {
  const { contact, alarms } = live.value;
  if (contact === "lost") return "No contact with the server.";
  const pain = waitingPain(alarms).map((alarm) => `${titleOf(alarm)}, ${bedName(alarm.bed)}.`);
  const faults = alarms.filter((alarm) => alarm.kind === "technical" && isWaiting(alarm)).length;
  return [...pain, faults ? `${counted(faults, "technical alarm")}.` : ""].join(" ");
}

export function AlarmBar() {
  return (
    <section class="bar" aria-label="Alarm bar">
      <Content />
      <p class="unseen" aria-live="assertive">
        {announcement()}
      </p>
    </section>
  );
}
