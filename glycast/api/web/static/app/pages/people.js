// Everyone whose glucose the user may see, at a glance.

import { api } from "../api.js";
import { DAY, every, iso, MINUTE, now, SECOND } from "../clock.js";
import { SCOPES } from "../format/words.js";
import { currentGlucose } from "../live/current.js";
import { loadSession, openPatient, session } from "../session.js";
import { dialogButton, formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field, input, zoneSelect } from "../ui/fields.js";
import { card, empty, heading } from "../ui/parts.js";

export default async function peoplePage({ signal, reopen }) {
  await loadSession();
  const addChild = () =>
    formDialog(
      "Add a child",
      { submit: "Add", action: (child) => api.post("/v1/dependants", child), after: reopen },
      h("p", "The child's account has no login of its own. You manage it, and get its alerts."),
      field("Name", input("name", { required: true, maxlength: 200 })),
      field("Time zone", zoneSelect(session.user.timezone)),
    );
  const cards = await Promise.all(session.patients.map((grant) => personCard(grant, signal)));
  return [
    heading("People", dialogButton("Add a child", addChild)),
    cards.length
      ? h("div.columns", cards)
      : card(
          null,
          empty(
            "Nobody has shared with you yet",
            h("p", `Ask them to open Sharing and add ${session.user.email}.`),
            h("p", "If it asks for your account code, that is ", h("code", session.account_code)),
          ),
        ),
    cards.length > 1 &&
      h(
        "p.fine",
        "This page sounds alerts only for the person chosen at the top. ",
        h("a", { href: "#/account" }, "Add a notification channel"),
        " to get everyone's.",
      ),
  ];
}

async function personCard({ id, name, scope }, signal) {
  const patient = await openPatient(id);
  const { unit } = patient.glucose;
  const recent = () =>
    api.all(`${patient.path}/readings`, "readings", { from: iso(now() - DAY / 4), unit });
  let [readings, { targets }] = await Promise.all([
    recent(),
    api.get(`${patient.path}/report`, { days: 1, unit }),
  ]);
  const current = currentGlucose(patient);
  const show = () => current.show(readings.at(-1), readings, targets.range);
  show();
  every(SECOND, signal, show);
  every(MINUTE / 2, signal, async () => {
    // With no answer the last reading stays, and ages; one that is refused goes.
    if (!document.hidden)
      readings = await recent().catch(({ status }) => (status === 404 ? [] : readings));
  });
  return h(
    "a.card.person",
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
  );
}
