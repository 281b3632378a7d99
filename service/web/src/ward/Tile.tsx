// One bed's fixed place on the ward.

import { BellOff, Timer } from "lucide-preact";
import { ToneIcon } from "../alarms/ToneIcon";
import type { Bed } from "../api/types";
import { isOverdue } from "../bed/charting";
import { ScoreButton } from "../bed/Scoring";
import { href } from "../href";
import { live } from "../live/connection";
import { lookOf, stayIn } from "../live/look";
import { isInShadow } from "../live/shadow";
import { serverNow } from "../live/store";
import { isNurse } from "../session/session";
import { Vas } from "../ui/parts";
import { bedName, FITTED, joined } from "../words";
import { Strip } from "./Strip";

export function Tile({ bed, showsWard }: { bed: Bed; showsWard: boolean }) {
  const look = lookOf(bed, live.value);
  const stay = stayIn(bed);
  const isKnown = stay !== null && live.value.contact === "live";
  const isDue = isKnown && bed.reassess.some((each) => isOverdue(each, serverNow(live.value)));
  return (
    <li class="tile" data-tone={look.tone} data-bed={bed.bed} data-mode={bed.mode}>
      <a href={href("bed", bed.bed)}>
        {isInShadow(bed) && (
          <p class="band" data-tone="shadow">
            <BellOff /> Will not alarm<span> · shadow mode</span>
          </p>
        )}
        <div class="top">
          <h2 title={bedName(bed.bed)}>{bed.bed}</h2>
          <span class="whose">{joined(showsWard && bed.ward, stay?.patient)}</span>
          <Vas value={look.vas} />
        </div>
        <div class="state">
          <strong>
            <ToneIcon tone={look.tone} />
            <span>{look.headline}</span>
          </strong>
          <span class="detail">
            {isDue && (
              <b class="due" data-tone="due">
                <Timer /> Reassess now
              </b>
            )}{" "}
            {look.detail}{" "}
            {bed.fitted && look.vas !== null && (
              <span class="fitted" title={FITTED}>
                Fitted
              </span>
            )}
          </span>
        </div>
        {stay && <Strip key={stay.id} stay={stay} hiddenSince={bed.hidden_since} />}
      </a>
      {isNurse.value && (
        <ScoreButton bed={bed} kind={isDue ? "main" : "plain"}>
          Score
        </ScoreButton>
      )}
    </li>
  );
}
