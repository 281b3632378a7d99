// The open alarms, above every page, and one alarm's own page.

import { everyItem, get, path, request } from "./api.js";
import { $, button, choice, el, field, form, panel, setText, sync, table, toast } from "./dom.js";
import { live, take } from "./live.js";
import { isSilenced } from "./sound.js";
import { WORDS, clock, course, ending, findings, isMedium, joined, moment, repeats, signs, title } from "./words.js";

const post = async (alarm, action, body = {}) => take(await get(`alarms/${alarm.uid}/${action}`, { method: "POST", body }));
export const urgency = (alarm) => (alarm.state === "raised" ? 10 : 0) + 4 * isMedium(alarm) + ["low", "moderate", "severe"].indexOf(alarm.level) + 1;

async function showPicture(image, alarm) {
  image.dataset.asked = "yes";
  try {
    const src = URL.createObjectURL(await (await request(`alarms/${alarm.id}/frame`)).blob());
    Object.assign(image, { src, hidden: false, onload: () => URL.revokeObjectURL(src) });
  } catch (failure) {
    if (failure.status !== 404) setTimeout(() => delete image.dataset.asked, 5000);
  }
}

function card({ uid }) {
  const acknowledge = async () => {
    const alarm = live.alarms.get(uid);
    await post(alarm, "acknowledge");
    toast(`Acknowledged: ${alarm.bed}. `, alarm.id ? el("a", { href: `#/alarm/${alarm.id}` }, "Add what you found") : "It is stored when the database is back.");
  };
  const actions = [
    button("Acknowledge", acknowledge, "button.main"),
    button("Silence 2 min", () => post(live.alarms.get(uid), "silence")),
    el("a", {}, "Details"),
  ];
  const image = el("img", { alt: "The face that raised the alarm", hidden: true });
  return el("li", {}, image, el("div", {}, el("h3"), el("strong"), el("p"), el("small"), el("div.row", {}, actions)));
}

function update(node, alarm, nurse) {
  const raised = alarm.state === "raised";
  Object.assign(node.dataset, { state: alarm.state, look: isMedium(alarm) ? "medium" : "low" });
  setText($("h3", node), joined(alarm.bed, alarm.ward));
  setText($("strong", node), `${raised ? (isMedium(alarm) ? "!! " : "! ") : "✓ "}${title(alarm)}`);
  setText($("p", node), joined(
    clock(alarm.time),
    alarm.vas !== null && `VAS ${alarm.vas.toFixed(1)}`,
    alarm.detail,
    raised && alarm.escalation > 0 && `escalated, step ${alarm.escalation}`,
    repeats(alarm),
    course(alarm),
    raised && isSilenced(alarm) && `silenced until ${clock(alarm.silenced_until)}`,
    alarm.acknowledged_by && `acknowledged by ${alarm.acknowledged_by}`,
    !alarm.stored && "not yet stored",
  ));
  setText($("small", node), signs(alarm).slice(0, 3).join(", "));
  node.querySelectorAll("button").forEach((each) => (each.hidden = !nurse || !raised));
  Object.assign($("a", node), { href: `#/alarm/${alarm.id}`, hidden: !alarm.id });
  if (nurse && alarm.id && alarm.kind === "pain" && !$("img", node).dataset.asked) showPicture($("img", node), alarm);
}

export function showAlarms(me) {
  const alarms = [...live.alarms.values()].sort((a, b) => urgency(b) - urgency(a) || a.time.localeCompare(b.time));
  const waiting = alarms.filter((alarm) => alarm.state === "raised").length;
  $("#alarming").hidden = !alarms.length;
  document.title = `${live.lostAt ? "NO CONTACT · " : waiting ? `(${waiting}) ` : ""}Painwatch`;
  sync($("#alarms"), alarms, (alarm) => alarm.uid, card, (node, alarm) => update(node, alarm, me.nurse));
}

export async function alarmPage({ me, name: id, reload }) {
  const [alarm, deliveries, entries, episodes] = await Promise.all([
    get(path`alarms/${id}`),
    get(path`alarms/${id}/deliveries`),
    get(path`alarms/${id}/assessments`),
    everyItem(path`alarms/${id}/episodes?limit=1000`),
  ]);
  const image = el("img.picture", { alt: "The face that raised the alarm", hidden: true });
  if (me.nurse && alarm.kind === "pain") showPicture(image, alarm);
  const facts = Object.entries({
    Bed: el("a", { href: path`#/bed/${alarm.bed}` }, joined(alarm.bed, alarm.ward)),
    Patient: alarm.patient,
    Raised: moment(alarm.time),
    State: joined(alarm.state, alarm.escalation > 0 && `escalated to step ${alarm.escalation}`, alarm.detail, course(alarm)),
    "Highest VAS": alarm.vas?.toFixed(1),
    "The face showed": signs(alarm).join(", "),
    Ended: moment(alarm.ended_at),
    Acknowledged: joined(moment(alarm.acknowledged_at), alarm.acknowledged_by),
    "Nurses found": findings(alarm),
  }).filter(([, value]) => value);
  // The form holds only this nurse's own findings, and sends only what she has changed.
  const own = (name) => (alarm.findings_by?.[name] === me.name ? alarm[name] : null);
  const save = async ({ verdict, score, note }) => {
    const given = { verdict: verdict || null, nurse_score: score ? Number(score) : null, note: note || null };
    await post(alarm, "acknowledge", Object.fromEntries(Object.entries(given).filter(([name, value]) => value !== own(name))));
    await reload();
  };
  return [
    panel(title(alarm), image, el("table", {}, facts.map(([name, value]) => el("tr", {}, el("th", {}, name), el("td", {}, value))))),
    me.nurse && panel("What you found", form(
      alarm.acknowledged_at ? "Save" : "Acknowledge and save",
      save,
      choice("The alarm was", "verdict", { "": "Not sure", true_alarm: "True", false_alarm: "False" }, own("verdict")),
      field("Your score, 0 to 10", "score", { type: "number", min: 0, max: 10, value: own("nurse_score") ?? "" }),
      field("Note", "note", { maxLength: 2000, size: 40, value: own("note") ?? "" }),
    )),
    entries.items.length > 0 && panel("Every entry", table(
      ["Time", "By", "Found"],
      entries.items.map((each) => [
        moment(each.time),
        each.by,
        joined(WORDS[each.verdict], each.scale && `${each.scale} ${each.score}`, each.note, each.clears.length > 0 && `took back: ${each.clears.join(", ").replace("nurse_", "")}`),
      ]),
    )),
    episodes.length > 1 && panel("Episodes", table(
      ["Began", "Highest level", "Ended"],
      episodes.map((each) => [moment(each.time), WORDS[each.level], joined(moment(each.ended_at), ending(each))]),
    )),
    panel("Where it was delivered", table(
      ["To", "Event", "Delivered", "Attempts"],
      deliveries.items.map((each) => [
        each.name ?? each.channel,
        each.event.replace("alarm.", ""),
        moment(each.delivered_at) || joined("Not yet", each.error),
        each.attempts,
      ]),
    )),
  ];
}
