// The page that the address names.

import { signal } from "@preact/signals";

function read(): string[] {
  try {
    return location.hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return [];
  }
}

export const route = signal(read());
addEventListener("hashchange", () => {
  route.value = read();
});
