// Who is logged in, and whose data they may open.

import { api, useLogin } from "./api.js";
import { Glucose } from "./format/glucose.js";
import { Zone } from "./format/time.js";
import { sharedPatient } from "./routes.js";

// Each also claims to be those after it.
const BROWSERS = Object.entries({
  Edg: "Edge",
  SamsungBrowser: "Samsung Internet",
  Firefox: "Firefox",
  FxiOS: "Firefox",
  CriOS: "Chrome",
  Chrome: "Chrome",
  Safari: "Safari",
});

/** The answer of /v1/session; null while nobody is logged in. */
export let session = null;

/** The names, by id, of those whose data the user could open earlier on this page, and now cannot. */
export const lostAccess = new Map();

function begin(answer) {
  if (session?.user.id !== answer?.user.id) lostAccess.clear();
  else for (const { id, name } of session?.patients ?? []) lostAccess.set(id, name);
  for (const { id } of answer?.patients ?? []) lostAccess.delete(id);
  session = answer;
  // Asking again drops the session, unless another tab has logged in meanwhile.
  useLogin(answer?.csrf_token ?? "", () => checkSession().catch(() => {}));
}

export async function checkSession() {
  const before = session;
  await loadSession();
  if (before && !session) dispatchEvent(new Event("loggedout"));
}

export async function loadSession() {
  begin(await api.get("/v1/session").catch((p) => (p.status === 401 ? null : Promise.reject(p))));
}

export async function logIn(credentials) {
  const agent = navigator.userAgent.replace("Linux; ", "");
  const [system] = /iPhone|iPad|Android|Windows|Mac|Linux/.exec(agent) ?? [];
  const [, browser = "Browser"] = BROWSERS.find(([mark]) => agent.includes(mark)) ?? [];
  const device = system ? `${browser} on ${system}` : browser;
  begin(await api.post("/v1/session", { ...credentials, device }));
}

export async function logInWithToken(token) {
  const bearer = `Bearer ${encodeURIComponent(token)}`;
  begin(await api.put("/v1/session", undefined, { Authorization: bearer }));
}

export async function logOut() {
  await api.delete("/v1/session");
  leave();
}

/** Loading the page anew leaves nothing of the user's in memory. The login form shows `farewell`. */
export function leave(farewell) {
  history.replaceState({ farewell }, "", "/");
  location.reload();
}

/** Glucose is shown in the viewer's unit, and times in the patient's zone. */
export async function openPatient(id) {
  const path = `/v1/patients/${encodeURIComponent(id)}`;
  const profile = await api.get(path);
  if (!sharedPatient(session, profile.id)) await loadSession();
  return {
    ...sharedPatient(session, profile.id),
    path,
    profile,
    zone: new Zone(profile.timezone),
    glucose: new Glucose(session.user.unit),
  };
}
