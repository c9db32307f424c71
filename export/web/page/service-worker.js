{
  // Answers with the saved page, which offline.js keeps. It is the same file for every bundle.
  // It is one block, so that a half-uploaded copy is a syntax error and is not installed.
  const cacheName = `edge-tongue ${registration.scope}`;

  const respond = async (request) => {
    const address = request.url.replace(/\/index\.html(?=$|[?#])/, "/");
    const options = { cacheName, ignoreSearch: true, ignoreVary: true };
    return (await caches.match(address, options).catch(() => null)) ?? fetch(request);
  };

  addEventListener("install", () => skipWaiting());
  addEventListener("activate", (event) => event.waitUntil(clients.claim()));
  addEventListener("fetch", (event) => {
    const { request } = event;
    const isPart = request.url.startsWith(`${registration.scope}packed/`); // the page fetches those
    if (request.method === "GET" && !isPart) event.respondWith(respond(request));
  });
}
