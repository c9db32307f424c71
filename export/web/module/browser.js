// The interface is documented in browser.d.ts.

import { fromDrawable } from "./photos.js";
import { withNoAnswer } from "./prediction.js";

export const UNREADABLE = {
  en: "This browser cannot read the file. It may be damaged, or in HEIC format. Use a JPEG copy.",
  zh: "浏览器无法读取该文件。文件可能已损坏，或为 HEIC 格式。请改用 JPEG 副本。",
};

/** @type {typeof import("./browser.js").predictImage} */
export async function predictImage(tongue, image) {
  const bitmap = await createImageBitmap(image).catch(() => null);
  if (!bitmap) return withNoAnswer(tongue.info, "error", UNREADABLE);
  try {
    return await tongue.predict(fromDrawable(bitmap));
  } finally {
    bitmap.close();
  }
}
