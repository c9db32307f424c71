// Saves the page for use offline, and replaces it by a newer one once all of that has arrived.

import { downloadAll } from "./downloads.js";

const SAVED_LIST = "saved.json";

/**
 * Saves the bundle that the site has now, and resolves to its version. It rejects with no network
 * or during an upload, and the copy that was saved before then stays in use.
 */
export async function saveLatest(site) {
  await navigator.serviceWorker.register("service-worker.js", { updateViaCache: "none" });
  await navigator.serviceWorker.ready;
  // Another tab must not delete parts that this one has not yet listed.
  return navigator.locks.request(site.cacheName, async () => {
    const list = await (await fetch("files.json", { cache: "no-store" })).json();
    const contents = await downloadAll(site, list.parts);
    const cache = await site.openCache();
    if (!(await hasAll(cache, list.parts))) throw new Error("The storage is full.");
    for (const { url, type, part } of list.pages) {
      await cache.put(url, new Response(contents.get(part), { headers: { "Content-Type": type } }));
    }
    await cache.put(SAVED_LIST, new Response(JSON.stringify(list)));
    await deleteOthers(site, cache, list);
    return list.version;
  });
}

/** Whether the page would open with no network. A browser may delete its files at any time. */
export async function isSaved(site) {
  try {
    const cache = await site.openCache();
    const { parts, pages } = await (await cache.match(SAVED_LIST)).json();
    const { scope, active } = await navigator.serviceWorker.getRegistration();
    return scope === site.home && Boolean(active) && (await hasAll(cache, [...parts, ...pages]));
  } catch {
    return false;
  }
}

const absolute = ({ url }) => new URL(url, location).href;

async function hasAll(cache, files) {
  const present = new Set((await cache.keys()).map(absolute));
  return files.every((file) => present.has(absolute(file)));
}

async function deleteOthers(site, cache, { parts, pages }) {
  const wanted = new Set([...parts, ...pages, { url: SAVED_LIST }].map(absolute));
  for (const request of await cache.keys()) {
    if (!wanted.has(request.url)) await cache.delete(request);
  }
  for (const name of await caches.keys()) {
    if (name.startsWith(`${site.cacheName} `)) await caches.delete(name); // of release 0.2.0
  }
}
