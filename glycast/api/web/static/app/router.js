// Shows the page that the address names.

import { address, Problem, UNREACHABLE } from "./api.js";
import { follow, stopFollowing } from "./live/feed.js";
import { failureOrOfflineLog } from "./offline/log.js";
import { homeOf, mayOpen, parseRoute, sharedPatient } from "./routes.js";
import { loadSession, openPatient, session } from "./session.js";
import { Shell } from "./shell.js";
import { fill, h } from "./ui/dom.js";

let shell = null;
let patient = null;
// The last patient whom an address named, even if their page never finished loading.
let chosenId = null;
let shown = { path: null, visit: new AbortController() };

export function closePages() {
  shown.visit.abort();
  stopFollowing();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  shell = patient = chosenId = shown.path = null;
}

export async function showPage(root) {
  if (!session) return;
  if (!parseRoute(location.hash).path) history.replaceState(null, "", homeOf(session));
  const route = parseRoute(location.hash);
  const isSamePage = route.path === shown.path;
  shown.visit.abort();
  shown = { path: route.path, visit: new AbortController() };
  const { signal } = shown.visit;
  if (!shell) {
    shell = new Shell();
    fill(root, shell.element);
  }
  if (!isSamePage) for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  // A page that has stopped updating, or is another patient's, must not linger while the next loads.
  shell.wait(isSamePage && !route.page?.isLive);
  chosenId = route.patientId ?? chosenId;
  // Until the next patient has loaded, no link may lead to the last one's pages.
  if (route.patientId && route.patientId !== patient?.id)
    shell.showNavigation(route, sharedPatient(session, route.patientId));
  const content = await build(root, route, signal).catch((problem) =>
    failureOrOfflineLog(problem, route.patientId),
  );
  if (signal.aborted) return;
  shell.showNavigation(route, patient);
  shell.showAlerts(patient, follow(patient));
  shell.showContent(content, route, isSamePage);
}

async function build(root, route, signal) {
  const { page, path, query } = route;
  await choosePatient(route, signal);
  const code = page && (await codeOf(route.name));
  if (signal.aborted) return null;
  if (!page) throw new Problem("There is no such page.", 404);
  if (!mayOpen(page, session, patient)) throw new Problem("This page is not shared with you.", 403);

  const refresh = () => (signal.aborted ? null : showPage(root));
  const go = (changes) => location.assign(address(`#/${path}`, { ...query, ...changes }));
  /** After a change to a profile, or to whose data the user may open. */
  async function reopen() {
    await loadSession();
    if (patient) patient.isOutdated = true;
    await refresh();
  }
  const feed = follow(patient);
  feed.onChange(() => feed.connection === "withdrawn" && reopen(), signal);
  return h(
    `div.page.page-${route.name}`,
    await code.default({ patient, query, signal, feed, go, refresh, reopen }),
  );
}

function codeOf(name) {
  const explain = (error) =>
    Promise.reject(error instanceof TypeError ? new Problem(UNREACHABLE) : error);
  return import(`./pages/${name}.js`).catch(explain);
}

/** Outside a patient's pages the last patient stays open, so that their alerts still sound. */
async function choosePatient(route, signal) {
  const keepsLast = session.role !== "clinician" || route.name === "more";
  const own = session.role === "patient" ? session.user.id : null;
  const last = session.patients.some(({ id }) => id === chosenId) ? chosenId : own;
  const id = route.patientId ?? (keepsLast ? last : null);
  if (id === patient?.id && !patient.isOutdated) return;
  const opening = id ? openPatient(id) : Promise.resolve(null);
  const opened = await opening.catch(() => null);
  if (!signal.aborted) [patient, chosenId] = [opened, opened?.id];
  if (route.patientId) await opening;
}
