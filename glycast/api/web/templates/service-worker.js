// Shows pushed alerts, and keeps the pages' own files so that the app opens with no connection.
// It never keeps an answer of the API, so it cannot show an old reading as a new one.

// The server puts this line's value in front of the script.
const { version, files } = self.release;
const NETWORK_WAIT_MS = 5000;
// After one file has failed, the others of that page do not each wait to fail too.
const OFFLINE_MS = 10_000;
let offlineUntil = 0;

self.addEventListener("install", (event) => {
  self.skipWaiting();
  // Alerts must not depend on this, so the worker is installed even if it fails.
  event.waitUntil(keepFiles().catch(() => {}));
});

self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (event.request.method === "GET" && origin === location.origin && files.includes(pathname)) {
    event.respondWith(fromNetworkOrKept(event.request, pathname));
  }
});

self.addEventListener("push", (event) => event.waitUntil(show(event.data.json())));

self.addEventListener("notificationclick", (event) => {
  const { notification, action } = event;
  notification.close();
  event.waitUntil((action === "acknowledge" ? acknowledge : open)(notification.data));
});

async function keepFiles() {
  await (await caches.open(version)).addAll(files);
  const older = (await caches.keys()).filter((name) => name !== version);
  await Promise.all(older.map((name) => caches.delete(name)));
}

async function fromNetworkOrKept(request, path) {
  const kept = await caches.match(path);
  if (!kept) return fetch(request);
  if (Date.now() < offlineUntil) return kept;
  const tooLate = new Promise((resolve) => setTimeout(resolve, NETWORK_WAIT_MS));
  const fresh = await Promise.race([fetch(request).catch(() => null), tooLate]);
  // A proxy answers 502 while the server behind it is down.
  if (fresh && fresh.status < 500) return fresh;
  offlineUntil = Date.now() + OFFLINE_MS;
  return kept;
}

function show(message) {
  // A repeat takes the last one's place only in a browser that can make it sound again.
  const tag = "renotify" in (self.Notification?.prototype ?? {}) ? message.tag : undefined;
  const isQuiet = message.level === "quiet";
  const buzzes = message.level === "urgent" ? 15 : 3;
  return self.registration.showNotification(message.title, {
    body: message.body,
    icon: "/static/icon-192.png",
    badge: "/static/icon-badge.png",
    tag,
    renotify: Boolean(tag),
    requireInteraction: Boolean(message.acknowledge_url),
    ...(isQuiet ? { silent: true } : { vibrate: Array(buzzes).fill(300) }),
    actions: message.acknowledge_url ? [{ action: "acknowledge", title: "Acknowledge" }] : [],
    data: message,
  });
}

/** The server may be known by several names, and only this one is sure to be reachable. */
function here(url) {
  const { pathname, hash } = new URL(url ?? "/", location.origin);
  return pathname + hash;
}

async function acknowledge(message) {
  const request = { method: "POST", signal: AbortSignal.timeout(3 * NETWORK_WAIT_MS) };
  const answer = await fetch(here(message.acknowledge_url), request).catch(() => null);
  if (answer?.ok) return;
  const title = message.title.replace(/( \(not acknowledged\))?$/, " (not acknowledged)");
  // A link that is refused stays refused, but the app can still acknowledge it.
  const link = answer?.status === 401 ? undefined : message.acknowledge_url;
  await show({ ...message, title, acknowledge_url: link });
}

async function open(message) {
  const pages = await self.clients.matchAll({ type: "window" });
  const app = pages.find(({ url }) => new URL(url).pathname === "/");
  if (!app) return self.clients.openWindow(here(message.page_url));
  await app.focus();
  await app.navigate(here(message.page_url));
}
