// Makes a JPEG of a video's picture as the server asks: at what size and quality, and sharp where.

import { el } from "./dom.js";

/** It holds until the server has seen a picture. */
export const FIRST_SETTING = { side: 960, quality: 72, sharp: null };

const whole = el("canvas");
const coarse = el("canvas");

/** Draws the video on a canvas with that longer side, and returns the canvas's context. */
function draw(canvas, video, side) {
  const scale = Math.min(1, side / Math.max(video.videoWidth, video.videoHeight));
  canvas.width = Math.round(video.videoWidth * scale);
  canvas.height = Math.round(video.videoHeight * scale);
  const context = canvas.getContext("2d");
  context.imageSmoothingQuality = "medium";
  context.drawImage(video, 0, 0, canvas.width, canvas.height);
  return context;
}

function blurAround(context, video, [left, top, right, bottom], coarseSide) {
  draw(coarse, video, coarseSide);
  const { width, height } = whole;
  const surroundings = new Path2D();
  surroundings.rect(0, 0, width, height);
  surroundings.rect(left * width, top * height, (right - left) * width, (bottom - top) * height);
  context.clip(surroundings, "evenodd");
  context.drawImage(coarse, 0, 0, width, height);
}

/** Returns the JPEG for a `send` setting of the stream's protocol, or null while there is no picture. */
export async function jpeg(video, setting) {
  if (!video.videoWidth) return null;
  const context = draw(whole, video, setting.side);
  if (setting.sharp) blurAround(context, video, setting.sharp, setting.coarse_side);
  return new Promise((resolve) => whole.toBlob(resolve, "image/jpeg", setting.quality / 100));
}
