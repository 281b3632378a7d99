// Makes this device a camera. It films while other pages are shown, and again after a reload.

import { signal } from "@preact/signals";
import { onEachBeat } from "../device/beat";
import { checkLogin } from "../session/session";
import { type Ending, type Reading, stream } from "./stream";

const FRESH_MS = 2000;
const RETRY_MS = 1000;
const POLICY_VIOLATION = 1008;
const LOGIN_REFUSED = 4401;
const NO_SERVER = "No contact with the server.";
const REFUSALS: Record<number, string> = {
  4403: "This login may not film that bed.",
  4404: "That bed is not there. Ask an admin to add it.",
  4409: "Another camera is filming this bed.",
  4503: "The watch cannot begin while the database is down.",
};
const CAMERA_FAULTS: Record<string, string> = {
  NotAllowedError: "Allow this page to use the camera, in the browser's settings.",
  NotFoundError: "This device has no camera.",
  NotReadableError: "Another program is using the camera.",
};

export interface Filming {
  /** Null in a trial, which is of no bed. */
  bed: string | null;
  media: MediaStream | null;
  /** Only while it is fresh. */
  reading: Reading | null;
  /** Why there is no reading. It stays until there is one. */
  trouble: string | null;
}

export const filming = signal<Filming | null>(null);
let run = 0;
let readAt = 0;

function update(change: Partial<Filming>): void {
  const present = filming.peek();
  if (present) filming.value = { ...present, ...change };
}

function release(media: MediaStream | null | undefined): void {
  for (const track of media?.getTracks() ?? []) track.stop();
}

onEachBeat(() => {
  if (filming.peek()?.reading && performance.now() - readAt > FRESH_MS) {
    update({ reading: null, trouble: NO_SERVER });
  }
});

async function noteEnding({ code, reason }: Ending): Promise<void> {
  const wasReplaced = reason.includes("another camera") ? REFUSALS[4409] : undefined;
  update({ reading: null, trouble: REFUSALS[code] ?? wasReplaced ?? NO_SERVER });
  if (code === LOGIN_REFUSED || code === POLICY_VIOLATION) await checkLogin();
}

async function film(bed: string | null, isWanted: () => boolean): Promise<void> {
  const path = bed === null ? "/v1/trial" : `/v1/beds/${encodeURIComponent(bed)}/stream`;
  const deviceId = localStorage.getItem("camera") || undefined;
  const media = await navigator.mediaDevices.getUserMedia({
    video: { width: { ideal: 1920 }, deviceId },
  });
  try {
    if (!isWanted()) return;
    update({ media });
    // A hidden video stops updating, so frames are taken from one that is never on the page.
    const video = Object.assign(document.createElement("video"), {
      muted: true,
      playsInline: true,
    });
    video.srcObject = media;
    await video.play();
    const isRunning = () => isWanted() && media.active;
    while (isRunning()) {
      const ending = await stream(path, video, isRunning, (reading) => {
        readAt = performance.now();
        update({ reading, trouble: null });
      });
      if (isRunning()) await noteEnding(ending);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  } finally {
    release(media);
  }
}

/** Films a bed, or with null a trial, until it is stopped. It starts again whatever fails. */
export async function startFilming(bed: string | null): Promise<void> {
  stopFilming();
  const own = run;
  const isWanted = () => run === own;
  sessionStorage.setItem("filming", JSON.stringify({ bed }));
  filming.value = { bed, media: null, reading: null, trouble: null };
  while (isWanted()) {
    let trouble = "The camera has stopped.";
    try {
      await film(bed, isWanted);
    } catch (failure) {
      trouble = CAMERA_FAULTS[(failure as Error).name] ?? "The camera does not start.";
    }
    if (isWanted()) update({ media: null, reading: null, trouble });
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

export function stopFilming(): void {
  run++;
  sessionStorage.removeItem("filming");
  release(filming.peek()?.media);
  filming.value = null;
}

/** Starts a camera's own bed, since nobody is there to tap it, or else what this tab was filming. */
export function resumeFilming(ownBed: string | null): void {
  const before: { bed: string | null } | null = JSON.parse(
    sessionStorage.getItem("filming") ?? "null",
  );
  if (navigator.mediaDevices && (ownBed || before))
    void startFilming(ownBed ?? before?.bed ?? null);
}
