// Says on every page, without sound, which reassessments are overdue.

import { Timer } from "lucide-preact";
import { href } from "../href";
import { live } from "../live/connection";
import { serverNow } from "../live/store";
import { isNurse } from "../session/session";
import { bedName, bedNames } from "../words";
import { overdueBeds } from "./charting";
import { ScoreButton } from "./Scoring";

const MOST_BUTTONS = 3;

export function OverdueNotice() {
  const overdue = overdueBeds(live.value.beds, serverNow(live.value));
  const [first] = overdue;
  // Without contact, a colleague may have scored long ago.
  if (!first || live.value.contact !== "live") return null;
  return (
    <div class="notice standing-notice" data-tone="due" role="status">
      <Timer />
      <p>
        Reassessment overdue:{" "}
        <a href={overdue.length === 1 ? href("bed", first.bed) : href()}>{bedNames(overdue)}</a>
      </p>
      {isNurse.value &&
        overdue.slice(0, MOST_BUTTONS).map((bed) => (
          <ScoreButton key={bed.bed} bed={bed}>
            <span>Score {bedName(bed.bed)}</span>
          </ScoreButton>
        ))}
    </div>
  );
}
