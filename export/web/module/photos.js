// Pixels, and what a browser can draw, as a photo that can be decoded at a reduced scale.
/** @import { Drawable, Pixels } from "./index.js" */

/** @typedef {{width: number, height: number, decode: (shortSide: number) => Pixels}} Decodable */

/** @type {(pixels: Pixels) => Decodable} */
export function fromPixels(pixels) {
  return { width: pixels.width, height: pixels.height, decode: () => pixels };
}

/** @type {(image: Drawable) => Decodable} */
export function fromDrawable(image) {
  const any = /** @type {any} */ (image);
  const width = any.videoWidth ?? any.displayWidth ?? any.naturalWidth ?? any.width;
  const height = any.videoHeight ?? any.displayHeight ?? any.naturalHeight ?? any.height;
  /** @param {number} shortSide */
  function decode(shortSide) {
    // A power of two, which is how Python and Android reduce a JPEG.
    const factor = 2 ** Math.max(Math.floor(Math.log2(Math.min(width, height) / shortSide)), 0);
    const canvas = new OffscreenCanvas(Math.ceil(width / factor), Math.ceil(height / factor));
    const context = canvas.getContext("2d", { colorSpace: "srgb", willReadFrequently: true });
    if (!context) throw new Error("This browser gave no canvas to decode the photo on.");
    // At a half, bilinear scaling is the mean of four pixels. At less, it would skip some.
    context.imageSmoothingQuality = factor > 2 ? "high" : "low";
    context.drawImage(image, 0, 0, canvas.width, canvas.height);
    return context.getImageData(0, 0, canvas.width, canvas.height);
  }
  return { width, height, decode };
}
