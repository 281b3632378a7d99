// Sends a video's pictures over one connection. Few are unanswered, so a slow link builds no lag.

import { socketUrl } from "../api/client";
import type { Bed } from "../api/types";
import { every } from "../device/beat";
import { FIRST_SETTING, jpeg, type Setting } from "./jpeg";

const FRAMES_A_SECOND = 12;
const TIMEOUT_MS = 10_000;

export interface Reading extends Pick<Bed, "status" | "level" | "vas"> {
  /** Whether a blind ward keeps the estimate back. */
  hidden?: boolean;
}

type Answer = { frame: number; send?: Setting; send_once?: Setting } & (
  | ({ type: "reading" } & Reading)
  | { type: "skipped" | "error" }
);

export interface Ending {
  code: number;
  reason: string;
}

/** How many frames may be unanswered. A long link needs more to be kept full. */
function windowFor(roundTripMs: number): number {
  if (roundTripMs === Infinity) return 2;
  return Math.min(2 + Math.round((7 * roundTripMs) / 1000), 10);
}

/** Streams until the connection ends or `isWanted` turns false, and says how it ended. */
export function stream(
  path: string,
  video: HTMLVideoElement,
  isWanted: () => boolean,
  onReading: (reading: Reading) => void,
): Promise<Ending> {
  const socket = new WebSocket(socketUrl(path), ["painwatch"]);
  const sentAt = new Map<number, number>();
  let roundTripMs = Infinity;
  let setting = FIRST_SETTING;
  let nextSetting: Setting | null = null;
  let heardAt = performance.now();
  let frame = 0;
  let isEncoding = false;

  socket.onmessage = ({ data }) => {
    const answer: Answer = JSON.parse(data);
    heardAt = performance.now();
    roundTripMs = Math.min(roundTripMs, heardAt - (sentAt.get(answer.frame) ?? -Infinity));
    sentAt.delete(answer.frame);
    setting = answer.send ?? setting;
    nextSetting = answer.send_once ?? nextSetting;
    if (answer.type === "reading" && isWanted()) onReading(answer);
  };

  async function sendFrame(): Promise<void> {
    if (isEncoding || socket.readyState !== WebSocket.OPEN) return;
    // A frame that the link has no room for keeps its number, which tells the server so.
    const header = {
      frame: frame++,
      time: new Date(),
      size: [video.videoWidth, video.videoHeight],
    };
    if (sentAt.size >= windowFor(roundTripMs)) return;
    isEncoding = true;
    const making = jpeg(video, nextSetting ?? setting);
    nextSetting = null;
    const picture = await making;
    isEncoding = false;
    if (!picture || socket.readyState !== WebSocket.OPEN) return;
    socket.send(JSON.stringify(header));
    socket.send(picture);
    sentAt.set(header.frame, performance.now());
  }

  return new Promise((resolve) => {
    function end(ending: Ending): void {
      stopBeats();
      socket.onmessage = null;
      socket.close();
      resolve(ending);
    }
    const stopBeats = every(1000 / FRAMES_A_SECOND, () => {
      if (isWanted() && performance.now() - heardAt < TIMEOUT_MS) void sendFrame();
      else end({ code: 0, reason: "" });
    });
    socket.onclose = end;
  });
}
