// Entries that were made with no connection. Each has a key, so sending it twice adds it once.

import { api, isUnreachable } from "../api.js";
import { iso, now } from "../clock.js";
import { session } from "../session.js";
import { toast } from "../ui/parts.js";
import { lastLogin } from "./last-login.js";
import { store } from "./store.js";

// A login that has ended, a time-out and a limit on rate say nothing against the entry.
const PASSING_REFUSALS = [401, 408, 429];
const changes = new EventTarget();
let isSending = false;

export const onOutboxChange = (callback, signal) =>
  changes.addEventListener("change", callback, { signal });

const userId = () => session?.user.id ?? lastLogin()?.userId;

/** The user's own, oldest first. Another user's wait until that user logs in again. */
export async function outbox() {
  const all = await store.all().catch(() => []);
  return all.filter((entry) => entry.userId === userId()).sort((a, b) => a.madeAt - b.madeAt);
}

/**
 * Posts to one of the patient's routes and gives the answer, or null if it is kept for later.
 * `key` must also be the id of each item in a batch, and `what` names it in a list.
 */
export async function postOrKeep(patient, route, body, { key, what }) {
  const entry = {
    key,
    what,
    route,
    patientId: patient.id,
    patientName: patient.name,
    userId: userId(),
    madeAt: now(),
    ...(body instanceof FormData ? { fields: [...body] } : { body }),
  };
  try {
    if (session) return await post(entry);
  } catch (problem) {
    if (!isUnreachable(problem)) throw problem;
  }
  await change(store.put(entry));
  // Or else a browser that is short of space may throw it away.
  navigator.storage?.persist?.();
  toast(
    "Not sent yet. It is kept on this device, and sent when Glycast can be reached.",
    "warning",
  );
  return null;
}

/** In the order in which they were made, until the connection fails. */
export async function sendOutbox() {
  if (isSending || !session) return;
  isSending = true;
  try {
    for (const entry of await outbox()) if (isWaiting(entry)) await send(entry);
  } catch (problem) {
    if (problem.status == null) throw problem;
  } finally {
    isSending = false;
  }
}

export const isWaiting = ({ refusal, draftId, doubt }) => !(refusal || draftId || doubt);

export const discard = (entry) => change(store.delete(entry.key));

export const tryAgain = (entry) => change(store.put({ ...entry, refusal: null })).then(sendOutbox);

async function send(entry) {
  let answer;
  try {
    // "Ten minutes ago" counts from when it was typed.
    const timed = entry.route === "logs" &&
      entry.body && { time: iso(entry.madeAt), ...entry.body };
    answer = await post(timed ? { ...entry, body: timed } : entry);
  } catch (problem) {
    const { status, message } = problem;
    if (!(status >= 400 && status < 500) || PASSING_REFUSALS.includes(status)) throw problem;
    return change(store.put({ ...entry, refusal: message }));
  }
  if (answer.rejected?.length)
    return change(store.put({ ...entry, refusal: answer.rejected[0].reason }));
  // A log is on the timeline only once its draft is confirmed, so its note stays until it is opened.
  if (entry.route === "logs")
    return change(store.put({ ...entry, body: null, fields: null, draftId: answer.id }));
  // With no connection, the questions that an unusual dose gets could not be asked.
  if (answer.warnings?.length)
    return change(
      store.put({ ...entry, doubt: answer.warnings.map(({ text }) => text).join(" ") }),
    );
  await discard(entry);
  toast(`Sent: ${entry.what}`);
}

function post({ patientId, route, body = null, fields = null, key }) {
  const form = fields && new FormData();
  for (const [name, value] of fields ?? []) form.append(name, value);
  return api.post(`/v1/patients/${patientId}/${route}`, form ?? body, key);
}

async function change(written) {
  await written;
  changes.dispatchEvent(new Event("change"));
}
