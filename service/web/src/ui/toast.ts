// One short message about what has just been done, or could not be.

import { signal } from "@preact/signals";

const SHOWN_MS = 8000;

interface Toast {
  text: string;
  isProblem?: boolean;
  link?: { text: string; to: string };
}

export const toast = signal<Toast | null>(null);
let hiding: number | undefined;

/** A problem stays until it is closed, or until the next message. */
export function say(message: Toast | null): void {
  clearTimeout(hiding);
  toast.value = message;
  if (message && !message.isProblem) hiding = setTimeout(() => say(null), SHOWN_MS);
}
