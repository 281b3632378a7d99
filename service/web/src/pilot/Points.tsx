// The settings that a tuning tried: alarms against pain caught, and the way to apply one.

import type { Adjustment, Point, Tuning, TuningResult } from "../api/types";
import { Confirm } from "../ui/Dialog";
import { Badge, Facts, Panel, Table } from "../ui/parts";
import { counted } from "../words";
import { percent, tenths, ticksUpTo } from "./figures";
import { type Axis, Plot, xOn, yOn } from "./plots";
import { changeOf, checkOf, untriedWith, warningsOf } from "./tuningWords";

const CAUGHT: Axis = {
  ticks: [0, 0.25, 0.5, 0.75, 1],
  write: percent,
  title: "Confirmed pain caught",
};

interface Props {
  tuning: Tuning;
  result: TuningResult;
  /** Newest first. */
  adjustments: Adjustment[];
  apply: (point: number) => Promise<void>;
}

function roleOf(index: number, { suggested }: TuningResult) {
  if (index === 0) return "before";
  return index === suggested ? "suggested" : "other";
}

function Scatter({ result }: { result: TuningResult }) {
  const most = Math.max(...result.points.map((point) => point.alarms_per_bed_day ?? 0));
  const x = { ticks: ticksUpTo(most), write: String, title: "Alarms a bed-day" };
  const dots = result.points.map((point, index) => ({ point, index, role: roleOf(index, result) }));
  // The two that matter are drawn last, so that no other covers them.
  dots.sort((a, b) => Number(a.role !== "other") - Number(b.role !== "other"));
  return (
    <>
      <Plot
        label="Alarms a bed-day against confirmed pain caught. The table below has its figures."
        x={x}
        y={CAUGHT}
      >
        {dots.map(({ point, index, role }) => (
          <svg
            key={index}
            class="dot"
            data-role={role}
            x={xOn(x, point.alarms_per_bed_day ?? 0)}
            y={yOn(CAUGHT, point.pain_caught ?? 0)}
          >
            <title>{changeOf(point.limits)}</title>
            {role === "before" ? (
              <rect x={-10} y={-10} width={20} height={20} rx={3} />
            ) : (
              <circle r={10} />
            )}
            <text y={4}>{index}</text>
          </svg>
        ))}
      </Plot>
      <p class="soft">
        Higher catches more pain, and further left alarms less. The numbers are the table's. The
        square is the ward as it was
        {result.suggested !== null && ", and the filled circle is the suggestion"}.
      </p>
    </>
  );
}

function Apply({
  point,
  index,
  tuning,
  result,
  adjustments,
  apply,
}: Props & { point: Point; index: number }) {
  const [before] = result.points;
  const change = changeOf(point.limits);
  const warnings = warningsOf(point, result);
  const untried = untriedWith(point, tuning, adjustments);
  if (Object.keys(untried).length > 0) {
    warnings.push(
      `An earlier change stays in force (${changeOf(untried)}). The two were not replayed together.`,
    );
  }
  return (
    <Confirm
      text="Apply"
      kind={index === result.suggested ? "main" : "plain"}
      label={`Apply ${change}`}
      title={`Change every bed of ${tuning.ward}?`}
      action="Apply to the ward"
      isDanger={warnings.length > 0}
      onConfirm={() => apply(index)}
    >
      <Facts
        facts={{
          "The change": change,
          "Alarms a bed-day": `From ${tenths(before?.alarms_per_bed_day)} to ${tenths(point.alarms_per_bed_day)}`,
          "Pain caught":
            point.pain_caught !== null &&
            `From ${percent(before?.pain_caught)} to ${percent(point.pain_caught)}`,
        }}
      />
      {warnings.map((warning) => (
        <p key={warning} class="problem">
          {warning}
        </p>
      ))}
      <p>
        It holds at once, is logged, and can be undone on this page. What a nurse has set for one
        stay is kept.
      </p>
    </Confirm>
  );
}

export function Points(props: Props) {
  const { tuning, result, adjustments } = props;
  const suggestion = result.suggested === null ? null : result.points[result.suggested];
  const latest = adjustments.find((each) => !each.undone_at && !each.fit);
  const isApplied = (point: Point) =>
    latest?.tuning === tuning.id && changeOf(latest.limits) === changeOf(point.limits);
  return (
    <Panel title="Alarms against pain caught">
      <p class="notice">
        <strong>
          {suggestion ? `Suggested: ${changeOf(suggestion.limits)}.` : "Nothing is suggested."}
        </strong>{" "}
        {result.why}
      </p>
      <p class={result.check.agrees ? "soft" : "problem"}>{checkOf(result.check)}</p>
      {result.confirmed_pain > 0 && <Scatter result={result} />}
      <Table
        columns={[
          "Setting",
          "Alarms a bed-day",
          "Pain caught",
          "Alarmed without pain",
          "False alarms kept",
          "Actions",
        ]}
        empty=""
        rows={result.points.map((point, index) => ({
          key: index,
          cells: [
            <>
              <span class="point" data-role={roleOf(index, result)}>
                {index}
              </span>{" "}
              {changeOf(point.limits)}{" "}
              {index === result.suggested && <Badge tone="good">Suggested</Badge>}
            </>,
            tenths(point.alarms_per_bed_day),
            percent(point.pain_caught),
            percent(point.calm_scores_alarmed),
            `${point.false_alarms_kept} of ${result.false_alarms}`,
            isApplied(point) ? (
              <Badge tone="good">Applied</Badge>
            ) : (
              index > 0 && <Apply {...props} point={point} index={index} />
            ),
          ],
        }))}
      />
      <p class="soft">
        Pain caught is of the {counted(result.confirmed_pain, "time")} that nurses confirmed pain,
        by a score or a true alarm. Alarmed without pain is of their{" "}
        {counted(result.calm_scores, "score")} that found none. Each episode counts as an alarm, as
        in shadow mode.
      </p>
    </Panel>
  );
}
