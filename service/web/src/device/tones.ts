// Decides which tone is due. Each repeats one pitch, as a general alarm does.

import { isMedium, isWaiting, silentFor } from "../live/priority";
import { type Live, serverNow } from "../live/store";

export interface Tone {
  hertz: number;
  pulses: number;
  pulseSeconds: number;
  repeatMs: number;
}

export const TONES = {
  medium: { hertz: 523, pulses: 3, pulseSeconds: 0.2, repeatMs: 7000 },
  low: { hertz: 523, pulses: 2, pulseSeconds: 0.2, repeatMs: 20_000 },
  blind: { hertz: 311, pulses: 2, pulseSeconds: 0.55, repeatMs: 10_000 },
} satisfies Record<string, Tone>;

const BLIND_AFTER_MS = 10_000;
const LEAST_GAP_MS = 1500;

export interface Need {
  tone: Tone | null;
  /** What it is for. A new reason sounds at once. */
  reasons: string[];
}

export interface Played {
  at: number;
  reasons: string[];
}

/** Returns what the station must sound for. */
export function needOf(live: Live): Need {
  const now = serverNow(live);
  const calling = live.alarms.filter((alarm) => isWaiting(alarm) && silentFor(alarm, now) === 0);
  const reasons = calling.map(({ uid, level, escalation }) => `${uid} ${level} ${escalation}`);
  if (calling.some(isMedium)) return { tone: TONES.medium, reasons };
  if (live.deviceNow - live.heardAt > BLIND_AFTER_MS)
    return { tone: TONES.blind, reasons: ["blind"] };
  return { tone: calling.length > 0 ? TONES.low : null, reasons };
}

export function isDue(need: Need, last: Played, at: number): boolean {
  if (!need.tone) return false;
  const isNews = need.reasons.some((reason) => !last.reasons.includes(reason));
  return Math.abs(at - last.at) >= (isNews ? LEAST_GAP_MS : need.tone.repeatMs);
}
