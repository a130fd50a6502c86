// Clinicians' notes on a patient, and discharging them.

import { api } from "../api.js";
import { joined } from "../format/words.js";
import { loadSession } from "../session.js";
import { dialogButton, formDialog, removeButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field, select } from "../ui/fields.js";
import { actionButton, form } from "../ui/form.js";
import { card, heading, list, row, toast } from "../ui/parts.js";

export default async function notesPage({ patient, refresh }) {
  const path = `${patient.path}/notes`;
  const { teams, notes: newest, next, has_own_share: hasOwnShare } = await api.get(path);
  const notes = next ? newest.concat(await api.all(path, "notes", { cursor: next })) : newest;
  const audiences = teams.filter((team) => team.takes_notes);
  const markReviewed = () =>
    api.put(`${patient.path}/review`).then(() => toast("Marked as reviewed"));
  const toRow = (note) =>
    row(
      h("p.written", note.text),
      joined(
        note.by,
        patient.zone.fullTime(note.time),
        `for ${teams.find(({ id }) => id === note.team_id)?.name ?? "you alone"}`,
      ),
      note.own &&
        removeButton(
          "Delete",
          "this note",
          note.text,
          () => api.delete(`${path}/${note.id}`),
          refresh,
        ),
    );
  const readers = audiences.length
    ? `Members of ${audiences.length > 1 ? "that team" : audiences[0].name} who see this patient`
    : "No colleague";
  const shares = [
    ...teams
      .filter((team) => team.has_share)
      .map((team) => [`/v1/teams/${team.id}/patients/${patient.id}`, team.name]),
    ...(hasOwnShare ? [[`${patient.path}/own-share`, "Your own care"]] : []),
  ];

  return [
    heading(
      "Notes",
      actionButton("Mark reviewed", markReviewed),
      dialogButton("Discharge…", () => askToDischarge(patient, shares)),
    ),
    card(
      null,
      form(
        { submit: "Add note", action: (note, key) => api.post(path, note, key).then(refresh) },
        audiences.length > 1 &&
          field(
            "For the team",
            select(
              "team_id",
              audiences.map(({ id, name }) => [id, name]),
            ),
          ),
        field(
          `New note on ${patient.name}`,
          h("textarea", { name: "text", rows: 3, required: true, maxlength: 2000 }),
          `${readers} can read it. It is also part of the patient's export.`,
        ),
      ),
    ),
    card("Earlier notes", list(notes, toRow, h("p.fine", "There are none yet."))),
  ];
}

/** `shares` gives the address that ends each of them, and its name. */
function askToDischarge(patient, shares) {
  async function after() {
    location.assign("#/triage");
    await loadSession();
    toast(`${patient.name} has been discharged.`);
  }
  formDialog(
    `Discharge ${patient.name}?`,
    { submit: "Discharge", tone: "danger", action: ({ from }) => api.delete(from), after },
    field("From", select("from", shares)),
    h("p", "That share ends at once, and only the patient can grant it again. Notes are kept."),
  );
}
