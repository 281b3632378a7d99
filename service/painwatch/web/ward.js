// The ward at a glance, most urgent first.

import { urgency } from "./alarms.js";
import { get, path, serverNow } from "./api.js";
import { $, el, setText, sync } from "./dom.js";
import { live } from "./live.js";
import { QUESTIONS, REASONS, clock, isMedium, joined, seen, title } from "./words.js";

const TREND = { seconds: 600, step: 5, refreshed: 5000, atOnce: 4 };
const RANKS = { severe: 5, moderate: 4, low: 3, none: 1, paused: 0, discharged: -1 };
const SVG = "http://www.w3.org/2000/svg";

/** Without the server, nothing stale may pass for "no pain". */
export const present = (bed) => (live.lostAt ? { ...bed, status: "unknown", level: null, vas: null, pause: null, question: null } : bed);

export const details = (bed) => joined(
  bed.status === "unknown" ? "No contact" : bed.pause ? `${REASONS[bed.pause.reason]}, until ${clock(bed.pause.until)}` : bed.level ? "Camera on" : "Not being monitored",
  !bed.stay?.discharged_at && bed.stay?.patient,
  QUESTIONS[bed.question],
  bed.resting_face && `resting face set by ${bed.resting_face.declared_by}`,
  bed.resting_face?.applies === false && "set it again: the models have changed",
  bed.less_sensitive.length > 0 && "limits less sensitive than the defaults",
);

function tile(bed) {
  const trend = document.createElementNS(SVG, "svg");
  const attributes = { class: "trend", viewBox: `0 0 ${TREND.seconds} 10`, preserveAspectRatio: "none", role: "img", "aria-label": "VAS over up to ten minutes" };
  Object.entries(attributes).forEach((pair) => trend.setAttribute(...pair));
  trend.append(document.createElementNS(SVG, "path"));
  return el("li", {}, el(
    "a", { href: path`#/bed/${bed.bed}` },
    el("div.split", {}, el("h3"), el("span.soft.ward")),
    el("div.split", {}, el("strong"), el("span.vas")),
    trend,
    el("small"),
  ));
}

function update(node, bed) {
  const { alarm } = bed;
  const off = ["paused", "discharged"].includes(bed.status);
  const pain = ["moderate", "severe"].includes(bed.level) || (alarm && isMedium(alarm)) ? "medium" : bed.level === "low" || alarm ? "low" : "none";
  node.dataset.look = off ? "off" : bed.level ? pain : "unseen";
  node.dataset.bed = bed.bed;
  setText($("h3", node), bed.bed);
  setText($(".ward", node), bed.ward ?? "");
  setText($("strong", node), seen(bed));
  setText($(".vas", node), bed.vas?.toFixed(1) ?? "?");
  setText($("small", node), joined(alarm && `Alarm: ${title(alarm).toLowerCase()}`, details(bed)));
}

async function drawTrend(node) {
  node.drawnAt = Date.now();
  const start = serverNow() - TREND.seconds * 1000;
  const { items } = await get(path`beds/${node.dataset.bed}/readings?step=${TREND.step}&since=${new Date(start).toISOString()}`);
  let last = -Infinity;
  const moves = items.filter((row) => row.vas !== null).map((row) => {
    const [x, before] = [(Date.parse(row.time) - start) / 1000, last];
    last = x;
    return `${x - before > 1.5 * TREND.step ? "M" : "L"}${x},${10 - row.vas}h0`;
  });
  $("path", node).setAttribute("d", moves.join(""));
  // A stay that has just begun fills the width too.
  const from = Math.min(TREND.seconds - 60, (Date.parse(items[0]?.time) - start) / 1000 || 0);
  $("svg", node).setAttribute("viewBox", `${from} 0 ${TREND.seconds - from} 10`);
}

export function wardPage({ me, whileShown }) {
  const list = el("ul", { id: "beds" });
  const empty = el("p.panel", { hidden: true }, me.role === "admin" ? "No beds yet. Add one under Set-up, or try the Camera page on your own face." : "No beds yet.");
  whileShown(() => {
    const alarms = [...live.alarms.values()].sort((a, b) => urgency(b) - urgency(a));
    const beds = live.beds.map((bed) => ({ ...present(bed), alarm: alarms.find((alarm) => alarm.bed === bed.bed) }));
    const rank = (bed) => (bed.alarm?.state === "raised" ? urgency(bed.alarm) : 0) + (RANKS[bed.level ?? bed.status] ?? 2);
    beds.sort((a, b) => rank(b) - rank(a) || a.bed.localeCompare(b.bed, undefined, { numeric: true }));
    // A new stay gets a new tile, so that the last patient's trend goes with them.
    sync(list, beds, (bed) => `${bed.stay?.id} ${bed.bed}`, tile, update);
    empty.hidden = beds.length > 0 || Boolean(live.lostAt);
    const stale = [...list.children].filter((node) => Date.now() - (node.drawnAt ?? 0) > TREND.refreshed);
    stale.sort((a, b) => (a.drawnAt ?? 0) - (b.drawnAt ?? 0));
    if (!live.lostAt && !document.hidden) stale.slice(0, TREND.atOnce).forEach((node) => drawTrend(node).catch(() => {}));
  });
  return [list, empty];
}
