// Makes this device a bedside camera. It goes on streaming while other pages are shown.

import { get, path, send } from "./api.js";
import { $, button, choice, el, field, form, panel, setText, sleep } from "./dom.js";
import { FIRST_SETTING, jpeg } from "./jpeg.js";
import { live } from "./live.js";
import { WORDS, joined } from "./words.js";

const RATE = 12;
const TIMEOUT_MS = 10_000;
const ADVICE = {
  no_face: "Point the camera at the face, or bring it closer.",
  dark: "Turn on a light.",
  unclear: "Keep only the patient in view, or set the bed's region.",
  covered: "The eyes and brows must show.",
};

const video = el("video", { muted: true, playsInline: true, autoplay: true });
const state = el("strong", { role: "status" }, "Not streaming");
const advice = el("p.soft");
let running = null;

function say(text, more = "") {
  setText(state, text);
  setText(advice, more);
}

// A hidden video element stops updating, so frames are taken from one that is never on the page.
async function open(run) {
  const deviceId = localStorage.cameraDevice;
  run.media = await navigator.mediaDevices.getUserMedia({ video: { width: { ideal: 1920 }, ...(deviceId && { deviceId }) } });
  if (run !== running) return run.media.getTracks().forEach((track) => track.stop());
  run.source = el("video", { muted: true, playsInline: true, srcObject: run.media });
  video.srcObject = run.media;
  await run.source.play();
}

/** How many frames may be unanswered. A long link needs more to be kept full. */
function windowFor(roundTripMs) {
  if (roundTripMs === Infinity) return 2;
  return Math.min(2 + Math.round((7 * roundTripMs) / 1000), 10);
}

/** Streams until the socket closes. Few frames are unanswered, so a slow link builds no lag. */
async function stream(run) {
  const url = new URL(path`v1/beds/${run.bed}/stream`, location.href.replace(/^http/, "ws"));
  const token = encodeURIComponent(localStorage.token ?? "").replace(/[()]/g, (c) => `%${c.charCodeAt(0).toString(16)}`);
  const socket = new WebSocket(url, ["painwatch", `bearer.${token}`]);
  const sentAt = new Map();
  let roundTripMs = Infinity;
  let setting = FIRST_SETTING;
  let nextSetting = null;
  let heardAt = Date.now();
  let why = null;
  socket.onclose = ({ reason }) => (why = reason || "no connection to the server");
  socket.onmessage = ({ data }) => {
    const answer = JSON.parse(data);
    heardAt = Date.now();
    if (sentAt.has(answer.frame)) roundTripMs = Math.min(roundTripMs, performance.now() - sentAt.get(answer.frame));
    sentAt.delete(answer.frame);
    setting = answer.send ?? setting;
    nextSetting = answer.send_once ?? nextSetting;
    if (run !== running || answer.type === "skipped") return;
    say(joined(answer.message ?? WORDS[answer.level ?? answer.status], answer.vas != null && `VAS ${answer.vas.toFixed(1)}`), ADVICE[answer.status]);
  };
  // A frame that the link has no room for keeps its number, which tells the server so.
  for (let frame = 0; run === running && !why && run.media.active; frame++) {
    const pause = sleep(1000 / RATE);
    if (Date.now() - heardAt > TIMEOUT_MS) why = "the server does not answer";
    if (socket.readyState === WebSocket.OPEN && sentAt.size < windowFor(roundTripMs)) {
      const header = { frame, time: new Date(), size: [run.source.videoWidth, run.source.videoHeight] };
      const making = jpeg(run.source, nextSetting ?? setting);
      nextSetting = null;
      const picture = await making;
      if (picture && socket.readyState === WebSocket.OPEN) {
        socket.send(JSON.stringify(header));
        socket.send(picture);
        sentAt.set(frame, performance.now());
      }
    }
    await pause;
  }
  socket.close();
  return why ?? "the camera stopped";
}

async function start(bed) {
  stop();
  const run = (running = { bed });
  for (; run === running; await sleep(1000)) {
    try {
      if (!run.media?.active) await open(run);
      const why = await stream(run);
      if (run === running) say("NOT STREAMING", `Trying again: ${why}.`);
    } catch (failure) {
      say("NOT STREAMING", failure.name === "NotAllowedError" ? "Allow this page to use the camera." : `The camera does not start: ${failure.message}`);
    }
  }
}

function stop() {
  running?.media?.getTracks().forEach((track) => track.stop());
  running = video.srcObject = null;
  say("Not streaming");
}

export async function cameraPage({ me, whileShown }) {
  if (!navigator.mediaDevices) return [panel("Camera", el("p", {}, "Browsers give a page the camera only over HTTPS or on localhost."))];
  const cameras = (await navigator.mediaDevices.enumerateDevices()).filter((each) => each.kind === "videoinput" && each.deviceId);
  const devices = Object.fromEntries([["", "Default"], ...cameras.map((each) => [each.deviceId, each.label || "Camera"])]);
  const begin = async ({ bed = me.bed, device }) => {
    localStorage.cameraDevice = device;
    if (me.role === "admin") await get(path`beds/${bed}`).catch(() => send("PUT", path`beds/${bed}`, { ward: me.wards?.[0] ?? null }));
    start(bed);
  };
  const region = el("div", { hidden: true });
  whileShown(() => {
    const edges = live.beds.find((each) => each.bed === running?.bed)?.region;
    region.hidden = !edges;
    if (edges) region.style.inset = [edges.top, 1 - edges.right, 1 - edges.bottom, edges.left].map((part) => `${100 * part}%`).join(" ");
    if (video.srcObject && video.paused && $("video")) video.play();
  });
  // A bedside tablet that restarts must not wait for someone to tap it.
  if (me.role === "camera" && !running) start(me.bed);
  return [panel(
    joined("Camera", me.bed),
    el("p.soft", {}, "Aim at the face from up to two metres. Keep this page in front: browsers slow down a hidden one."),
    el("div.preview", {}, video, region), state, advice,
    el(
      "div.row", {},
      form("Start", begin, !me.bed && field("Bed", "bed", { required: true, value: running?.bed ?? "my-face", pattern: "[^\\/]+" }), choice("Device", "device", devices, localStorage.cameraDevice)),
      button("Stop", stop),
    ),
  )];
}
