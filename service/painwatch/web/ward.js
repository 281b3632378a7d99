// The ward at a glance. Users' text only ever goes into the page through textContent.

const WORDS = {
  none: "No pain seen", low: "Low pain", moderate: "Moderate pain", severe: "Severe pain",
  no_face: "No face in view", covered: "Face covered", unclear: "Unclear who the patient is",
  dark: "Too dark to see", frozen: "Picture frozen", no_camera: "No camera",
  not_scored: "Frames not scored", camera_lost: "Camera lost",
  frames_not_scored: "Frames not scored", face_out_of_sight: "Face out of sight",
};
const URGENCY = ["severe", "moderate", "low", "technical", "unseen", "none"];
const $ = (selector) => document.querySelector(selector);

async function api(path, method = "GET") {
  const headers = { Authorization: `Bearer ${sessionStorage.token}` };
  const response = await fetch(`v1/${path}`, { method, headers, signal: AbortSignal.timeout(4000) });
  if (!response.ok) throw response;
  return response;
}

async function everyItem(path) {
  const items = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await (await api(path + (cursor && `&cursor=${cursor}`))).json();
    items.push(...page.items);
    cursor = page.next;
  }
  return items;
}

// Cards are kept and changed in place, so that a tap or the keyboard's focus is never lost.
function show(list, cards) {
  const old = new Map([...list.children].map((item) => [item.dataset.key, item]));
  cards.sort((a, b) => URGENCY.indexOf(a.look) - URGENCY.indexOf(b.look));
  cards.forEach((card, place) => {
    const item = old.get(card.key) ?? $("#card").content.firstElementChild.cloneNode(true);
    if (!old.delete(card.key)) card.created?.(item);
    Object.assign(item.dataset, { key: card.key, look: card.look });
    for (const tag of ["h3", "strong", "p", "button"]) {
      const part = item.querySelector(tag);
      part.hidden = !card[tag];
      if (part.textContent !== (card[tag] ?? "")) part.textContent = card[tag] ?? "";
    }
    if (list.children[place] !== item) list.insertBefore(item, list.children[place] ?? null);
  });
  old.forEach((item) => item.remove());
}

const vas = (value) => (value === null ? "" : `VAS ${value.toFixed(1)}`);
const joined = (...parts) => parts.filter(Boolean).join(" · ");

const bedCard = (bed) => ({
  key: bed.bed,
  look: bed.level ?? "unseen",
  h3: joined(bed.bed, bed.ward),
  strong: WORDS[bed.level ?? bed.status],
  p: joined(vas(bed.vas), bed.resting_face && `resting face set by ${bed.resting_face.declared_by}`),
});

const alarmCard = (alarm) => ({
  key: String(alarm.id),
  look: alarm.level ?? "technical",
  h3: joined(alarm.bed, alarm.ward),
  strong: WORDS[alarm.level ?? alarm.cause],
  p: joined(
    new Date(alarm.time).toLocaleTimeString(),
    vas(alarm.vas),
    alarm.acknowledged_by && `acknowledged by ${alarm.acknowledged_by}`,
  ),
  button: alarm.acknowledged_at ? undefined : "Acknowledge",
  async created(item) {
    item.querySelector("button").onclick = () =>
      api(`alarms/${alarm.id}/acknowledge`, "POST").then(refresh, (failure) =>
        alert(failure.status === 403 ? "Only a nurse can acknowledge." : "Not acknowledged: try again."),
      );
    const frame = alarm.level && (await api(`alarms/${alarm.id}/frame`).catch(() => null));
    if (!frame) return;
    const src = URL.createObjectURL(await frame.blob());
    Object.assign(item.querySelector("img"), { src, hidden: false, onload: () => URL.revokeObjectURL(src) });
  },
});

function showBundle(bundle) {
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  const notes = [`Bundle ${bundle.bundle}`, ...bundle.trained_on, ...bundle.limits];
  $("#notes").replaceChildren(...notes.map((note) => element("li", note)));
  $("#results").replaceChildren();
  for (const { data, measure, value, count } of bundle.results) {
    $("#results").insertRow().append(...[data, measure, value, count].map((text) => element("td", text)));
  }
}

function logIn(token) {
  sessionStorage.token = token.trim();
  history.replaceState(null, "", location.pathname);
  return refresh();
}

// Without the server, nothing stale stays on the screen to pass for "no pain".
function setState({ trouble = "", live = false }) {
  Object.assign($("#trouble"), { textContent: trouble, hidden: !trouble });
  $("#login").hidden = Boolean(sessionStorage.token);
  $("main").hidden = !live;
}

async function refresh() {
  if (!sessionStorage.token) return void ($("#login").hidden = false);
  try {
    if ($("main").hidden) showBundle(await (await api("bundle")).json());
    const [beds, alarms] = await Promise.all([
      everyItem("beds"),
      everyItem("alarms?state=raised&state=acknowledged&limit=1000"),
    ]);
    show($("#beds"), beds.map(bedCard));
    show($("#alarms"), alarms.map(alarmCard));
    setState({ live: true });
  } catch (failure) {
    const refused = [401, 403].includes(failure.status);
    if (refused) delete sessionStorage.token;
    setState({ trouble: refused ? "That token is not accepted." : "No contact with the server: no bed is being shown." });
  }
}

$("#login").onsubmit = (event) => {
  event.preventDefault();
  logIn(event.target.token.value);
};
const linked = new URLSearchParams(location.hash.slice(1)).get("token");
if (linked) await logIn(linked);
for (;;) {
  await refresh();
  await new Promise((resolve) => setTimeout(resolve, 1000));
}
