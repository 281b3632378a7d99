// What a nurse should know at a bed before acting: its mode, its last score and what is due.

import { BellOff, ClipboardCheck, Timer } from "lucide-preact";
import type { Bed } from "../api/types";
import { live } from "../live/connection";
import { serverNow } from "../live/store";
import { duration, MINUTE, when } from "../time";
import { joined } from "../words";
import { dueWords, isOverdue } from "./charting";

export function ShadowBanner() {
  return (
    <div class="call" data-tone="shadow">
      <BellOff />
      <p class="what">
        <strong>Shadow mode: this bed will not alarm</strong>
        <span>
          Nothing sounds and nobody is called, for pain or for a fault. Check the patient yourself.
          The timeline leaves shadow alarms out.
        </span>
      </p>
    </div>
  );
}

function LastScore({ score, now }: { score: Bed["last_score"]; now: number }) {
  const age = score ? now - Date.parse(score.time) : 0;
  const ago = age < MINUTE ? "just now" : `${duration(age)} ago`;
  return (
    <li class="call">
      <ClipboardCheck />
      <p class="what">
        <strong>{score ? `Last score: ${score.scale} ${score.score}` : "No score yet"}</strong>
        <span>{score ? joined(when(score.time, now), ago) : "In this stay"}</span>
      </p>
    </li>
  );
}

export function Standing({ bed }: { bed: Bed }) {
  const now = serverNow(live.value);
  return (
    <ul class="standing" aria-label="Scores and reassessments">
      <LastScore score={bed.last_score} now={now} />
      {bed.reassess.map((reminder) => (
        <li
          key={`${reminder.time} ${reminder.what}`}
          class="call"
          data-tone={isOverdue(reminder, now) ? "due" : undefined}
        >
          <Timer />
          <p class="what">
            <strong>{dueWords(reminder, now)}</strong>
            <span>{joined(when(reminder.time, now), reminder.what)}</span>
          </p>
        </li>
      ))}
    </ul>
  );
}
