// Fetches many parts, a few at a time. `site` is what start.js gives.

const AT_ONCE = 4;

/** Gives each part's content by its url. `onProgress` gets the bytes that are done, and their total. */
export async function downloadAll(site, parts, onProgress = () => {}) {
  const waiting = [...new Map(parts.map((part) => [part.url, part])).values()];
  const total = waiting.reduce((sum, { bytes }) => sum + bytes, 0);
  const contents = new Map();
  let done = 0;
  async function work() {
    for (let part; (part = waiting.shift()); ) {
      contents.set(part.url, await site.download(part));
      onProgress((done += part.bytes), total);
    }
  }
  onProgress(0, total);
  try {
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  } finally {
    waiting.length = 0;
  }
  return contents;
}
