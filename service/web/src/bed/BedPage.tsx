// One bed: its state now, what a nurse can do there, and its history.

import { Fragment } from "preact";
import { AlarmList, layoutOf } from "../alarms/AlarmList";
import { ToneIcon } from "../alarms/ToneIcon";
import type { Bed } from "../api/types";
import { href } from "../href";
import { alarmsVersion, live } from "../live/connection";
import { lookOf, stayIn } from "../live/look";
import { waitingPain } from "../live/priority";
import { isInShadow } from "../live/shadow";
import { serverNow } from "../live/store";
import { isNurse } from "../session/session";
import { when } from "../time";
import { useSettled } from "../ui/Button";
import { Message, Tabs, Vas } from "../ui/parts";
import { bedName, FITTED, joined, patientName } from "../words";
import { CameraView } from "./CameraView";
import { Care } from "./Care";
import { Limits } from "./Limits";
import { Question } from "./Question";
import { RestingFace } from "./RestingFace";
import { entriesMade } from "./requests";
import { ShadowBanner, Standing } from "./Standing";
import { StayHistory } from "./StayHistory";
import { Stays } from "./Stays";

const TABS = { "": "Timeline", limits: "Limits", view: "Camera and face", stays: "Stays" };

function Present({ bed }: { bed: Bed }) {
  // The bed's alarms have rows of their own just below.
  const look = lookOf(bed, { ...live.value, alarms: [] });
  const isCalling = waitingPain(live.value.alarms).some((alarm) => alarm.bed === bed.bed);
  const isBetweenGrimaces = isCalling && look.tone === "calm";
  return (
    <div class="present" data-tone={look.tone}>
      <ToneIcon tone={look.tone} />
      <p class="what">
        <strong>{isBetweenGrimaces ? "No grimace this second" : look.headline}</strong>
        <span>{joined("Now", look.detail)}</span>
        {bed.fitted && <span class="notes">{FITTED}</span>}
      </p>
      <Vas value={look.vas} />
    </div>
  );
}

function OpenAlarms({ bed }: { bed: Bed }) {
  const alarms = live.value.alarms.filter((alarm) => alarm.bed === bed.bed);
  const isSettled = useSettled(layoutOf(alarms));
  if (alarms.length === 0 || live.value.contact !== "live") return null;
  return <AlarmList alarms={alarms} isSettled={isSettled} />;
}

function Body({ bed, steps }: { bed: Bed; steps: string[] }) {
  const [tab, opened] = steps;
  const stay = stayIn(bed);
  if (tab === "limits") return <Limits bed={bed} />;
  if (tab === "stays") return <Stays bed={bed.bed} opened={Number(opened)} />;
  if (tab === "view" && isNurse.value) {
    return (
      <>
        <CameraView bed={bed} />
        {stay && <RestingFace bed={bed} stay={stay} />}
      </>
    );
  }
  if (!stay)
    return <p class="panel soft">No patient is in this bed. Earlier ones are under Stays.</p>;
  const charted = [entriesMade.value, bed.last_score, bed.reassess, bed.hidden_since];
  const version = JSON.stringify([alarmsVersion.value, bed.pause?.until, ...charted]);
  return <StayHistory stay={stay} version={version} />;
}

export function BedPage({ name, steps }: { name: string; steps: string[] }) {
  const { beds, contact } = live.value;
  const bed = beds.find((each) => each.bed === name);
  if (!bed) {
    return (
      <Message title={bedName(name)}>
        {contact === "live" && (
          <p role="alert">
            This bed is not in your wards. It may have been moved or deleted, and its alarms do not
            show here.
          </p>
        )}
        <a href={href()}>Back to the ward</a>
      </Message>
    );
  }
  const stay = stayIn(bed);
  const since = stay && `admitted ${when(stay.admitted_at, serverNow(live.value))}`;
  const tabs = Object.entries(TABS)
    .filter(([tab]) => tab !== "view" || isNurse.value)
    .map(([tab, text]) => ({
      text,
      to: href("bed", name, tab),
      isCurrent: tab === (steps[0] ?? ""),
    }));
  return (
    <div class="page">
      <div class="bed-head">
        <div>
          <h1>{bedName(name)}</h1>
          <p class="soft">{joined(bed.ward, stay && patientName(stay), since)}</p>
        </div>
        <Present bed={bed} />
      </div>
      {isInShadow(bed) && <ShadowBanner />}
      {/* A dialog that was opened for one patient goes away with that patient. */}
      <Fragment key={stay?.id ?? "empty"}>
        {isNurse.value && (
          <div class="row care">
            <Care bed={bed} />
          </div>
        )}
        <OpenAlarms bed={bed} />
        {isNurse.value && stay && bed.question && contact === "live" && (
          <Question bed={bed} stay={stay} />
        )}
        {stay && <Standing bed={bed} />}
        <Tabs label="About this bed" tabs={tabs} />
        <Body bed={bed} steps={steps} />
      </Fragment>
    </div>
  );
}
