// Logs in, and shows the page that the address names.

import { alarmPage, showAlarms } from "./alarms.js";
import { get } from "./api.js";
import { bedPage } from "./bed.js";
import { cameraPage } from "./camera.js";
import { $, button, el, field, form, panel, setText, sleep, table } from "./dom.js";
import { connect, live } from "./live.js";
import { setupPage } from "./setup.js";
import { startSound, stayAwake, testSound } from "./sound.js";
import { wardPage } from "./ward.js";
import { clock } from "./words.js";

async function aboutPage() {
  const bundle = await get("bundle");
  const list = (lines) => el("ul", {}, lines.map((line) => el("li", {}, line)));
  return [
    panel("Limits", list(bundle.limits)),
    panel(`Bundle ${bundle.bundle} was trained on`, list(bundle.trained_on)),
    panel("Measured", table(["Data", "Measure", "Value", "Count"], bundle.results.map((r) => [r.data, r.measure, r.value, r.count]))),
  ];
}

const PAGES = { "": wardPage, bed: bedPage, alarm: alarmPage, setup: setupPage, camera: cameraPage, about: aboutPage };
const MENU = { admin: { "": "Ward", camera: "Camera", setup: "Set-up" }, camera: {} };
let shown = new AbortController();

function banner(text) {
  setText($("#offline"), text);
  $("#offline").hidden = !text;
}

async function show(me) {
  shown.abort();
  const { signal } = (shown = new AbortController());
  const [, kind = "", name = ""] = me.role === "camera" ? ["", "camera"] : location.hash.split("/");
  const links = Object.entries(MENU[me.role] ?? { "": "Ward" });
  $("nav").replaceChildren(...links.map(([to, text]) => el("a", { href: `#/${to}`, ariaCurrent: to === kind ? "page" : null }, text)));
  const listeners = [];
  let content;
  try {
    const page = PAGES[kind] ?? wardPage;
    content = await page({ me, name: decodeURIComponent(name), reload: () => show(me), whileShown: (each) => listeners.push(each) });
  } catch (failure) {
    content = [panel("This page cannot be shown", el("p", {}, failure.message), button("Try again", () => show(me)))];
  }
  if (signal.aborted) return;
  $("main").replaceChildren(...content.filter(Boolean));
  for (const listener of listeners) {
    live.addEventListener("change", listener, { signal });
    listener();
  }
}

function logOut() {
  delete localStorage.token;
  location.reload();
}

async function logIn() {
  for (;;) {
    try {
      return await get("me");
    } catch (failure) {
      const malformed = /[^\x20-\x7e]/.test(localStorage.token ?? "");
      if (failure.status !== 401 && !malformed) {
        banner("NO CONTACT with the server. No bed is being shown.");
        await sleep(1000);
        continue;
      }
      banner(localStorage.token ? "That token is not accepted." : "");
    }
    localStorage.token = await new Promise((resolve) => {
      const asked = field("Token", "token", { type: "password", autocomplete: "current-password", required: true, size: 40 });
      $("main").replaceChildren(panel("Log in", form("Log in", ({ token }) => resolve(token.trim()), asked)));
      $("input").focus();
    });
  }
}

function takeLinkedToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return false;
  localStorage.token = token;
  history.replaceState(null, "", location.pathname);
  return true;
}

takeLinkedToken();
let me;
addEventListener("hashchange", () => (takeLinkedToken() ? location.reload() : me && show(me).then(() => $("main").focus({ preventScroll: true }))));
// All tabs share one login, so none may go on under the last person's name.
addEventListener("storage", ({ key }) => key === "token" && location.reload());
me = await logIn();
me.nurse = ["nurse", "admin"].includes(me.role);
banner("");
stayAwake();
$("#tools").append(el("span.soft", {}, me.name), ...[me.role !== "camera" && button("Test sound", testSound), localStorage.token && button("Log out", logOut)].filter(Boolean));
if (me.role !== "camera") {
  live.addEventListener("change", () => {
    const why = live.refused ? "This login has ended: log in again." : `NO CONTACT with the server since ${clock(live.lostAt)}.`;
    banner(live.lostAt ? `${why} No bed is being shown.` : "");
    $("#unready").hidden = !live.databaseDown || Boolean(live.lostAt);
    showAlarms(me);
  });
  startSound();
  connect(me.wards);
}
show(me);
