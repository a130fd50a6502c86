// The JSON API. Every failure becomes a Problem whose message can be shown.

import { pause, SECOND, setClock, stopwatch } from "./clock.js";

const TIMEOUT = 30 * SECOND;
export const UNREACHABLE = "Glycast cannot be reached. Check your connection and try again.";
const login = { csrfToken: "", onRefused() {} };

export class Problem extends Error {
  /** `status` is 0 when no answer came. */
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/** No answer came, or a proxy's came in place of the server's. */
export const isUnreachable = ({ status }) => status === 0 || status >= 502;

export function useLogin(csrfToken, onRefused) {
  Object.assign(login, { csrfToken, onRefused });
}

/** Leaves out empty values, and repeats a name for each value of a list. */
export function address(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values]
      .flat()
      .filter((value) => value != null && value !== "")
      .map((value) => [name, value]),
  );
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export async function send(method, path, { body = undefined, headers = {}, signal = null } = {}) {
  const isUpload = body instanceof FormData;
  const type = body && !isUpload ? { "Content-Type": "application/json" } : {};
  const sinceAsked = stopwatch();
  const response = await fetch(path, {
    method,
    headers: { "X-CSRF-Token": login.csrfToken, ...type, ...headers },
    body: isUpload ? body : JSON.stringify(body),
    signal: signal ?? (isUpload ? null : AbortSignal.timeout(TIMEOUT)),
  }).catch(() => Promise.reject(new Problem(UNREACHABLE)));
  setClock(response.headers.get("Date"), sinceAsked);
  if (response.ok) return response;
  if (response.status === 401 && path !== "/v1/session") login.onRefused();
  // A proxy's error page is not a problem document.
  const problem = await response.json().catch(() => ({}));
  throw new Problem(problem.detail ?? `The server answered ${response.status}.`, response.status);
}

async function json(method, path, options) {
  const response = await send(method, path, options);
  if (response.status === 204) return null;
  return response.json().catch(() => Promise.reject(new Problem(UNREACHABLE)));
}

export const api = {
  get: (path, query) => json("GET", address(path, query)),
  post: (path, body, key) =>
    json("POST", path, { body, headers: key && { "Idempotency-Key": key } }),
  put: (path, body, headers) => json("PUT", path, { body, headers }),
  patch: (path, body) => json("PATCH", path, { body }),
  delete: (path, body) => json("DELETE", path, { body }),

  /** The list called `name`, from every page. */
  async all(path, name, query = {}) {
    const { [name]: items, next } = await api.get(path, query);
    return next ? items.concat(await api.all(path, name, { ...query, cursor: next })) : items;
  },
};

/** Not randomUUID, which pages served over plain HTTP lack. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Asks until the answer is ready, through lost connections. Null once `signal` is aborted. */
export async function polled(path, isReady, signal, onWaiting = (_answer) => {}) {
  for (let wait = 0.2 * SECOND; !signal.aborted; wait = Math.min(1.3 * wait, 3 * SECOND)) {
    try {
      const answer = await api.get(path);
      if (isReady(answer)) return signal.aborted ? null : answer;
      onWaiting(answer);
    } catch (problem) {
      if (problem.status >= 400 && problem.status < 500) throw problem;
    }
    await pause(wait);
  }
  return null;
}

export const isFinished = (job) => job.status === "done" || job.status === "failed";
