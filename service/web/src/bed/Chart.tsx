// A stay's timeline: the estimate, with lanes for alarms, scores, interventions and unwatched time.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Period } from "../api/types";
import { clock, day, HOUR, MINUTE } from "../time";
import { HIDDEN } from "../words";
import {
  type Cluster,
  clustersOf,
  type Entry,
  type History,
  hiddenRuns,
  type Kind,
} from "./entries";

const HEIGHT = 170;
const MARK_WIDTH = 34;
const LABEL_WIDTH = 90;
const TICK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440].map((n) => n * MINUTE);

type XOf = (time: number) => number;

const yOf = (vas: number) => HEIGHT - 1 - (vas / 10) * (HEIGHT - 10);

/** Returns round times of the local day that fit the width. */
function ticksOf({ since, until }: History, width: number): number[] {
  const least = ((until - since) * LABEL_WIDTH) / width;
  const step =
    TICK_STEPS.find((each) => each >= least) ?? Math.ceil(least / (24 * HOUR)) * 24 * HOUR;
  const midnight = new Date(since).setHours(0, 0, 0, 0);
  const ticks = [];
  for (
    let time = midnight + Math.ceil((since - midnight) / step) * step;
    time < until;
    time += step
  ) {
    ticks.push(time);
  }
  return ticks;
}

/** Returns the outline of each unbroken run of estimates. */
function outlines({ periods, stepMs }: History, xOf: XOf): { line: string; area: string } {
  const runs: Period[][] = [];
  let expected = 0;
  for (const period of periods.filter((each) => each.vas !== null)) {
    if (Date.parse(period.time) !== expected) runs.push([]);
    runs.at(-1)?.push(period);
    expected = Date.parse(period.time) + stepMs;
  }
  let line = "";
  let area = "";
  for (const run of runs) {
    const times = run.map((period) => Date.parse(period.time));
    const points = run.map(
      (period, n) => `${xOf(times[n] ?? 0).toFixed(1)},${yOf(period.vas ?? 0).toFixed(1)}`,
    );
    const path = `M${points.join("L")}H${xOf((times.at(-1) ?? 0) + stepMs).toFixed(1)}`;
    line += path;
    area += `${path}V${HEIGHT}H${xOf(times[0] ?? 0).toFixed(1)}Z`;
  }
  return { line, area };
}

function spanOf(since: number, until: number, xOf: XOf) {
  return { left: `${xOf(since)}px`, width: `${Math.max(xOf(until) - xOf(since), 2)}px` };
}

interface Props {
  history: History;
  entries: Entry[];
  chosen: string[];
  onChoose: (keys: string[]) => void;
}

function Mark({
  cluster,
  chosen,
  onChoose,
}: { cluster: Cluster } & Pick<Props, "chosen" | "onChoose">) {
  const { top, entries, x } = cluster;
  const isChosen = chosen.includes(top.key);
  const more = entries.length > 1 ? `, and ${entries.length - 1} more` : "";
  const label = `${top.mark}: ${top.title} at ${clock(top.time)}${more}`;
  return (
    <button
      type="button"
      class="mark"
      data-kind={top.kind}
      data-blind={top.isBlind || undefined}
      data-count={entries.length > 1 ? entries.length : undefined}
      style={{ left: `${x}px` }}
      title={label}
      aria-label={label}
      aria-pressed={isChosen}
      onClick={() => onChoose(isChosen ? [] : entries.map((entry) => entry.key))}
    >
      {top.mark}
    </button>
  );
}

export function Chart({ history, entries, chosen, onChoose }: Props) {
  const plot = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(600);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(plot.current?.clientWidth || 600));
    if (plot.current) observer.observe(plot.current);
    return () => observer.disconnect();
  }, []);

  const { since, until, periods, stepMs } = history;
  const xOf: XOf = (time) => Math.min(Math.max((time - since) / (until - since), 0), 1) * width;
  const of = (kind: Kind) => entries.filter((entry) => entry.kind === kind);
  const lane = (kind: Kind, name: string) => (
    <>
      <span class="name">{name}</span>
      <div class="lane">
        {clustersOf(of(kind), xOf, MARK_WIDTH).map((cluster) => (
          <Mark key={cluster.top.key} cluster={cluster} chosen={chosen} onChoose={onChoose} />
        ))}
      </div>
    </>
  );
  const { line, area } = outlines(history, xOf);
  const ticks = ticksOf(history, width);
  const partlySeen = periods.filter((period) => period.status === "ok" && period.share_seen < 0.8);
  const hidden = hiddenRuns(history);
  const hasBlind = entries.some((entry) => entry.isBlind);

  return (
    <div class="chart">
      {lane("pain", "Pain alarms")}
      <span class="name">Estimate, 0 to 10</span>
      <div class="plot" ref={plot}>
        {of("gap").map((gap) => (
          <span key={gap.key} class="gap" style={spanOf(gap.time, gap.until ?? until, xOf)} />
        ))}
        {hidden.map((run) => (
          <span key={run.since} class="veil" style={spanOf(run.since, run.until, xOf)}>
            {xOf(run.until) - xOf(run.since) > 9 * HIDDEN.length && <b>{HIDDEN}</b>}
          </span>
        ))}
        <svg width={width} height={HEIGHT} role="img" aria-label="The estimated VAS over time">
          {[0, 5, 10].map((vas) => (
            <g key={vas}>
              <line x2={width} y1={yOf(vas)} y2={yOf(vas)} />
              <text x={-8} y={yOf(vas) + (vas ? 4 : 0)}>
                {vas}
              </text>
            </g>
          ))}
          {ticks.map((time) => (
            <line key={time} x1={xOf(time)} x2={xOf(time)} y1={yOf(10)} y2={HEIGHT} />
          ))}
          <path class="area" d={area} />
          <path class="line" d={line} />
        </svg>
      </div>
      <span class="name" />
      <div class="axis">
        {ticks.map((time) => (
          <span key={time} style={{ left: `${xOf(time)}px` }}>
            {until - since > 48 * HOUR && new Date(time).getHours() === 0 ? day(time) : clock(time)}
          </span>
        ))}
      </div>
      {lane("score", "Nurses' scores")}
      {of("intervention").length > 0 && lane("intervention", "Interventions")}
      {lane("technical", "Technical")}
      <span class="name">Not watched</span>
      <div class="lane">
        {partlySeen.map(({ time, share_seen }) => (
          <span
            key={time}
            class="gap"
            style={{
              ...spanOf(Date.parse(time), Date.parse(time) + stepMs, xOf),
              height: `${70 * (1 - share_seen)}%`,
            }}
          />
        ))}
        {of("gap").map((gap) => (
          <span
            key={gap.key}
            class="gap"
            title={gap.title}
            style={spanOf(gap.time, gap.until ?? until, xOf)}
          >
            {xOf(gap.until ?? until) - xOf(gap.time) > 8 * gap.title.length && <b>{gap.title}</b>}
          </span>
        ))}
      </div>
      {(hidden.length > 0 || hasBlind) && (
        <ul class="key">
          {hidden.length > 0 && (
            <li>
              <span class="veil" /> Watched, but the estimate is hidden until a score is entered
            </li>
          )}
          {hasBlind && (
            <li>
              <span class="blind" /> A blind score, entered while the estimate was hidden
            </li>
          )}
        </ul>
      )}
    </div>
  );
}
