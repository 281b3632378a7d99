// One bed: its state, its timeline, and what a nurse or an admin can do there.

import { everyItem, get, path, request, send, serverNow } from "./api.js";
import { button, choice, el, field, form, panel, setText, table, toast } from "./dom.js";
import { live } from "./live.js";
import { snapshot } from "./snapshot.js";
import { timeline } from "./timeline.js";
import { details, present } from "./ward.js";
import { LIMITS, REASONS, WORDS, course, findings, joined, moment, repeats, seen, title } from "./words.js";

const SPANS = { 1: "Last hour", 8: "Last 8 hours", 12: "Last 12 hours", 24: "Last 24 hours" };
const EDGES = { left: 0, top: 0, right: 1, bottom: 1 };

const patientField = (value) => field("Patient reference, never a name", "patient", { maxLength: 128, value: value ?? "" });
const numberField = (label, name, value) => field(label, name, { type: "number", step: "any", value: value ?? "", required: name !== "vas_threshold" });

const limitFields = (limits) => [
  choice("Alarm from", "lowest_level", { low: WORDS.low, moderate: WORDS.moderate, severe: WORDS.severe }, limits.lowest_level),
  ...Object.entries(LIMITS).map(([name, label]) => numberField(label, name, limits[name])),
];

const givenLimits = (given) => ({
  lowest_level: given.lowest_level,
  ...Object.fromEntries(Object.keys(LIMITS).map((name) => [name, given[name] ? Number(given[name]) : null])),
});

function care(bed, beds, change, reload) {
  if (!bed.stay || bed.stay.discharged_at) {
    return panel("Care", form("Admit", ({ patient }) => change("POST", "/admit", { patient: patient.trim() || null }), patientField()));
  }
  // Each request names the stay that is on the page, so that a late one cannot hit the next patient.
  const forStay = (method, part, body) => change(method, `${part}?stay=${bed.stay.id}`, body);
  const pause = ({ reason, minutes }) => forStay("POST", "/pause", { reason, minutes: Number(minutes) });
  const sure = (question, ...asked) => () => confirm(question) && forStay(...asked);
  const name = async ({ patient }) => {
    await send("PATCH", `stays/${bed.stay.id}`, { patient: patient.trim() || null });
    await reload();
  };
  const move = async ({ to }) => {
    if (!to) throw new Error("choose a bed");
    await send("PATCH", `stays/${bed.stay.id}`, { bed: to });
    location.hash = path`#/bed/${to}`;
  };
  const free = beds.filter((each) => each.bed !== bed.bed && (!each.stay || each.stay.discharged_at || (!each.stay.patient && !each.level)));
  const moveTo = choice("Move to bed", "to", { "": "Choose", ...Object.fromEntries(free.map((each) => [each.bed, joined(each.bed, each.ward)])) }, "");
  return [
    bed.question === "same_patient" && panel(
      "Has the patient changed?",
      el("p", {}, "A face that is not known as the patient's is in view, and is not being scored. If it is a visitor's, no answer is needed."),
      el(
        "div.row", {},
        button("No, it is the same patient", () => forStay("POST", "/same-patient", { same: true })),
        button("Yes, begin a new stay", sure("End this stay, and begin one for the new patient?", "POST", "/same-patient", { same: false })),
      ),
    ),
    bed.question === "resting_face" && panel(
      "Is this how the patient looks at rest?",
      el("p", {}, "The face has only looked tense so far. Until you answer, only a stronger grimace raises an alarm."),
      el(
        "div.row", {},
        button("Yes, free of pain", () => forStay("POST", "/resting-face")),
        button("No, count it as pain", () => forStay("POST", "/resting-face", { at_rest: false })),
      ),
    ),
    panel(
      "Care",
      form("Pause", pause, choice("Reason", "reason", REASONS), field("Minutes", "minutes", { type: "number", min: 1, max: 480, value: 15, required: true })),
      el(
        "div.row", {},
        bed.pause && button("Resume now", () => forStay("DELETE", "/pause")),
        bed.resting_face?.applies
          ? button("Withdraw the resting face", () => forStay("DELETE", "/resting-face"))
          : button("This is the resting face", sure("Is the patient free of pain now? This face will no longer count as pain.", "POST", "/resting-face")),
        button("The wrong face is scored", sure("Forget this face and its baseline, and look for the patient again?", "DELETE", "/same-patient")),
        button("Discharge", sure("End this stay and close its alarms?", "POST", "/discharge")),
      ),
      form(bed.stay.patient ? "Correct the reference" : "Name this patient", name, patientField(bed.stay.patient)),
      el("p.soft", {}, "History and alarms stay. For another patient, discharge first."),
      free.length > 0 && form("Move", move, moveTo),
    ),
    stayLimits(bed, forStay),
  ];
}

