// What the next shift needs to know of each patient's pain, on screen and on paper.

import { ChevronLeft, ChevronRight, RefreshCw } from "lucide-preact";
import { useState } from "preact/hooks";
import { answer, api } from "../api/client";
import type { Handover } from "../api/types";
import { browserZone, inZone, iso } from "../time";
import { Button } from "../ui/Button";
import { Shown, useLoaded } from "../ui/loaded";
import { bedName, counted, joined } from "../words";
import { PatientShift } from "./PatientShift";
import { PrintButton, Printed } from "./printing";
import { type Chosen, placeOf, useWardChoice, WardPicker } from "./wardChoice";

const isOver = (sheet: Handover) => Date.parse(sheet.until) <= Date.parse(sheet.time);

function Sheet({ sheet }: { sheet: Handover }) {
  const { since, until, time, patients } = sheet;
  const zoned = inZone(sheet.time_zone);
  const title = joined(
    placeOf(sheet.ward),
    `${zoned.moment(since)} to ${zoned.when(until, since)}`,
  );
  const waiting = patients.filter((each) => each.overdue.length + each.unanswered.length > 0);
  return (
    <>
      <div class="sheet-head">
        <h2>{title}</h2>
        <p class="soft">
          {joined(
            counted(patients.length, "patient"),
            isOver(sheet) ? "this shift is over" : "this shift is still going on",
            `as of ${zoned.when(time, since)}`,
            `times are in ${sheet.time_zone}`,
          )}
        </p>
        <Printed title={title} zone={sheet.time_zone} />
        {waiting.length > 0 && (
          <strong>
            Overdue or unanswered now: {waiting.map((each) => bedName(each.stay.bed)).join(", ")}
          </strong>
        )}
      </div>
      {patients.length === 0 && <p class="panel message">No patient was here in this shift.</p>}
      <div class="patients">
        {patients.map((patient) => (
          <PatientShift key={patient.stay.id} patient={patient} sheet={sheet} />
        ))}
      </div>
      <p class="soft">
        Time in pain and the VAS are estimates from the face, and cover only the time seen. Time
        that was not seen may have been painful. Painwatch supports a nurse's own assessment.
      </p>
    </>
  );
}

function Shifts({ chosen }: { chosen: Chosen }) {
  const [at, setAt] = useState<string | null>(null);
  const query = { ward: chosen.name || null, zone: browserZone(), at };
  const load = () => answer(api.GET("/v1/handover", { params: { query } }));
  // Each fetch goes to the audit log, so it is not repeated unasked.
  const loaded = useLoaded(load, JSON.stringify(query), null);
  const sheet = loaded.value;
  return (
    <>
      <div class="toolbar">
        <WardPicker chosen={chosen} />
        <div class="row">
          <Button
            repeats
            disabled={!sheet}
            onPress={() => sheet && setAt(iso(Date.parse(sheet.since) - 1))}
          >
            <ChevronLeft /> Previous shift
          </Button>
          <Button
            repeats
            disabled={!sheet || !isOver(sheet)}
            onPress={() => sheet && setAt(sheet.until)}
          >
            Next shift <ChevronRight />
          </Button>
          {at && <Button onPress={() => setAt(null)}>Now</Button>}
        </div>
        <div class="row last">
          <Button onPress={loaded.reload}>
            <RefreshCw /> Refresh
          </Button>
          <PrintButton disabled={!sheet} />
        </div>
      </div>
      <Shown from={loaded}>{(value) => <Sheet sheet={value} />}</Shown>
    </>
  );
}

export function HandoverPage() {
  const choice = useWardChoice("or all beds");
  return (
    <div class="page">
      <h1>Pain handover</h1>
      <Shown from={choice}>{(chosen) => <Shifts chosen={chosen} />}</Shown>
    </div>
  );
}
