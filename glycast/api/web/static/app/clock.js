// The server's time. A phone's own clock may be wrong, so it only ever measures how long has passed.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const LONGEST_TRUSTED_ROUND_TRIP = 10 * SECOND;
let anchor = null;

/** Gives a function that tells the time since this call, erring on the long side. */
export function stopwatch() {
  const [wall, running] = [Date.now(), performance.now()];
  // One of the two can be set back, and the other stands still while the device sleeps.
  return () => Math.max(Date.now() - wall, performance.now() - running);
}

/** `sinceAsked` began before the request, so a slow answer makes readings older, never younger. */
export function setClock(dateHeader, sinceAsked) {
  if (dateHeader && (!anchor || sinceAsked() < LONGEST_TRUSTED_ROUND_TRIP)) {
    anchor = { time: Date.parse(dateHeader), elapsed: sinceAsked };
  }
}

export function now() {
  if (!anchor) throw new Error("The server sends no Date header, so the age of data is unknown.");
  return anchor.time + anchor.elapsed();
}

/** Calls back at each interval, and at once when a hidden or sleeping page returns. */
export function every(interval, signal, callback) {
  if (signal.aborted) return;
  const timer = setInterval(callback, interval);
  signal.addEventListener("abort", () => clearInterval(timer));
  document.addEventListener("visibilitychange", callback, { signal });
  addEventListener("pageshow", callback, { signal });
}

export const pause = (duration) => new Promise((resolve) => setTimeout(resolve, duration));
export const iso = (time) => new Date(time).toISOString();
