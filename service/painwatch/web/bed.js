// One bed: its state, its timeline, and what a nurse or an admin can do there.

import { everyItem, get, path, request, send, serverNow } from "./api.js";
import { button, choice, el, field, form, panel, setText, table, toast } from "./dom.js";
import { live } from "./live.js";
import { timeline } from "./timeline.js";
import { details, present } from "./ward.js";
import { REASONS, WORDS, joined, moment, title } from "./words.js";

const SPANS = { 1: "Last hour", 8: "Last 8 hours", 12: "Last 12 hours", 24: "Last 24 hours" };
const NUMBERS = {
  low_seconds: "Low pain, s", moderate_seconds: "Moderate pain, s", severe_seconds: "Severe pain, s",
  quiet_seconds: "Episode ends, s", vas_threshold: "High VAS from", vas_seconds: "High VAS for, s",
  out_of_sight_seconds: "Out of sight, s", escalate_seconds: "Escalate after, s", remind_seconds: "Remind after, s",
};
const EDGES = { left: 0, top: 0, right: 1, bottom: 1 };

function care(bed, change) {
  const admit = form("Admit", ({ patient }) => change("POST", "/admit", { patient: patient.trim() || null }), field("Patient reference, never a name", "patient", { maxLength: 128 }));
  if (!bed.stay || bed.stay.discharged_at) return panel("Care", admit);
  const pause = ({ reason, minutes }) => change("POST", "/pause", { reason, minutes: Number(minutes) });
  const sure = (question, ...asked) => () => confirm(question) && change(...asked);
  return panel(
    "Care",
    form("Pause", pause, choice("Reason", "reason", REASONS), field("Minutes", "minutes", { type: "number", min: 1, max: 480, value: 15, required: true })),
    el(
      "div.row", {},
      bed.pause && button("Resume now", () => change("DELETE", "/pause")),
      bed.resting_face
        ? button("Withdraw the resting face", () => change("DELETE", "/resting-face"))
        : button("This is the resting face", sure("Is the patient free of pain now? This face will no longer count as pain.", "POST", "/resting-face")),
      button("Discharge", sure("End this stay and close its alarms?", "POST", "/discharge")),
    ),
    !bed.stay.patient && admit,
  );
}

function settings(bed, change) {
  const number = (label, name, value) => field(label, name, { type: "number", step: "any", value: value ?? "", required: name !== "vas_threshold" });
  const save = async (given) => {
    const numbers = Object.fromEntries(Object.keys(NUMBERS).map((name) => [name, given[name] ? Number(given[name]) : null]));
    const region = Object.fromEntries(Object.keys(EDGES).map((edge) => [edge, given[edge] / 100]));
    const moved = Object.keys(EDGES).some((edge) => Math.abs(region[edge] - (bed.region ?? EDGES)[edge]) > 0.005);
    await change("PUT", "", { ward: given.ward.trim() || null, policy: given.policy, lowest_level: given.lowest_level, ...numbers, ...(moved && { region }) });
    toast("Saved.");
  };
  return panel("Settings", form(
    "Save settings", save,
    field("Ward", "ward", { value: bed.ward ?? "" }),
    choice("Policy", "policy", { sustained: "One alarm an episode", every_frame: "Every frame (the paper's)" }, bed.policy),
    choice("Alarm from", "lowest_level", { low: WORDS.low, moderate: WORDS.moderate, severe: WORDS.severe }, bed.lowest_level),
    ...Object.entries(NUMBERS).map(([name, label]) => number(label, name, bed[name])),
    ...Object.keys(EDGES).map((edge) => number(`Region ${edge}, %`, edge, Math.round(100 * (bed.region ?? EDGES)[edge]))),
  ));
}

async function stays(bed, reload) {
  const erase = (stay) => async () => {
    if (!confirm("Erase this stay's readings, alarms and pictures for good?")) return;
    await request(`stays/${stay.id}`, { method: "DELETE", signal: null });
    await reload();
  };
  const rows = (await get(path`stays?bed=${bed.bed}`)).items.filter((stay) => stay.admitted_at !== stay.discharged_at);
  return el("details.panel", {}, el("summary", {}, "Stays in this bed"), table(
    ["Patient", "Admitted", "Discharged", ""],
    rows.map((stay) => [stay.patient ?? "Anonymous", moment(stay.admitted_at), moment(stay.discharged_at), stay.discharged_at && button("Erase", erase(stay))]),
  ));
}

export async function bedPage({ me, name, reload, whileShown }) {
  const [url, chart, state, listed] = [path`beds/${name}`, timeline(), el("strong"), el("div")];
  const bed = await get(url);
  const span = choice("Show", "span", SPANS, 12);
  const since = () => Math.max(serverNow() - span.lastChild.value * 3.6e6, Date.parse(bed.stay?.admitted_at) || 0);
  const change = async (method, part, body) => {
    await send(method, url + part, body);
    await reload();
  };
  let [drawnAt, shown] = [0, ""];

  async function draw() {
    drawnAt = Date.now();
    const [start, end] = [since() / 1000, serverNow() / 1000];
    const step = Math.max(1, Math.ceil((end - start) / 720));
    const from = path`since=${new Date(start * 1000).toISOString()}`;
    const [readings, alarms] = await Promise.all([everyItem(`${url}/readings?${from}&step=${step}`), everyItem(`${path`alarms?bed=${name}`}&${from}&limit=1000`)]);
    chart.draw(start, end, step, readings, alarms);
    if (shown === (shown = JSON.stringify(alarms))) return;
    listed.replaceChildren(table(["Time", "Alarm", "Answered by", "The nurse found"], alarms.map((alarm) => [
      el("a", { href: `#/alarm/${alarm.id}` }, moment(alarm.time)),
      title(alarm),
      alarm.acknowledged_by,
      joined(WORDS[alarm.verdict], alarm.nurse_score !== null && `pain ${alarm.nurse_score} of 10`, alarm.note),
    ])));
  }

  async function download() {
    const table = await request(`${url}/timeline.csv?${path`since=${new Date(since()).toISOString()}`}`, { signal: null });
    const href = URL.createObjectURL(await table.blob());
    el("a", { href, download: "timeline.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  span.onchange = draw;
  await draw();
  const layout = (each) => JSON.stringify([each.stay, each.pause, each.resting_face]);
  let last;
  whileShown(() => {
    const now = present(live.beds.find((each) => each.bed === name) ?? bed);
    setText(state, joined(WORDS[now.level ?? now.status], now.vas !== null && `VAS ${now.vas.toFixed(1)}`));
    setText(state.nextSibling, details(now));
    if (live.lostAt) return;
    // Someone else has admitted, discharged or paused.
    if (last && last !== layout(now) && layout(now) !== layout(bed)) reload();
    last = layout(now);
    if (Date.now() - drawnAt > 5000) draw().catch(() => {});
  });
  return [
    panel(joined(bed.bed, bed.ward), state, el("p.soft"), chart.node, el("div.row", {}, span, button("Export CSV", download))),
    panel("Alarms", listed),
    me.nurse && care(bed, change),
    me.role === "admin" && settings(bed, change),
    me.role === "admin" && (await stays(bed, reload)),
  ];
}
