// Logging while Glycast cannot be reached. It shows no glucose, since none is known to be current.

import { isUnreachable } from "../api.js";
import { addEntry, ENTRY_FORMS } from "../sections/entry-forms.js";
import { dialogButton, setDialogSubject } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { card, failure } from "../ui/parts.js";
import { rememberedPatients } from "./last-login.js";
import { postOrKeep } from "./outbox.js";

/** In place of a page that did not load. With `patientId`, it takes entries only for that one. */
export function failureOrOfflineLog(problem, patientId = null) {
  const patients = isUnreachable(problem) ? rememberedPatients() : [];
  const shown = patients.filter(({ id }) => !patientId || id === patientId);
  return h(
    "div.stack",
    failure(problem),
    shown.map((patient) => logCard(patient, patients.length > 1 || !patient.isOwn)),
  );
}

function logCard(patient, isNamed) {
  const text = h("textarea", { name: "text", rows: 2, required: true, maxlength: 2000 });
  async function action(log, key) {
    const sent = await postOrKeep(patient, "logs", log, { key, what: log.text });
    text.value = "";
    if (sent) location.assign(`#/patients/${patient.id}/draft?id=${sent.id}`);
  }
  function add(name) {
    setDialogSubject(isNamed ? patient.name : null);
    addEntry(patient, name);
  }
  return card(
    isNamed ? `Log for ${patient.name}, to send later` : "Log now, to send later",
    h(
      "div.tools",
      Object.entries(ENTRY_FORMS).map(([name, { title }]) => dialogButton(title, () => add(name))),
    ),
    form(
      { submit: "Keep it", tone: "plain", action },
      field("Or type it", text, "You check its draft once it has been sent."),
    ),
  );
}
