// Saying or typing a meal, the drafts that still wait, and entries by number.

import { api } from "../api.js";
import { DAY, iso, now } from "../clock.js";
import { postOrKeep } from "../offline/outbox.js";
import { addEntry, ENTRY_FORMS } from "../sections/entry-forms.js";
import { entryLinks } from "../sections/entry-links.js";
import { entryList } from "../sections/entry-list.js";
import { photoButton } from "../sections/photo.js";
import { recorder } from "../sections/recorder.js";
import { dialogButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { badge, card, heading, linkButton, list, row } from "../ui/parts.js";

const WAITING = {
  draft: ["warning", "To confirm"],
  pending: ["neutral", "Being read"],
  failed: ["danger", "Failed"],
};

export default async function logPage({ patient, signal, refresh }) {
  const { path, zone } = patient;
  const lastDay = { from: iso(now() - DAY), unit: patient.glucose.unit };
  const [meals, doses, events, activity, ...unconfirmed] = await Promise.all([
    ...["meals", "doses", "events"].map((name) => api.all(`${path}/${name}`, name, lastDay)),
    api.all(`${path}/activity`, "epochs", lastDay),
    ...Object.keys(WAITING).map((status) => api.all(`${path}/logs`, "logs", { status })),
  ]);
  const waiting = unconfirmed.flat().sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  const draftOf = ({ id }) => `${patient.link("draft")}?id=${id}`;

  async function submit(body, key) {
    const what = body.text ?? "A recording or photo";
    const log = await postOrKeep(patient, "logs", body, { key, what });
    // With no connection it is kept on this device, and sent once there is one.
    if (!log) return refresh();
    if (!signal.aborted) location.assign(draftOf(log));
  }
  function sendClip(audio, time, key) {
    const body = new FormData();
    body.append("audio", audio, "clip");
    body.append("time", time);
    return submit(body, key);
  }
  const waitingRow = (log) =>
    row(
      [log.text || (log.has_photo ? "A photo" : "A recording"), badge(...WAITING[log.status])],
      zone.dateTime(log.time),
      linkButton("Open", draftOf(log), "quiet"),
    );

  return [
    heading(patient.isOwn ? "Log" : `Log for ${patient.name}`),
    h(
      "div.columns",
      h(
        "div.stack",
        card(
          null,
          recorder(sendClip, signal),
          photoButton(submit),
          form(
            {
              submit: patient.isOwn ? "Make a draft" : `Make a draft for ${patient.name}`,
              action: submit,
            },
            field(
              "Or type it",
              h("textarea", {
                name: "text",
                rows: 2,
                required: true,
                maxlength: 2000,
                placeholder: "Two slices of toast, and 4 units ten minutes ago",
              }),
              "In English, German, Spanish, French or Romanian. You check the draft before anything is saved.",
            ),
          ),
        ),
        waiting.length > 0 && card("Not on the timeline yet", list(waiting, waitingRow, null, 5)),
      ),
      h(
        "div.stack",
        card(
          "Enter a number",
          h(
            "div.tools",
            Object.entries(ENTRY_FORMS).map(([name, { title }]) =>
              dialogButton(title, () => addEntry(patient, name, refresh)),
            ),
          ),
        ),
        entryLinks(patient, { ...lastDay, onlyOpen: true }, refresh),
        card(
          "Last 24 hours",
          entryList(
            patient,
            { meals, doses, events, activity },
            refresh,
            h("p.fine", "Nothing has been logged."),
          ),
        ),
      ),
    ),
  ];
}
