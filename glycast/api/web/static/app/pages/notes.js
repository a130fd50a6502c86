// Clinicians' notes on a patient.

import { api } from "../api.js";
import { removeButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field } from "../ui/fields.js";
import { actionButton, form } from "../ui/form.js";
import { card, heading, list, row, toast } from "../ui/parts.js";

export default async function notesPage({ patient, refresh }) {
  const path = `${patient.path}/notes`;
  const notes = await api.all(path, "notes");
  const markReviewed = () =>
    api.put(`${patient.path}/review`).then(() => toast("Marked as reviewed"));
  const toRow = (note) =>
    row(
      h("p.written", note.text),
      `${note.by} · ${patient.zone.fullTime(note.time)}`,
      note.own &&
        removeButton(
          "Delete",
          "this note",
          note.text,
          () => api.delete(`${path}/${note.id}`),
          refresh,
        ),
    );

  return [
    heading("Notes", actionButton("Mark reviewed", markReviewed)),
    card(
      null,
      form(
        { submit: "Add note", action: (note, key) => api.post(path, note, key).then(refresh) },
        field(
          "New note",
          h("textarea", { name: "text", rows: 3, required: true, maxlength: 2000 }),
          "Your teammates can read it, and it is part of the patient's export.",
        ),
      ),
    ),
    card("Earlier notes", list(notes, toRow, h("p.fine", "There are none yet."))),
  ];
}
