// One bed's fixed place on the ward.

import { ToneIcon } from "../alarms/ToneIcon";
import type { Bed } from "../api/types";
import { href } from "../href";
import { live } from "../live/connection";
import { lookOf, stayIn } from "../live/look";
import { Vas } from "../ui/parts";
import { bedName, joined } from "../words";
import { Strip } from "./Strip";

export function Tile({ bed, showsWard }: { bed: Bed; showsWard: boolean }) {
  const look = lookOf(bed, live.value);
  const stay = stayIn(bed);
  return (
    <li class="tile" data-tone={look.tone} data-bed={bed.bed}>
      <a href={href("bed", bed.bed)}>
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
          <span class="detail">{look.detail}</span>
        </div>
        {stay && <Strip key={stay.id} stay={stay} />}
      </a>
    </li>
  );
}
