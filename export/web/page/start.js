// Export puts this script into index.html, beside the hash of every other file of the page. So a
// page runs its own files or none, whatever an upload has done to the site so far.

const ATTEMPTS = 3;
const TIME_LIMIT = 120_000; // milliseconds for one part, which is at most 256 KB

const $ = (id) => document.getElementById(id);
const files = JSON.parse($("files").textContent);
const home = new URL(".", location).href;
// Two bundles on one site must not delete each other's copy. Plain http has no storage.
const cacheName = `edge-tongue ${home}`;
const openCache = async () => globalThis.caches?.open(cacheName).catch(() => undefined);

/** A part that matches its hash, from storage or else from the network. It is then in storage. */
async function download({ url, integrity }) {
  const cache = await openCache();
  const saved = await cache?.match(url).then((response) => response?.arrayBuffer()).catch(() => {});
  if (saved && (await integrityOf(saved)) === integrity) return saved;
  for (let attempt = 1; ; attempt++) {
    try {
      const signal = AbortSignal.timeout(TIME_LIMIT);
      // The browser's own cache may hold a part that was only half uploaded.
      const response = await fetch(url, { integrity, signal, cache: attempt > 1 ? "reload" : "force-cache" });
      const content = await response.arrayBuffer();
      await cache?.put(url, new Response(content)).catch(() => {});
      return content;
    } catch (cause) {
      if (attempt === ATTEMPTS) throw new DOMException(`${url}: ${cause.message}`, "NetworkError");
      await new Promise((resolve) => setTimeout(resolve, 1000 * (attempt - 1)));
    }
  }
}

async function integrityOf(content) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", content));
  return `sha256-${btoa(String.fromCharCode(...digest))}`;
}

/** Gives a function from a script's name to an address of the checked copy, with its imports. */
async function checkedScripts() {
  const sources = {};
  const addresses = {};
  const fetching = Object.entries(files.scripts).map(async ([name, part]) => {
    sources[name] = new TextDecoder().decode(await download(part));
  });
  await Promise.all(fetching);
  return function addressOf(name) {
    const imported = (path) => addressOf(new URL(path, `file:///${name}`).pathname.slice(1));
    const linked = () =>
      sources[name].replace(/^(import [^;]+ from ")(\.[^"]+)/gm, (_, start, path) => start + imported(path));
    return (addresses[name] ??= URL.createObjectURL(new Blob([linked()], { type: "text/javascript" })));
  };
}

/** After a failed download. The site may have another bundle by now, so no saved page comes back. */
async function retry() {
  await (await openCache())?.delete(home);
  location.reload();
}

try {
  const addressOf = await checkedScripts();
  const { start } = await import(addressOf("app.js"));
  start({ ...files, home, cacheName, openCache, download, addressOf, retry });
} catch (error) {
  console.error(error);
  $("retry").onclick = retry;
  for (const id of ["status", "camera", "choose"]) $(id).hidden = true;
  for (const id of ["advice", "retry"]) $(id).hidden = false;
}
