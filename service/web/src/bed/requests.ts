import { signal } from "@preact/signals";
import type { Stay } from "../api/types";

/** Names the stay that is on the screen, so that a late request cannot hit the next patient. */
export const forStay = (stay: Stay) => ({
  params: { path: { bed: stay.bed }, query: { stay: stay.id } },
});

/** Counts this screen's own entries, so that a history shows each at once. */
export const entriesMade = signal(0);
