// The service worker, which shows pushed alerts and opens the app with no connection.

const ADDRESS = "/service-worker.js";
const policy = globalThis.trustedTypes?.createPolicy("service-worker", {
  createScriptURL: () => ADDRESS,
});

/** Its registration once it is running. Null over plain HTTP, and in some private windows. */
export const worker = (async () => {
  const registered = await navigator.serviceWorker?.register(
    policy?.createScriptURL(ADDRESS) ?? ADDRESS,
  );
  return registered ? navigator.serviceWorker.ready : null;
})().catch(() => null);

export const isInstalled = () => matchMedia("(display-mode: standalone)").matches;

// An iPad says that it is a Mac.
export const isApple = /iPhone|iPad|Mac/.test(navigator.userAgent) && navigator.maxTouchPoints > 1;
export const isPhone = isApple || /Android/.test(navigator.userAgent);

let offer = null;
addEventListener("beforeinstallprompt", (event) => {
  offer = event;
});

/** Only Chromium lets a page ask. The others have it in their own menu. */
export const canInstall = () => offer !== null;

export async function install() {
  await offer.prompt();
  offer = null;
}
