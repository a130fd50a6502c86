// Everyone whose glucose the user may see, at a glance.

import { api } from "../api.js";
import { every, HOUR, iso, MINUTE, now, SECOND } from "../clock.js";
import { SCOPES } from "../format/words.js";
import { currentGlucose } from "../live/current.js";
import { askToStop } from "../sections/holdings.js";
import { reachNotes } from "../sections/reach-notes.js";
import { loadSession, lostAccess, openPatient, session } from "../session.js";
import { dialogButton, formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field, input, zoneSelect } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { card, empty, heading, notice } from "../ui/parts.js";

const CHANGE_MINUTES = 5;

export default async function peoplePage({ signal, feed, reopen }) {
  await loadSession();
  const addChild = () =>
    formDialog(
      "Add a child",
      {
        submit: "Add",
        action: (child, key) => api.post("/v1/dependants", child, key),
        after: reopen,
      },
      h("p", "The child's account has no login of its own. You manage it, and get its alerts."),
      field("Name", input("name", { required: true, maxlength: 200 })),
      field("Time zone", zoneSelect(session.user.timezone)),
    );
  const cards = await Promise.all(
    session.patients.map((grant) => personCard(grant, signal, reopen)),
  );
  return [
    heading("People", dialogButton("Add a child", addChild)),
    [...lostAccess.values()].map((name) =>
      notice("warning", `You no longer have access to ${name}, and get no readings or alerts.`),
    ),
    cards.length
      ? h("div.columns", cards)
      : card(
          null,
          empty(
            "Nobody shares with you at present",
            h("p", `Ask them to open Sharing and add ${session.user.email}.`),
            h("p", "If it asks for your account code, that is ", h("code", session.account_code)),
          ),
        ),
    cards.length > 0 && reachNotes(null, feed, signal),
  ];
}

async function personCard({ id, name, scope, ...grant }, signal, reopen) {
  const patient = await openPatient(id);
  const { unit } = patient.glucose;
  /** The list tells how often the sensor measures. Only the latest is sure to be the followed one's. */
  async function load() {
    const from = iso(now() - 2 * HOUR);
    const readings = await api.all(`${patient.path}/readings`, "readings", { from, unit });
    const latest = await api
      .get(`${patient.path}/readings/latest`, { unit })
      .catch((problem) => (problem.status === 404 ? null : Promise.reject(problem)));
    const rate = latest?.change == null ? null : latest.change / CHANGE_MINUTES;
    return { readings, latest: latest && { time: latest.time, value: latest.value, rate } };
  }
  let [found, { targets }] = await Promise.all([
    load(),
    api.get(`${patient.path}/report`, { days: 1, unit }),
  ]);
  const current = currentGlucose(patient);
  const show = () => current.show(found.latest, found.readings, targets.range);
  show();
  every(SECOND, signal, show);
  every(MINUTE / 2, signal, async () => {
    // With no answer the last reading stays, and ages.
    if (!document.hidden) found = await load().catch(keepUnlessWithdrawn);
  });
  function keepUnlessWithdrawn({ status }) {
    if (status === 404) reopen().catch(() => {});
    return found;
  }
  const leave = scope === "manage" ? "Give up my access…" : "Stop following…";
  const link = (page, ...content) => h("a", { href: patient.link(page) }, content);
  return h(
    "section.card",
    h(
      "a.person.stack",
      { href: patient.link("now") },
      h(
        "div.heading",
        h("h2", name),
        h(
          "small",
          patient.isOwn ? "You" : scope === "manage" ? "You manage this account" : SCOPES[scope],
        ),
      ),
      current.element,
    ),
    grant.uploads_stopped &&
      notice("danger", link("connect", "A source of readings has stopped: see why")),
    !patient.isOwn &&
      h(
        "div.tools",
        actionButton(leave, () => askToLeave(patient, reopen), {
          tone: "quiet",
          label: `${leave}: ${name}`,
        }),
      ),
  );
}

async function askToLeave(patient, after) {
  if (patient.may("manage")) {
    const { shares } = await api.get(`${patient.path}/shares`);
    const own = shares.find(({ email }) => email === session.user.email);
    return askToStop(patient, own, after);
  }
  const action = () => api.delete(`${patient.path}/own-share`);
  return formDialog(
    `Stop following ${patient.name}?`,
    { submit: "Stop", tone: "danger", action, after },
    h("p", "You get no more of their readings or alerts, unless they share with you again."),
  );
}
