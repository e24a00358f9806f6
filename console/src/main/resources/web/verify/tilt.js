// ZXing reads a dense code only if the camera faces it almost squarely. So a picture is also tried
// as if the page had been tilted, in each direction and by up to about 30 degrees.

/**
 * @typedef {{ grey: Int8Array, width: number, height: number }} Picture
 * @typedef {{ amount: number, direction: number }} Tilt
 */

const TILT_STEP = 0.11;

/** @type {Tilt[]} the slightest first */
export const TILTS = [1, 6, 12, 18].flatMap((count, ring) =>
  Array.from({ length: count }, (_, i) => ({
    amount: ring * TILT_STEP,
    direction: (2 * Math.PI * i) / count,
  })),
);

/**
 * Undoes a tilt's perspective and its foreshortening.
 * @param {Picture} picture
 * @param {Tilt} tilt
 * @returns {Picture}
 */
export function level(picture, { amount, direction }) {
  if (amount === 0) {
    return picture;
  }
  const { grey, width, height } = picture;
  const [cos, sin] = [Math.cos(direction), Math.sin(direction)];
  const slope = amount / Math.min(width, height);
  const levelled = new Int8Array(grey.length);
  for (let y = 0, i = 0; y < height; y++) {
    for (let x = 0; x < width; x++, i++) {
      const along = (x - width / 2) * cos + (y - height / 2) * sin;
      const shortening = along * amount * amount;
      const scale = 1 / (1 + along * slope);
      const fromX = (x - width / 2 - shortening * cos) * scale + width / 2;
      const fromY = (y - height / 2 - shortening * sin) * scale + height / 2;
      if (fromX >= 0 && fromX < width && fromY >= 0 && fromY < height) {
        levelled[i] = grey[(fromY | 0) * width + (fromX | 0)] ?? 0;
      }
    }
  }
  return { grey: levelled, width, height };
}
