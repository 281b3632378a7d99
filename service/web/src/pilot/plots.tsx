// Plain SVG plots. Across, they are laid out in percent, so they fit a phone and paper unmeasured.

import type { ComponentChildren } from "preact";

export interface Axis {
  ticks: number[];
  write: (value: number) => string;
  title?: string;
}

export const PLOT_HEIGHT = 200;
const MOST_LABELS = 6;

const shareOf = ({ ticks }: Axis, value: number) => value / (ticks.at(-1) || 1);
export const xOn = (axis: Axis, value: number) => `${100 * shareOf(axis, value)}%`;
export const yOn = (axis: Axis, value: number) => PLOT_HEIGHT * (1 - shareOf(axis, value));

interface PlotProps {
  /** What a screen reader is told in its place. */
  label: string;
  x?: Axis;
  y: Axis;
  children: ComponentChildren;
}

export function Plot({ label, x, y, children }: PlotProps) {
  return (
    <figure class="graph">
      {y.title && <p>{y.title}</p>}
      <svg width="100%" height={PLOT_HEIGHT} role="img" aria-label={label}>
        {y.ticks.map((tick) => (
          <g key={tick}>
            <line x2="100%" y1={yOn(y, tick)} y2={yOn(y, tick)} />
            <text class="left" x={-8} y={yOn(y, tick) + 4}>
              {y.write(tick)}
            </text>
          </g>
        ))}
        {x?.ticks.map((tick) => (
          <g key={tick}>
            <line x1={xOn(x, tick)} x2={xOn(x, tick)} y2={PLOT_HEIGHT} />
            <text x={xOn(x, tick)} y={PLOT_HEIGHT + 18}>
              {x.write(tick)}
            </text>
          </g>
        ))}
        {children}
      </svg>
      {x?.title && <p class="across">{x.title}</p>}
    </figure>
  );
}

interface ColumnsProps {
  label: string;
  y: Axis;
  /** A null value has no column, as there was nothing to measure. */
  columns: { name: string; value: number | null }[];
}

export function Columns({ label, y, columns }: ColumnsProps) {
  const slot = 100 / columns.length;
  const width = Math.min(slot * 0.76, 12);
  const labelEvery = Math.ceil(columns.length / MOST_LABELS);
  return (
    <Plot label={label} y={y}>
      {columns.map(({ name, value }, index) => {
        const middle = slot * (index + 0.5);
        return (
          <g key={index}>
            {value === null && (
              <text x={`${middle}%`} y={PLOT_HEIGHT - 4}>
                ·
              </text>
            )}
            {value !== null && (
              <rect
                x={`${middle - width / 2}%`}
                width={`${width}%`}
                y={yOn(y, value)}
                height={PLOT_HEIGHT - yOn(y, value)}
                rx={2}
              >
                <title>{`${name}: ${y.write(value)}`}</title>
              </rect>
            )}
            {index % labelEvery === 0 && (
              <text x={`${middle}%`} y={PLOT_HEIGHT + 18}>
                {name}
              </text>
            )}
          </g>
        );
      })}
    </Plot>
  );
}

/** A line through points whose two values are shares from 0 to 1. */
export function Curve({ points, isGuide }: { points: number[][]; isGuide?: boolean }) {
  return (
    <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
      <polyline
        class={isGuide ? "guide" : ""}
        points={points.map(([x = 0, y = 0]) => `${x},${1 - y}`).join(" ")}
      />
    </svg>
  );
}

/** A list of names and figures, each with a bar whose length is a share from 0 to 1. */
export function Bars({ bars }: { bars: { name: string; share: number; text: string }[] }) {
  return (
    <ul class="bars">
      {bars.map(({ name, share, text }) => (
        <li key={name}>
          <span>{name}</span>
          <svg height={12} width="100%" aria-hidden="true">
            <rect class="track" width="100%" height={12} rx={3} />
            <rect width={`${100 * share}%`} height={12} rx={3} />
          </svg>
          <b>{text}</b>
        </li>
      ))}
    </ul>
  );
}

/** A plot's own figures, for whoever cannot see it or wants them exactly. */
export function AsTable({ children }: { children: ComponentChildren }) {
  return (
    <details class="as-table">
      <summary>Show as a table</summary>
      {children}
    </details>
  );
}
