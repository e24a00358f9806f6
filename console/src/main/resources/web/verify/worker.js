// Keeps the installed verifier working without a network, and fetches a newer one for next time.

/// <reference lib="webworker" />

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const FILES = ["./", "manifest.json", "icon.png"];

async function refresh() {
  const cache = await caches.open("lethe-verifier/1");
  await cache.addAll(FILES);
}

worker.addEventListener("install", (event) => event.waitUntil(refresh()));

worker.addEventListener("fetch", (event) => {
  const opening = event.request.mode === "navigate";
  const kept = caches.match(opening ? "./" : event.request);
  event.respondWith(kept.then((response) => response ?? fetch(event.request)));
  if (opening) {
    event.waitUntil(Promise.allSettled([refresh()]));
  }
});
