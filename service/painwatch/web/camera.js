// Makes this device a bedside camera. It goes on streaming while other pages are shown.

import { get, path, send } from "./api.js";
import { $, button, choice, el, field, form, panel, setText, sleep } from "./dom.js";
import { live } from "./live.js";
import { WORDS, joined } from "./words.js";

const [RATE, LONGEST_SIDE, UNANSWERED, PATIENCE] = [12, 960, 2, 10_000];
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
  run.media = await navigator.mediaDevices.getUserMedia({ video: { width: { ideal: 1280 }, ...(deviceId && { deviceId }) } });
  if (run !== running) return run.media.getTracks().forEach((track) => track.stop());
  run.source = el("video", { muted: true, playsInline: true, srcObject: run.media });
  video.srcObject = run.media;
  await run.source.play();
}

async function jpeg(source, canvas) {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(source.videoWidth, source.videoHeight));
  Object.assign(canvas, { width: source.videoWidth * scale, height: source.videoHeight * scale });
  canvas.getContext("2d").drawImage(source, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.85));
}

/** Streams until the socket closes. Few frames are unanswered, so a slow link builds no lag. */
async function stream(run) {
  const url = new URL(path`v1/beds/${run.bed}/stream`, location.href.replace(/^http/, "ws"));
  const token = encodeURIComponent(localStorage.token ?? "").replace(/[()]/g, (c) => `%${c.charCodeAt(0).toString(16)}`);
  const socket = new WebSocket(url, ["painwatch", `bearer.${token}`]);
  const canvas = el("canvas");
  let [unanswered, heardAt, why] = [0, Date.now(), null];
  socket.onclose = ({ reason }) => (why = reason || "no connection to the server");
  socket.onmessage = ({ data }) => {
    const answer = JSON.parse(data);
    [unanswered, heardAt] = [unanswered - 1, Date.now()];
    if (run !== running || answer.type === "skipped") return;
    say(joined(answer.message ?? WORDS[answer.level ?? answer.status], answer.vas != null && `VAS ${answer.vas.toFixed(1)}`), ADVICE[answer.status]);
  };
  while (run === running && !why && run.media.active) {
    const pause = sleep(1000 / RATE);
    if (Date.now() - heardAt > PATIENCE) why = "the server does not answer";
    if (socket.readyState === WebSocket.OPEN && unanswered < UNANSWERED) {
      const [time, picture] = [new Date(), await jpeg(run.source, canvas)];
      if (picture && socket.readyState === WebSocket.OPEN) {
        socket.send(JSON.stringify({ time }));
        socket.send(picture);
        unanswered++;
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
