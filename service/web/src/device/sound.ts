// Plays the tones, and knows whether the browser lets it.

import { signal } from "@preact/signals";
import { isDue, type Need, type Played, TONES, type Tone } from "./tones";

const VOLUME = 0.35;
const EDGE_SECONDS = 0.03;
const GAP_SECONDS = 0.16;
// With several harmonics, a listener can tell where a sound comes from.
const HARMONICS = [0, 1, 0.6, 0.5, 0.35, 0.25];

const audio = new AudioContext();
const wave = new PeriodicWave(audio, { imag: HARMONICS });
let played: Played = { at: 0, reasons: [] };

export const canSound = signal(audio.state === "running");
audio.onstatechange = () => {
  canSound.value = audio.state === "running";
};
for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => audio.resume());

function play({ hertz, pulses, pulseSeconds }: Tone): void {
  for (let pulse = 0; pulse < pulses; pulse++) {
    const start = audio.currentTime + 0.05 + pulse * (pulseSeconds + GAP_SECONDS);
    const end = start + pulseSeconds;
    const oscillator = new OscillatorNode(audio, { frequency: hertz, periodicWave: wave });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0, start).linearRampToValueAtTime(VOLUME, start + EDGE_SECONDS);
    volume.gain.setValueAtTime(VOLUME, end - EDGE_SECONDS).linearRampToValueAtTime(0, end);
    oscillator.connect(volume).connect(audio.destination);
    oscillator.start(start);
    oscillator.stop(end);
  }
}

/** Plays the tone that is needed, if its time has come. */
export function sound(need: Need): void {
  if (!need.tone) played = { ...played, reasons: [] };
  if (need.tone && canSound.peek() && isDue(need, played, Date.now())) {
    played = { at: Date.now(), reasons: need.reasons };
    play(need.tone);
  }
}

export async function testSound(): Promise<void> {
  await audio.resume();
  play(TONES.medium);
}
