// A bed's VAS over a shift, with its gaps, its alarms and the nurses' own scores.

import { el } from "./dom.js";

/** The last seconds are not stored yet, and are no gap. */
const UNSTORED = 3;

export function timeline() {
  const node = el("div", { role: "img", ariaLabel: "Estimated VAS over time; the table below lists the alarms" });
  const colour = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(name);
  const axis = { stroke: colour("--soft"), grid: { stroke: colour("--line"), width: 1 }, ticks: { show: false } };
  const marks = (label, fill, size) => ({ label, stroke: colour("--ink"), fill, paths: () => null, points: { show: true, size, fill, width: 2 } });
  const chart = new uPlot(
    {
      width: 300,
      height: 280,
      padding: [10, 24, 0, 12],
      scales: { y: { range: [0, 10.5] } },
      axes: [axis, { ...axis, size: 34, splits: [0, 2, 4, 6, 8, 10] }],
      series: [
        {},
        { label: "Not seen", stroke: "#8886", fill: "#8884", width: 0, paths: uPlot.paths.bars({ size: [1, Infinity], gap: 0 }), points: { show: false }, value: (_, v) => (v ? "yes" : "no") },
        { label: "Estimated VAS", stroke: colour("--accent"), width: 2, points: { filter: (u, n) => u.data[n].flatMap((v, i, all) => (v !== null && all[i - 1] == null && all[i + 1] == null ? [i] : [])), show: true, size: 4 } },
        marks("Pain alarm", "#ffd400", 15),
        marks("Nurse's score", colour("--ink"), 8),
      ],
    },
    [[], [], [], [], []],
    node,
  );
  new ResizeObserver(() => node.clientWidth && chart.setSize({ width: node.clientWidth, height: 280 })).observe(node);

  /** Times are in seconds. A step without a level is a gap, whatever the reason. */
  function draw(start, end, step, readings, alarms, assessments) {
    const first = Math.floor(start / step);
    const times = Array.from({ length: Math.floor(end / step) - first + 1 }, (_, n) => (first + n) * step);
    const column = (rows, time, value) => {
      const values = times.map(() => null);
      for (const row of rows) {
        const place = Math.floor(Date.parse(row[time]) / 1000 / step) - first;
        if (place in values) values[place] = value(row);
      }
      return values;
    };
    const seen = column(readings, "time", (row) => row.level);
    chart.setData([
      times,
      seen.map((level, n) => (level || times[n] + step > end - UNSTORED ? null : 10.5)),
      column(readings, "time", (row) => row.vas),
      column(alarms.filter((alarm) => alarm.kind === "pain"), "time", (alarm) => alarm.vas ?? 0),
      column(assessments.filter((entry) => entry.scale === "NRS").toReversed(), "time", (entry) => entry.score),
    ]);
  }
  return { node, draw };
}
