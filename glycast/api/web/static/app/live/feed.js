// The open patient's present state and everyone's alerts, kept up to date through lost connections and sleep.

import { address } from "../api.js";
import { every, pause, SECOND, stopwatch } from "../clock.js";
import { session } from "../session.js";
import { serverEvents } from "./events.js";

// The server pings every 15 seconds.
const LONGEST_SILENCE = 35 * SECOND;
const RETRY_WAITS = [1, 2, 5, 10].map((seconds) => seconds * SECOND);
let following = null;

// A browser keeps six connections to a plain-HTTP host, and a clinician opens many tabs.
// Anyone else's hidden page must go on listening, for the alerts.
const isResting = () => document.hidden && session?.role === "clinician" && !following?.getsAlerts;

/** The one open feed. With no patient, it brings only the alerts that wait for the user. */
export function follow(patient) {
  const unit = session?.user.unit;
  const path = patient
    ? address(`${patient.path}/stream`, { unit, followed: true })
    : address("/v1/stream", { unit });
  if (following?.path !== path || following.connection === "withdrawn") {
    stopFollowing();
    following = new Feed(path);
  }
  return following;
}

export function stopFollowing() {
  following?.close();
  following = null;
}

class Feed extends EventTarget {
  /** connecting, live, lost or withdrawn. */
  connection = "connecting";
  reading = null;
  alerts = new Map();
  deliveryWarning = null;
  clockWarning = null;
  /** It grows whenever the patient's record changes. */
  lastChange = null;
  /** Of everyone whose alerts the user gets, and what would keep those from the user. */
  followed = [];
  getsAlerts = false;
  ownWarning = null;
  #life = new AbortController();
  #attempt = null;
  #silence = stopwatch();

  constructor(path) {
    super();
    this.path = path;
    this.signal = this.#life.signal;
    every(
      SECOND,
      this.signal,
      () => (isResting() || this.#silence() > LONGEST_SILENCE) && this.#attempt?.abort(),
    );
    addEventListener("offline", () => this.#attempt?.abort(), { signal: this.signal });
    this.#stayConnected();
  }

  close() {
    this.#life.abort();
    this.#attempt?.abort();
  }

  onChange(callback, signal = this.signal) {
    this.addEventListener("change", callback, { signal });
  }

  async #stayConnected() {
    for (let failures = 0; !this.signal.aborted; failures++) {
      while (isResting() && !this.signal.aborted) await pause(SECOND);
      if (this.signal.aborted) return;
      const status = await this.#listen().catch((problem) => problem.status);
      if (this.signal.aborted) return;
      if (this.connection === "live") failures = 0;
      if (status === 403 || status === 404) return this.#withdraw();
      this.#set(isResting() ? "connecting" : "lost");
      await pause(RETRY_WAITS[Math.min(failures, RETRY_WAITS.length - 1)]);
    }
  }

  async #listen() {
    this.#attempt = new AbortController();
    this.#silence = stopwatch();
    // A new stream names only the alerts that are still active.
    const alerts = new Map();
    for await (const { name, data } of serverEvents(this.path, this.#attempt.signal)) {
      this.#silence = stopwatch();
      this.alerts = alerts;
      if (name === "alert") alerts.set(data.id, data);
      if (name === "reading") this.reading = data;
      if (name === "changes") this.lastChange = data.sequence;
      if (name === "delivery")
        [this.deliveryWarning, this.clockWarning] = [data.warning, data.clock_warning];
      if (name === "followed")
        [this.followed, this.getsAlerts, this.ownWarning] = [
          data.alerts,
          data.gets_alerts,
          data.warning,
        ];
      this.#set("live");
    }
  }

  #withdraw() {
    this.reading = null;
    this.alerts.clear();
    this.#set("withdrawn");
  }

  #set(connection) {
    this.connection = connection;
    this.dispatchEvent(new Event("change"));
  }
}
