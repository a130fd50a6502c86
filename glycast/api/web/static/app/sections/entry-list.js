// A timeline's entries as a list, newest first.

import { describe } from "../format/entries.js";
import { joined } from "../format/words.js";
import { dialogButton } from "../ui/dialog.js";
import { list, row } from "../ui/parts.js";
import { editEntry } from "./entry-forms.js";

const timeOf = ({ entry }) => entry.time ?? entry.start;

/** `byRoute` holds a list for each route's name. A pump's rates are too many to list. */
export function entryList(patient, byRoute, refresh, whenEmpty) {
  const items = Object.entries(byRoute)
    .flatMap(([route, entries]) => entries.map((entry) => ({ route, entry })))
    .filter(({ entry }) => entry.kind !== "basal_rate")
    .sort((a, b) => Date.parse(timeOf(b)) - Date.parse(timeOf(a)));

  function toRow(item) {
    const [title, detail] = describe(item.route, item.entry, patient);
    const when = patient.zone.dateTime(timeOf(item));
    const edit = () => editEntry(patient, item.route, item.entry, refresh);
    const mayEdit = patient.may("manage") && item.route !== "alerts";
    return row(
      title,
      joined(when, detail),
      mayEdit && dialogButton("Edit", edit, { tone: "quiet", label: `Edit ${title}, ${when}` }),
    );
  }
  return list(items, toRow, whenEmpty, 12);
}
