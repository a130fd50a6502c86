// A timeline's entries as a list, newest first.

import { HOUR, MINUTE } from "../clock.js";
import { describe } from "../format/entries.js";
import { joined } from "../format/words.js";
import { dialogButton } from "../ui/dialog.js";
import { linkButton, list, row } from "../ui/parts.js";
import { editEntry } from "./entry-forms.js";

const LINKABLE = ["meals", "doses"];
const timeOf = ({ entry }) => entry.time ?? entry.start;

/** A watch's epochs follow one another closely, and are too many to list. A sum has no id. */
function single(epochs) {
  const times = epochs.map(({ time }) => Date.parse(time));
  const isRun = (n) => times[n + 2] - times[n] <= 30 * MINUTE;
  return epochs.filter(({ id }, n) => id && ![n - 2, n - 1, n].some(isRun));
}

/** `byRoute` holds a list for each route's name. A pump's rates are too many to list. */
export function entryList(patient, byRoute, refresh, whenEmpty) {
  const items = Object.entries({ ...byRoute, activity: single(byRoute.activity ?? []) })
    .flatMap(([route, entries]) => entries.map((entry) => ({ route, entry })))
    .filter(({ entry }) => entry.kind !== "basal_rate")
    .sort((a, b) => Date.parse(timeOf(b)) - Date.parse(timeOf(a)));

  const near = ({ route, entry }) =>
    items
      .filter((other) => other.route === route && other.entry !== entry && LINKABLE.includes(route))
      .filter((other) => Math.abs(Date.parse(timeOf(other)) - Date.parse(entry.time)) < 4 * HOUR)
      .map((other) => other.entry);

  function toRow(item) {
    const [title, detail] = describe(item.route, item.entry, patient);
    const when = patient.zone.dateTime(timeOf(item));
    const edit = () => editEntry(patient, item.route, item.entry, refresh, near(item));
    const mayEdit = patient.may("manage") && item.route !== "alerts";
    // A logged meal's id is its log's and a number. The log has the words and any photo.
    const isLogged = mayEdit && item.route === "meals" && item.entry.source === "log";
    const log = `${patient.link("draft")}?id=${item.entry.id?.split("-")[0]}`;
    return row(
      title,
      joined(when, detail),
      isLogged && linkButton("Its log", log, "quiet"),
      mayEdit && dialogButton("Edit", edit, { tone: "quiet", label: `Edit ${title}, ${when}` }),
    );
  }
  return list(items, toRow, whenEmpty, 12);
}
