/** @import { CodeCollector } from "../shared/codes.js" */

/** @typedef {{ grey: Int8Array, width: number, height: number }} Picture */

// The longer side in pixels. A smaller copy evens out noise and paper, so a code that does not read
// at one size often does at another.
const PHOTO_SIDES = [2400, 4000, 1400, 800];
const FRAME_SIDE = 1440;
const FRAME_SIDES = [FRAME_SIDE, FRAME_SIDE, 900];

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
  for (const side of PHOTO_SIDES) {
    if (!collector.complete) {
      const picture = greyCopy(image, image.width, image.height, side);
      found = (await scanPicture(picture, collector)) || found;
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
    for (let next = 0; !signal.aborted && !collector.complete; next++) {
      const side = FRAME_SIDES[next % FRAME_SIDES.length] ?? FRAME_SIDE;
      const frame = greyCopy(video, video.videoWidth, video.videoHeight, side);
      if (await scanPicture(frame, collector)) {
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
 * @param {CodeCollector} collector
 */
async function scanPicture({ grey, width, height }, collector) {
  // Lets the page paint and take taps.
  await new Promise((resolve) => setTimeout(resolve));
  return zxingRead(grey, width, height).filter((text) => collector.add(text)).length > 0;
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
