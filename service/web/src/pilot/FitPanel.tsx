// The trial of a ward's own score and VAS, and the way to apply one that won.

import type { FitOffer } from "../api/types";
import { Confirm } from "../ui/Dialog";
import { Badge, Panel, Table } from "../ui/parts";
import { counted } from "../words";
import { hundredths } from "./figures";

const EFFECT =
  "A fit changes the score and the VAS that are shown. It can add an alarm for lasting high pain, and never removes an alarm.";

interface Props {
  offer: FitOffer;
  isApplied: boolean;
  apply: () => Promise<void>;
}

export function FitPanel({ offer, isApplied, apply }: Props) {
  const trials = [
    ["Score, 0 to 1", offer.score],
    ["VAS, 0 to 10", offer.vas],
  ] as const;
  const rows = trials.flatMap(([name, trial]) => {
    if (!trial) return [];
    const errors = [trial.fitted, trial.bundle, trial.constant].map(hundredths);
    return { key: name, cells: [name, ...errors, trial.wins ? "Yes" : "No"] };
  });
  const tool = isApplied ? (
    <Badge tone="good">Applied</Badge>
  ) : (
    <Confirm
      text="Apply the fit"
      kind="main"
      title="Give the ward its own fit?"
      action="Apply to the ward"
      onConfirm={apply}
    >
      <p>{EFFECT}</p>
      <p>It holds at once for every bed, is logged, and can be undone on this page.</p>
    </Confirm>
  );
  return (
    <Panel title="A fit to this ward's nurses" tools={offer.fit && tool}>
      <p class="notice">
        <strong>{offer.fit ? "A fit is offered." : "No fit is offered."}</strong> {offer.why}
      </p>
      {rows.length > 0 && (
        <>
          <Table
            columns={[
              "Estimate",
              "Fitted",
              "As shipped (bundle)",
              "Always the average",
              "Fit clearly better",
            ]}
            empty=""
            rows={rows}
          />
          <p class="soft">
            Each figure is the typical error against {counted(offer.scores, "score")} from{" "}
            {counted(offer.patients, "patient")}, on patients left out of the fit. Lower is better.{" "}
            {EFFECT}
          </p>
        </>
      )}
    </Panel>
  );
}
