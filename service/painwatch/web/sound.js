// Alarm tones: three pulses for medium priority, two for low, and a falling pair for a lost server.

import { serverNow } from "./api.js";
import { $, setText } from "./dom.js";
import { live } from "./live.js";
import { isMedium } from "./words.js";

const TONES = {
  medium: { notes: [523, 659, 784], every: 7000 },
  lost: { notes: [440, 294], every: 10_000 },
  low: { notes: [523, 415], every: 20_000 },
};

let audio;
let playedAt = 0;
let sounded = new Set();

function play({ notes }) {
  notes.forEach((frequency, index) => {
    const start = audio.currentTime + 0.05 + index * 0.33;
    const tone = new OscillatorNode(audio, { frequency, type: "square" });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0, start).linearRampToValueAtTime(0.25, start + 0.03);
    volume.gain.setValueAtTime(0.25, start + 0.17).linearRampToValueAtTime(0, start + 0.2);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.22);
  });
}

export const isSilenced = (alarm) => Date.parse(alarm.silenced_until) > serverNow();

function check() {
  $("#muted").hidden = audio.state === "running";
  if (audio.state !== "running") return;
  const calling = [...live.alarms.values()].filter((alarm) => alarm.state === "raised" && !isSilenced(alarm));
  const lost = live.lostAt && Date.now() - live.lostAt > 10_000;
  const tone = TONES[calling.some(isMedium) ? "medium" : lost ? "lost" : calling.length ? "low" : ""];
  const now = new Set(calling.map((alarm) => `${alarm.uid} ${alarm.level} ${alarm.escalation}`));
  const news = [...now].some((key) => !sounded.has(key));
  if (tone && Date.now() - playedAt < (news ? 1200 : tone.every)) return;
  sounded = now;
  if (!tone) return;
  playedAt = Date.now();
  play(tone);
}

export async function testSound() {
  await audio.resume();
  play(TONES.medium);
}

export function startSound() {
  audio = new AudioContext();
  audio.onstatechange = check;
  live.addEventListener("change", check);
  $("#muted").onclick = testSound;
  // Not on pointerdown: the banner's going would move what the finger is about to release on.
  for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => audio.resume());
}

export function stayAwake() {
  const ask = async () => {
    if (document.hidden) return;
    const lock = await navigator.wakeLock?.request().catch(() => null);
    setText($("#awake"), lock ? "" : " · This browser may let the screen sleep: turn that off in the device's settings.");
  };
  document.addEventListener("visibilitychange", ask);
  ask();
}
