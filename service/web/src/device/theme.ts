// Light or dark: as the device is set, until someone chooses.

import { effect, signal } from "@preact/signals";

const device = matchMedia("(prefers-color-scheme: dark)");
const chosen = () => localStorage.getItem("theme") ?? (device.matches ? "dark" : "light");

export const theme = signal(chosen());
device.addEventListener("change", () => {
  theme.value = chosen();
});
effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

export function switchTheme(): void {
  localStorage.setItem("theme", theme.value === "dark" ? "light" : "dark");
  theme.value = chosen();
}
