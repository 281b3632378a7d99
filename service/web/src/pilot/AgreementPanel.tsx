// How well Painwatch agreed with the nurses' scores on one scale.

import type { Agreement } from "../api/types";
import { Panel, Table } from "../ui/parts";
import { counted } from "../words";
import { hundredths, intervalOf, percent, tenths } from "./figures";
import { AsTable, type Axis, Curve, PLOT_HEIGHT, Plot, yOn } from "./plots";
import { Stat } from "./Stat";

const SHARES = { ticks: [0, 0.25, 0.5, 0.75, 1], write: percent };
const VAS: Axis = {
  ticks: [0, 2, 4, 6, 8, 10],
  write: String,
  title: "Estimate (VAS): median and middle half",
};
const CHANCE = [
  [0, 0],
  [1, 1],
];

const FIGURES = [
  [
    "sensitivity",
    "Sensitivity",
    percent,
    "When a nurse found pain, how often Painwatch had seen pain too.",
  ],
  [
    "specificity",
    "Specificity",
    percent,
    "When a nurse found no pain, how often Painwatch had stayed quiet.",
  ],
  [
    "auc",
    "AUC",
    hundredths,
    "How well the estimate tells pain from no pain: 0.5 is a guess, and 1 is perfect.",
  ],
  [
    "rank_correlation",
    "Rank correlation",
    hundredths,
    "Whether the estimate rises with the score: 0 is not at all, and 1 is always.",
  ],
] as const;

function Roc({ of }: { of: Agreement }) {
  return (
    <div class="stack">
      <h3>ROC curve</h3>
      <Plot
        label={`ROC curve, with an area of ${hundredths(of.auc?.value)} under it`}
        x={{ ...SHARES, title: "No pain, taken for pain" }}
        y={{ ...SHARES, title: "Pain caught" }}
      >
        <Curve points={CHANCE} isGuide />
        <Curve points={of.roc} />
      </Plot>
      <p class="soft">
        The nearer the curve comes to the top left, the better. The dashes are a guess.
      </p>
      <AsTable>
        <Table
          columns={["No pain, taken for pain", "Pain caught"]}
          empty=""
          rows={of.roc.map((point, key) => ({ key, cells: point.map(percent) }))}
        />
      </AsTable>
    </div>
  );
}

function ByScore({ of }: { of: Agreement }) {
  const scores = of.by_score.map((each) => each.score);
  const lowest = Math.min(...scores);
  const xOf = (score: number) =>
    `${(100 * (score - lowest + 0.5)) / (Math.max(...scores) - lowest + 1)}%`;
  return (
    <div class="stack">
      <h3>The estimate at each {of.scale} score</h3>
      <Plot
        label="The estimate at each score. The table below has its figures."
        y={VAS}
        x={{ ticks: [], write: String, title: `The nurse's ${of.scale} score` }}
      >
        {of.by_score.map(({ score, median, lower_quartile, upper_quartile }) => (
          <g key={score}>
            <line
              class="spread"
              x1={xOf(score)}
              x2={xOf(score)}
              y1={yOn(VAS, lower_quartile)}
              y2={yOn(VAS, upper_quartile)}
            />
            <circle cx={xOf(score)} cy={yOn(VAS, median)} r={5} />
            <text x={xOf(score)} y={PLOT_HEIGHT + 18}>
              {score}
            </text>
          </g>
        ))}
      </Plot>
      <p class="soft">Where the two agree, the dots climb from left to right.</p>
      <AsTable>
        <Table
          columns={["Score", "Times given", "Median VAS", "Middle half"]}
          empty=""
          rows={of.by_score.map((each) => ({
            key: each.score,
            cells: [
              String(each.score),
              String(each.count),
              tenths(each.median),
              `${tenths(each.lower_quartile)} to ${tenths(each.upper_quartile)}`,
            ],
          }))}
        />
      </AsTable>
    </div>
  );
}

export function AgreementPanel({ of }: { of: Agreement }) {
  const hasFigures = FIGURES.some(([field]) => of[field]);
  return (
    <Panel
      title={`Agreement with ${of.scale}: ${of.blind ? "blind scores" : "scores that were not blind"}`}
    >
      <p>
        {counted(of.scores, "score")} from {counted(of.patients, "patient")}, of which {of.in_pain}{" "}
        found pain ({of.scale} {of.cut_off} or more). Each is held against the five minutes before
        it.{" "}
        {of.blind
          ? "The estimate was hidden from the nurse, so this is the fairer test."
          : "The nurse could see the estimate, which may flatter these figures."}
      </p>
      {of.unseen > 0 && (
        <p class="notice">
          Left out: {counted(of.unseen, "score")} with no estimate, of which {of.unseen_in_pain}{" "}
          found pain. The face was hardly seen then, or the readings have expired.
        </p>
      )}
      {of.too_little && <p class="notice">{of.too_little}</p>}
      {hasFigures && (
        <dl class="stats">
          {FIGURES.map(([field, name, write, meaning]) => (
            <Stat
              key={field}
              name={name}
              figure={write(of[field]?.value)}
              more={intervalOf(of[field], write) ?? "Too little data"}
              meaning={meaning}
            />
          ))}
        </dl>
      )}
      {of.roc.length > 0 && (
        <div class="columns">
          <Roc of={of} />
          <ByScore of={of} />
        </div>
      )}
    </Panel>
  );
}
