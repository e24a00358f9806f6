import { level, TILTS } from "./tilt.js";

/**
 * @import { CodeCollector } from "../shared/codes.js"
 * @import { Picture, Tilt } from "./tilt.js"
 */

// The longer side of a photo in pixels, and its tilts. A smaller copy evens out noise and paper.
const PHOTO_PASSES = [
  ...[2400, 4000, 1400, 800].map((side) => ({ side, tilts: TILTS.slice(0, 1) })),
  ...[2400, 1400].map((side) => ({ side, tilts: TILTS.slice(1) })),
];
const FRAME_SIDE = 1440;
// A code that does not read at one size often does at another, so a steady hand is not stuck.
const FRAME_SIDES = [FRAME_SIDE, FRAME_SIDE, 900];
const TILTS_PER_FRAME = 4;

/**
 * Adds the codes in a photo, and returns whether it had any.
 * @param {Blob} photo
 * @param {CodeCollector} collector
 */
export async function scanPhoto(photo, collector) {
  const image = await createImageBitmap(photo).catch(() => {
    throw new Error("this browser cannot open that picture");
  });
  let found = false;
  for (const { side, tilts } of PHOTO_PASSES) {
    if (!collector.complete) {
      const picture = greyCopy(image, image.width, image.height, side);
      found = (await scanPicture(picture, tilts, collector)) || found;
    }
  }
  image.close();
  return found;
}

/**
 * Shows the camera in `video` and reads from it, until every code is read or `signal` aborts.
 * @param {HTMLVideoElement} video
 * @param {CodeCollector} collector
 * @param {() => void} onCode
 * @param {AbortSignal} signal
 */
export async function scanCamera(video, collector, onCode, signal) {
  let stream;
  try {
    stream = await navigator.mediaDevices.getUserMedia({
      video: { facingMode: "environment", width: FRAME_SIDE, height: FRAME_SIDE },
    });
  } catch {
    throw new Error("there is no camera, or this page may not use it. Choose a photo instead");
  }
  try {
    video.srcObject = stream;
    await video.play();
    for (let next = 0; !signal.aborted && !collector.complete; next += TILTS_PER_FRAME) {
      const side = FRAME_SIDES[next % FRAME_SIDES.length] ?? FRAME_SIDE;
      const frame = greyCopy(video, video.videoWidth, video.videoHeight, side);
      const tilts = TILTS.slice(next % TILTS.length).slice(0, TILTS_PER_FRAME);
      if (await scanPicture(frame, tilts, collector)) {
        onCode();
      }
    }
  } finally {
    for (const track of stream.getTracks()) {
      track.stop();
    }
  }
}

/**
 * @param {Picture} picture
 * @param {Tilt[]} tilts
 * @param {CodeCollector} collector
 */
async function scanPicture(picture, tilts, collector) {
  let found = false;
  for (const tilt of tilts) {
    // Lets the page paint and take taps.
    await new Promise((resolve) => setTimeout(resolve));
    const { grey, width, height } = level(picture, tilt);
    for (const text of zxingRead(grey, width, height)) {
      found = collector.add(text) || found;
    }
    if (collector.complete) {
      break;
    }
  }
  return found;
}

/**
 * @param {CanvasImageSource} image
 * @param {number} fullWidth
 * @param {number} fullHeight
 * @param {number} side the most pixels along either edge
 * @returns {Picture}
 */
function greyCopy(image, fullWidth, fullHeight, side) {
  const scale = Math.min(1, side / Math.max(fullWidth, fullHeight));
  const width = Math.ceil(fullWidth * scale);
  const height = Math.ceil(fullHeight * scale);
  const canvas = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!canvas) {
    throw new Error("this browser cannot read pictures");
  }
  canvas.fillStyle = "white";
  canvas.fillRect(0, 0, width, height);
  canvas.imageSmoothingQuality = "high";
  canvas.drawImage(image, 0, 0, width, height);
  const rgba = canvas.getImageData(0, 0, width, height).data;
  // Green alone is a good enough grey for black on white.
  const grey = new Int8Array(width * height);
  for (let i = 0; i < grey.length; i++) {
    grey[i] = rgba[4 * i + 1] ?? 0;
  }
  return { grey, width, height };
}
