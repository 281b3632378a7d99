// What a bed's camera sees now, for aiming it. Each look is asked for, since each is audited.

import { request } from "./api.js";
import { button, el, panel } from "./dom.js";

const SHOWN_MS = 60_000;

export function snapshot(bedUrl) {
  const image = el("img.snapshot", { alt: "The camera's view, with the heads found and advice", hidden: true });
  let hiding;

  function hide() {
    clearTimeout(hiding);
    URL.revokeObjectURL(image.src);
    image.removeAttribute("src");
    image.hidden = true;
  }

  async function take() {
    // An old picture must not pass for the present one if this fails.
    hide();
    const response = await request(`${bedUrl}/snapshot`);
    image.src = URL.createObjectURL(await response.blob());
    image.hidden = false;
    hiding = setTimeout(hide, SHOWN_MS);
  }

  return panel("Camera's view", image, el("div.row", {}, button("Take a snapshot", take)));
}
