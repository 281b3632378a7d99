// Makes a JPEG of a video's picture as the server asks: at what size and quality, and sharp where.

export interface Setting {
  side: number;
  quality: number;
  sharp: [left: number, top: number, right: number, bottom: number] | null;
  coarse_side?: number;
}

/** It holds until the server has seen a picture. */
export const FIRST_SETTING: Setting = { side: 960, quality: 72, sharp: null };

const whole = document.createElement("canvas");
const coarse = document.createElement("canvas");

/** Draws the video on a canvas with that longer side, and returns the canvas's context. */
function draw(canvas: HTMLCanvasElement, video: HTMLVideoElement, side: number) {
  const scale = Math.min(1, side / Math.max(video.videoWidth, video.videoHeight));
  canvas.width = Math.round(video.videoWidth * scale);
  canvas.height = Math.round(video.videoHeight * scale);
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.imageSmoothingQuality = "medium";
  context.drawImage(video, 0, 0, canvas.width, canvas.height);
  return context;
}

/** Returns the JPEG, or null while there is no picture. */
export async function jpeg(video: HTMLVideoElement, setting: Setting): Promise<Blob | null> {
  if (!video.videoWidth) return null;
  const context = draw(whole, video, setting.side);
  if (setting.sharp) {
    const [left, top, right, bottom] = setting.sharp;
    const { width, height } = whole;
    draw(coarse, video, setting.coarse_side ?? setting.side);
    const surroundings = new Path2D();
    surroundings.rect(0, 0, width, height);
    surroundings.rect(left * width, top * height, (right - left) * width, (bottom - top) * height);
    context.clip(surroundings, "evenodd");
    context.drawImage(coarse, 0, 0, width, height);
  }
  return new Promise((resolve) => whole.toBlob(resolve, "image/jpeg", setting.quality / 100));
}
