import type { Stay } from "../api/types";

/** Names the stay that is on the screen, so that a late request cannot hit the next patient. */
export const forStay = (stay: Stay) => ({
  params: { path: { bed: stay.bed }, query: { stay: stay.id } },
});
