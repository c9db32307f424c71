// The page's side of worker.js.

import { downloadAll } from "./downloads.js";

/** The model and the runtime, still compressed, as the worker's `load` takes them. */
export async function downloadModel(site, onProgress) {
  const files = Object.entries(site.packed);
  const contents = await downloadAll(site, files.flatMap(([, file]) => file.parts), onProgress);
  const joined = files.map(([name, { parts, size }]) => {
    return [name, { content: new Blob(parts.map(({ url }) => contents.get(url))), size }];
  });
  return Object.fromEntries(joined);
}

/** Starts the worker, and returns a function that calls it. */
export function startWorker(site) {
  const worker = new Worker(site.addressOf("worker.js"), { type: "module" });
  const waiting = new Set();
  let broken = null;
  worker.onerror = (event) => {
    event.preventDefault();
    broken = new Error(event.message ?? "The worker did not start.");
    for (const reject of waiting) reject(broken);
  };
  return (call, argument) =>
    new Promise((resolve, reject) => {
      if (broken) throw broken;
      const { port1, port2 } = new MessageChannel();
      waiting.add(reject);
      port1.onmessage = ({ data }) => {
        waiting.delete(reject);
        port1.close();
        "error" in data ? reject(data.error) : resolve(data.value);
      };
      const moved = argument instanceof ImageBitmap ? [argument] : [];
      worker.postMessage({ call, argument }, [port2, ...moved]);
    });
}
