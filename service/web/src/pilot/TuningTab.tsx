// Starts a replay of a ward's days under other limits, follows it, and applies what it finds.

import { useEffect, useState } from "preact/hooks";
import { answer, api } from "../api/client";
import { sentence } from "../api/problems";
import type { Tuning } from "../api/types";
import { browserZone, inZone } from "../time";
import { Shown, useLoaded } from "../ui/loaded";
import { Panel } from "../ui/parts";
import { say } from "../ui/toast";
import { counted, joined } from "../words";
import { Adjustments } from "./Adjustments";
import { DaysForm } from "./DaysForm";
import type { Days } from "./days";
import { FitPanel } from "./FitPanel";
import { tenths } from "./figures";
import { Points } from "./Points";
import { type Chosen, NeedsWard, placeOf } from "./wardChoice";

const REFRESH_MS = 4000;
const WHILE_RUNNING_MS = 700;

async function load(ward: string) {
  const path = { ward };
  const [tunings, adjustments] = await Promise.all([
    answer(api.GET("/v1/wards/{ward}/tunings", { params: { path, query: { limit: 1 } } })),
    answer(api.GET("/v1/wards/{ward}/adjustments", { params: { path } })),
  ]);
  return { tuning: tunings.items[0], adjustments: adjustments.items };
}

function Course({ tuning, zone }: { tuning: Tuning; zone: string }) {
  const { day, moment } = inZone(zone);
  const { result, progress, error } = tuning;
  return (
    <>
      <div class="sheet-head">
        <h2>
          {joined(
            placeOf(tuning.ward),
            `${day(tuning.since)} to ${day(Date.parse(tuning.until) - 1)}`,
          )}
        </h2>
        <p class="soft">
          {joined(
            `Started by ${tuning.by}, ${moment(tuning.time)}`,
            result && counted(result.patients, "patient"),
            result && `${tenths(result.bed_days)} bed-days`,
          )}
        </p>
      </div>
      {tuning.state === "running" && (
        <Panel title={`Replaying: ${Math.floor(100 * progress)}%`}>
          <progress value={progress} aria-label="The replay's progress" />
          <p class="soft">
            You can leave this page. The replay goes on, and live alarms come first.
          </p>
        </Panel>
      )}
      {tuning.state === "failed" && (
        <Panel title="The replay did not finish">
          <p class="problem" role="alert">
            {sentence(error ?? "")} Nothing was changed.
          </p>
        </Panel>
      )}
    </>
  );
}

function OfWard({ chosen }: { chosen: Chosen }) {
  const { name: ward, zone } = chosen;
  const path = { ward };
  const [everyMs, setEveryMs] = useState(REFRESH_MS);
  const loaded = useLoaded(() => load(ward), ward, everyMs);
  const isRunning = loaded.value?.tuning?.state === "running";
  useEffect(() => setEveryMs(isRunning ? WHILE_RUNNING_MS : REFRESH_MS), [isRunning]);

  // A refusal mostly means that a colleague was first, so what she did is fetched at once too.
  async function start(days: Days): Promise<void> {
    const body = { ...days, zone: browserZone() };
    await api.POST("/v1/wards/{ward}/tunings", { params: { path }, body }).finally(loaded.reload);
  }

  async function apply(body: { tuning: number; point?: number; fit?: boolean }): Promise<void> {
    await api
      .POST("/v1/wards/{ward}/adjustments", { params: { path }, body })
      .finally(loaded.reload);
    say({ text: `Applied to every bed of ${ward}.` });
  }

  async function undo(id: number): Promise<void> {
    const params = { path: { ward, id } };
    await api.DELETE("/v1/wards/{ward}/adjustments/{id}", { params }).finally(loaded.reload);
    say({ text: "The change is undone." });
  }

  return (
    <>
      <div class="toolbar">
        <DaysForm key={ward} zone={zone} action="Start a replay" onSubmit={start} />
      </div>
      <p class="soft">
        A replay runs these days again under other alarm limits, and holds each against what the
        nurses found. It changes nothing until you apply a setting.
      </p>
      <Shown from={loaded}>
        {({ tuning, adjustments }) => (
          <>
            {tuning && <Course tuning={tuning} zone={zone} />}
            {tuning?.result && (
              <div class="stack" key={tuning.id}>
                <Points
                  tuning={tuning}
                  result={tuning.result}
                  adjustments={adjustments}
                  apply={(point) => apply({ tuning: tuning.id, point })}
                />
                <FitPanel
                  offer={tuning.result.fit}
                  isApplied={adjustments.some(
                    (each) => each.fit && !each.undone_at && each.tuning === tuning.id,
                  )}
                  apply={() => apply({ tuning: tuning.id, fit: true })}
                />
              </div>
            )}
            <Adjustments adjustments={adjustments} zone={zone} undo={undo} />
          </>
        )}
      </Shown>
    </>
  );
}

export function TuningTab({ chosen }: { chosen: Chosen }) {
  if (!chosen.ward) return <NeedsWard>A tuning is made for one ward.</NeedsWard>;
  return <OfWard chosen={chosen} />;
}
