// Asks the browser to keep the screen on and the page running, and knows whether it does.

import { signal } from "@preact/signals";

const ASK_AGAIN_MS = 10_000;

export const mayScreenSleep = signal(false);
let isHeld = false;

async function ask(): Promise<void> {
  if (isHeld || document.hidden) return;
  try {
    const lock = await navigator.wakeLock.request();
    isHeld = true;
    mayScreenSleep.value = false;
    lock.addEventListener("release", () => {
      isHeld = false;
      void ask();
    });
  } catch {
    mayScreenSleep.value = true;
  }
}

export function stayAwake(): void {
  document.addEventListener("visibilitychange", ask);
  setInterval(ask, ASK_AGAIN_MS);
  void ask();
  // Chromium is slower to freeze a hidden tab that holds a lock.
  void navigator.locks?.request("painwatch", { mode: "shared" }, () => new Promise(() => {}));
}
