// A stay's interventions, each with the nurses' scores and the estimate before and after it.

import { useState } from "preact/hooks";
import { when } from "../time";
import { Button } from "../ui/Button";
import { Badge, Panel, Table } from "../ui/parts";
import { type Effect, estimateOf, type Finding, reassessmentOf, scoreOf } from "./effects";

const ROWS_AT_FIRST = 5;

function Found({ finding }: { finding: Finding | null }) {
  if (!finding) return <span class="soft">Not yet</span>;
  return (
    <p class="what">
      {finding.score ? <strong>{scoreOf(finding)}</strong> : scoreOf(finding)}
      <span>{estimateOf(finding)}</span>
    </p>
  );
}

function Reassessment({ effect }: { effect: Effect }) {
  if (effect.reassessment !== "overdue") return <>{reassessmentOf(effect)}</>;
  return <Badge tone="due">{reassessmentOf(effect)}</Badge>;
}

export function Interventions({ effects, now }: { effects: Effect[]; now: number }) {
  const [showsAll, setShowsAll] = useState(false);
  const newestFirst = effects.toSorted((a, b) => Date.parse(b.time) - Date.parse(a.time));
  const shown = showsAll ? newestFirst : newestFirst.slice(0, ROWS_AT_FIRST);
  return (
    <Panel title="Interventions">
      <Table
        columns={["Time", "Done", "Before", "After", "Reassessed"]}
        empty="None has been entered."
        rows={shown.map((effect) => ({
          key: effect.id ?? effect.recorded_at,
          cells: [
            when(effect.time, now),
            <p key="what" class="what">
              {effect.what}
              <span>{effect.by}</span>
            </p>,
            <Found key="before" finding={effect.before} />,
            <Found key="after" finding={effect.after} />,
            <Reassessment key="reassessment" effect={effect} />,
          ],
        }))}
      />
      {shown.length < effects.length && (
        <div class="row">
          <Button onPress={() => setShowsAll(true)}>Show all {effects.length}</Button>
        </div>
      )}
      <p class="soft notes">Each estimate is the mean VAS of five minutes, from 0 to 10.</p>
    </Panel>
  );
}