function stayLimits(bed, forStay) {
  const inForce = { ...bed, ...bed.stay_limits };
  const adjusted = Object.keys(bed.stay_limits).length > 0;
  const save = (given) => forStay("PUT", "/limits", Object.fromEntries(Object.entries(givenLimits(given)).filter(([name, value]) => value !== inForce[name])));
  return el(
    "details.panel", { open: adjusted },
    el("summary", {}, "Limits for this stay"),
    form("Adjust limits", save, ...limitFields(inForce)),
    adjusted && el("div.row", {}, button("Back to the bed's own limits", () => forStay("DELETE", "/limits"))),
  );
}

function settings(bed, change) {
  const save = async (given) => {
    const region = Object.fromEntries(Object.keys(EDGES).map((edge) => [edge, given[edge] / 100]));
    const moved = Object.keys(EDGES).some((edge) => Math.abs(region[edge] - (bed.region ?? EDGES)[edge]) > 0.005);
    await change("PUT", "", { ward: given.ward.trim() || null, policy: given.policy, ...givenLimits(given), ...(moved && { region }) });
    toast("Saved.");
  };
  return panel("Settings for every stay in this bed", form(
    "Save settings", save,
    field("Ward", "ward", { value: bed.ward ?? "" }),
    choice("Policy", "policy", { sustained: "One alarm an episode", every_frame: "Every frame (the paper's)" }, bed.policy),
    ...limitFields(bed),
    ...Object.keys(EDGES).map((edge) => numberField(`Region ${edge}, %`, edge, Math.round(100 * (bed.region ?? EDGES)[edge]))),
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
  const [bed, beds] = await Promise.all([get(url), get("beds")]);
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
    const [readings, alarms, assessments] = await Promise.all([
      everyItem(`${url}/readings?${from}&step=${step}`),
      everyItem(`${path`alarms?bed=${name}`}&${from}&limit=1000`),
      everyItem(`${url}/assessments?limit=1000`),
    ]);
    chart.draw(start, end, step, readings, alarms, assessments);
    if (shown === (shown = JSON.stringify(alarms))) return;
    listed.replaceChildren(table(["Time", "Alarm", "Answered by", "Nurses found"], alarms.map((alarm) => [
      el("a", { href: `#/alarm/${alarm.id}` }, moment(alarm.time)),
      joined(title(alarm), repeats(alarm), course(alarm)),
      alarm.acknowledged_by,
      findings(alarm),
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
  const layout = (each) => JSON.stringify([each.stay, each.pause, each.resting_face, each.stay_limits, each.question]);
  let last;
  whileShown(() => {
    const now = present(live.beds.find((each) => each.bed === name) ?? bed);
    setText(state, joined(seen(now), now.vas !== null && `VAS ${now.vas.toFixed(1)}`));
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
    ...(me.nurse ? [care(bed, beds.items, change, reload)].flat() : []),
    me.nurse && snapshot(url),
    me.role === "admin" && settings(bed, change),
    me.role === "admin" && (await stays(bed, reload)),
  ];
}
