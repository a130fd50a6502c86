// Every page: who sees it, and its place in the navigation. Its code is pages/NAME.js.

// A phone's bar holds this many links, and "More".
export const MOST_TABS = 4;
// Each opens all that the one before it does.
const SCOPES = ["glucose", "all", "manage"];

const isClinician = ({ role }) => role === "clinician";
const isAdmin = ({ role }) => role === "admin";
const followsOthers = (session) =>
  !isClinician(session) && (!isAdmin(session) || session.patients.length > 0);

/** `scope` is what the viewer needs of the patient; `under` names the link that stands for it. */
const PATIENT_PAGES = {
  now: { title: "Now", scope: "glucose", isLive: true },
  log: { title: "Log", scope: "manage" },
  draft: { title: "Check and confirm", scope: "manage", under: "log" },
  history: { title: "Timeline", scope: "glucose" },
  report: { title: "Reports", scope: "glucose" },
  days: { title: "Daily traces", scope: "glucose", under: "report" },
  logbook: { title: "Daily log", scope: "all", under: "report" },
  meals: { title: "Meal responses", scope: "all", under: "report" },
  notes: { title: "Notes", scope: "glucose", shownTo: isClinician },
  alerts: { title: "Alerts", scope: "glucose" },
  activity: { title: "Activity", scope: "all" },
  teach: { title: "Teach an activity", scope: "manage", under: "activity" },
  risk: { title: "Diabetes risk", scope: "manage", under: "activity" },
  model: { title: "Forecast accuracy", scope: "glucose" },
  foods: { title: "Foods", scope: "manage" },
  connect: { title: "Connect an app", scope: "manage" },
  import: { title: "Import", scope: "manage" },
  sharing: { title: "Sharing", scope: "manage" },
  profile: { title: "Profile and data", scope: "manage" },
};

const USER_PAGES = {
  triage: { title: "Triage", shownTo: isClinician },
  cohort: { title: "Activity effect", shownTo: isClinician },
  teams: { title: "Teams", shownTo: isClinician },
  status: { title: "Status", shownTo: isAdmin },
  users: { title: "Users", shownTo: isAdmin },
  people: { title: "People", shownTo: followsOthers, isLive: true },
  account: { title: "Account" },
  more: { title: "More", under: "more" },
};

export function parseRoute(hash) {
  const [path, query] = hash.replace(/^#\/?/, "").split("?");
  const [first, patientId, name = "now"] = path.split("/");
  const isPatients = first === "patients" && patientId;
  const pages = isPatients ? PATIENT_PAGES : USER_PAGES;
  const route = { path, patientId, name: isPatients ? name : first };
  const page = Object.hasOwn(pages, route.name) ? pages[route.name] : null;
  return { ...route, page, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function homeOf(session) {
  if (isClinician(session)) return "#/triage";
  if (isAdmin(session)) return "#/status";
  const only = session.patients.length === 1 && session.patients[0].id;
  const id = session.role === "patient" ? session.user.id : only;
  return id ? `#/patients/${id}/now` : "#/people";
}

/** What the session alone knows of a patient: enough for links. Null if they are not shared. */
export function sharedPatient(session, id) {
  const share = session.patients.find((one) => one.id === id);
  if (!share) return null;
  return {
    id,
    name: share.name,
    isOwn: id === session.user.id,
    may: (needed) => SCOPES.indexOf(share.scope) >= SCOPES.indexOf(needed),
    link: (page) => `#/patients/${id}/${page}`,
  };
}

export const mayOpen = (page, session, patient) =>
  (!page.shownTo || page.shownTo(session)) && (!page.scope || patient.may(page.scope));

/** The navigation's links in groups, most used first. */
export function linkGroups(session, patient) {
  const links = (pages, hrefOf) =>
    Object.entries(pages)
      .filter(([, page]) => !page.under && mayOpen(page, session, patient))
      .map(([name, { title }]) => ({ name, title, href: hrefOf(name) }));
  const own = links(USER_PAGES, (name) => `#/${name}`);
  if (!patient) return [own];
  const patients = links(PATIENT_PAGES, patient.link);
  return isClinician(session) ? [own.slice(0, 1), patients, own.slice(1)] : [patients, own];
}
