// One patient's part of the handover sheet.

import { BellOff, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Effect, Handover, OfPatient } from "../api/types";
import { href } from "../href";
import { inZone } from "../time";
import { Facts } from "../ui/parts";
import { bedName, capitalised, joined, patientName, titleOf, VERDICTS } from "../words";
import { faultsOf, findingOf, outstandingOf, painOf, seenOf } from "./handoverWords";

const ALARMS_LISTED = 6;
const SCORES_IN_A_COLUMN = 4;

function Sum({ name, figure, more }: { name: string; figure: string; more: string }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        <strong>{figure}</strong> <span class="soft">{capitalised(more)}</span>
      </dd>
    </div>
  );
}

function timed(lines: [time: string, text: ComponentChildren][], isInColumns = false) {
  if (lines.length === 0) return null;
  return (
    <ul class="timed" data-columns={isInColumns}>
      {lines.map(([time, text], index) => (
        <li key={index}>
          <time>{time}</time> <span>{text}</span>
        </li>
      ))}
    </ul>
  );
}

function Outcome({ effect, at }: { effect: Effect; at: (time: string) => string }) {
  const { what, by, before, after } = effect;
  return (
    <>
      <b>{what}</b> · {by}
      <br />
      Before: {findingOf(before)}. After
      {after ? `, at ${at(after.time)}: ${findingOf(after)}` : ": not yet known"}.
    </>
  );
}

export function PatientShift({ patient, sheet }: { patient: OfPatient; sheet: Handover }) {
  const { stay, scores, interventions, due, pain_alarms: count } = patient;
  const zoned = inZone(sheet.time_zone);
  const isInShift = (time: string) =>
    Date.parse(time) >= Date.parse(sheet.since) && Date.parse(time) < Date.parse(sheet.until);
  const at = (time: string) => (isInShift(time) ? zoned.clock(time) : zoned.moment(time));
  const alarms = patient.alarms.slice(-ALARMS_LISTED);
  const faults = faultsOf(patient.technical_alarms);
  return (
    <section class="panel patient">
      <div class="split">
        <h2>
          <a href={href("bed", stay.bed)}>{bedName(stay.bed)}</a> · {patientName(stay)}
        </h2>
        <p class="soft">
          {joined(
            !sheet.ward && stay.ward,
            `Admitted ${at(stay.admitted_at)}`,
            stay.discharged_at && `discharged ${at(stay.discharged_at)}`,
          )}
        </p>
      </div>
      {outstandingOf(patient, at).map(({ tone, text }) => (
        <p key={text} class="flag" data-tone={tone}>
          <TriangleAlert /> {text}
        </p>
      ))}
      {patient.in_shadow && (
        <p class="flag" data-tone="shadow">
          <BellOff /> Shadow mode: this bed will not alarm.
        </p>
      )}
      <dl class="sums">
        <Sum name="Time in pain" {...painOf(patient)} />
        <Sum name="Time seen" {...seenOf(patient)} />
        <Sum
          name="Pain alarms"
          figure={String(count)}
          more={joined(
            patient.in_shadow && "shadow alarms are not counted",
            faults && `technical: ${faults}`,
          )}
        />
      </dl>
      <Facts
        facts={{
          [alarms.length < count ? `Last ${alarms.length} alarms` : "Alarms"]: timed(
            alarms.map((alarm) => [
              at(alarm.time),
              joined(
                titleOf(alarm),
                alarm.acknowledged_by ? `answered by ${alarm.acknowledged_by}` : "not answered",
                alarm.verdict && VERDICTS[alarm.verdict].toLowerCase(),
              ),
            ]),
          ),
          Scores:
            timed(
              scores.map((entry) => [
                at(entry.time),
                joined(`${entry.scale} ${entry.score}`, entry.by, entry.note),
              ]),
              scores.length > SCORES_IN_A_COLUMN,
            ) ?? "None entered",
          Interventions: timed(
            interventions.map((effect) => [
              at(effect.time),
              <Outcome key={effect.id} effect={effect} at={at} />,
            ]),
          ),
          "To reassess": timed(due.map((reminder) => [at(reminder.due), `After ${reminder.what}`])),
        }}
      />
    </section>
  );
}
