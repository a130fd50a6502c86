// Adding, correcting and deleting entries by their numbers.

import { api, Problem } from "../api.js";
import { HOUR, now } from "../clock.js";
import { describe } from "../format/entries.js";
import { DOSE_KINDS } from "../format/words.js";
import { postOrKeep } from "../offline/outbox.js";
import { dialogButton, formDialog, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import {
  decimal,
  field,
  fieldRow,
  input,
  select,
  timeInput,
  valuesIn,
  whole,
} from "../ui/fields.js";
import { form } from "../ui/form.js";
import { toast } from "../ui/parts.js";
import { decide } from "./entry-links.js";
import { answersAbout } from "./entry-questions.js";

const needed = (value) => ({ value, required: true });
const remark = (entry) => field("Note", input("text", { value: entry.text, maxlength: 2000 }));
const glucoseField = ({ value }, { glucose }) =>
  field(`Glucose, ${glucose.unit}`, decimal("value", needed(value && glucose.number(value))));
const period = (event) => [
  field("Minutes", decimal("duration_minutes", { value: event.duration_minutes })),
  remark(event),
];
const inViewersUnit = ({ glucose }) => ({ unit: glucose.unit });

/** `route` is also the name of the list in a batch, unless `list` says otherwise. */
export const ENTRY_FORMS = {
  meal: {
    title: "Carbs",
    route: "meals",
    fields: (meal) => [
      fieldRow(
        field("Carbs, g", decimal("carbs_g", needed(meal.carbs_g))),
        field("Protein, g", decimal("protein_g", { value: meal.protein_g })),
        field("Fat, g", decimal("fat_g", { value: meal.fat_g })),
      ),
      field("What it was", input("description", { value: meal.description, maxlength: 2000 })),
    ],
  },
  dose: {
    title: "Insulin",
    route: "doses",
    fields: (dose) => [
      fieldRow(
        field("Units taken", decimal("units", needed(dose.units))),
        field("Kind", select("kind", DOSE_KINDS, { value: dose.kind })),
      ),
      field("Brand", input("brand", { value: dose.brand, maxlength: 200 })),
    ],
  },
  meter_glucose: {
    title: "Meter reading",
    route: "events",
    fixed: inViewersUnit,
    fields: (event, patient) => [glucoseField(event, patient), remark(event)],
  },
  ketones: {
    title: "Ketones",
    route: "events",
    fields: (event) => [
      field("Blood ketones, mmol/L", decimal("value", needed(event.value))),
      remark(event),
    ],
  },
  note: {
    title: "Note",
    route: "events",
    fields: (event) => field("Note", input("text", { ...needed(event.text), maxlength: 2000 })),
  },
  sensor_change: { title: "Sensor change", route: "events", fields: remark },
  site_change: { title: "Site change", route: "events", fields: remark },
  exercise: { title: "Exercise", route: "events", fields: period },
  activity: {
    title: "Steps",
    route: "activity",
    list: "epochs",
    fields: ({ steps, seconds }) =>
      fieldRow(
        field("Steps", whole("steps", needed(steps))),
        field("Minutes", whole("seconds", needed(seconds && Math.ceil(seconds / 60)))),
      ),
    fixed: (_, { seconds }) => ({ seconds: seconds * 60 }),
  },
  sleep: { title: "Sleep", route: "sleep", list: "periods", fields: () => [] },
};

// These come from a loop, so they can be corrected here but are not offered.
const LOOP_FORMS = {
  insulin_change: { title: "Insulin change", route: "events", fields: remark },
  pump_battery_change: { title: "Pump battery change", route: "events", fields: remark },
  temporary_target: { title: "Temporary target", route: "events", fields: period },
  override: { title: "Override", route: "events", fields: period },
};

const READING_FORM = {
  title: "Sensor reading",
  route: "readings",
  fields: glucoseField,
  fixed: inViewersUnit,
};

function timeInputs({ route }, entry, { zone }) {
  const at = (name, otherwise) =>
    timeInput(name, zone, entry[name] ? Date.parse(entry[name]) : otherwise);
  if (route === "sleep")
    return { "Fell asleep": at("start", now() - 8 * HOUR), Woke: at("end", now()) };
  return route === "readings" ? {} : { Time: at("time", now()) };
}

/** `save(values, key)` gives false to leave the dialog open, with all that was typed. */
function entryDialog(title, shape, entry, patient, { save, after, extra = null }) {
  const times = Object.entries(timeInputs(shape, entry, patient));
  const withTimes = (values) => ({
    ...values,
    ...Object.fromEntries(times.map(([, control]) => [control.name, control.instant()])),
    ...shape.fixed?.(patient, values),
  });
  async function action(values, key) {
    if ((await save(withTimes(values), key, untouched)) === false) return;
    dialog.close();
    await after?.();
  }
  const element = form(
    { submit: "Save", action, extra },
    shape.fields(entry, patient),
    times.map(([label, control]) => field(label, control)),
  );
  const untouched = withTimes(valuesIn(element));
  const dialog = openDialog(title, element);
  return dialog;
}

export function addEntry(patient, name, after) {
  const shape = ENTRY_FORMS[name];
  async function save(values, id) {
    const entry = { ...values, id, ...(shape.route === "events" && { kind: name }) };
    const answers = await answersAbout(patient, name, entry, { isNew: true });
    if (!answers) return false;
    const what = describe(shape.route, entry, patient)[0];
    const batch = { [shape.list ?? shape.route]: [{ ...entry, ...answers }] };
    const answer = await postOrKeep(patient, shape.route, batch, { key: id, what });
    if (answer?.rejected.length) throw new Problem(answer.rejected[0].reason, 422);
    const link = answer?.links?.[0];
    if (link) toast(`Saved: ${what}. ${link.text}`, "warning");
    else if (answer) toast(`Saved: ${what}`);
  }
  entryDialog(`Add ${shape.title.toLowerCase()}`, shape, {}, patient, { save, after });
}

const FORM_OF_ROUTE = { meals: "meal", doses: "dose", sleep: "sleep", activity: "activity" };

/** `others` are the entries of its list that it could be a copy of. */
export function editEntry(patient, route, entry, after, others = []) {
  const name = FORM_OF_ROUTE[route] ?? entry.kind;
  const shape = route === "readings" ? READING_FORM : (ENTRY_FORMS[name] ?? LOOP_FORMS[name]);
  const path = `${patient.path}/${route}/${encodeURIComponent(entry.id)}`;
  const inWords = (one) =>
    `${describe(route, one, patient)[0]}, ${patient.zone.dateTime(one.time ?? one.start)}`;
  function askToDelete() {
    dialog.close();
    formDialog(
      "Delete this entry?",
      { submit: "Delete", tone: "danger", action: () => api.delete(path), after },
      h("p", inWords(entry)),
      h("p", "It leaves the timeline, the reports and the forecasts."),
    );
  }
  function askForOriginal() {
    dialog.close();
    const action = ({ original }) => decide(patient, route, [original, entry.id], true);
    const options = others.map((other) => [other.id, inWords(other)]);
    formDialog(
      "Count two entries once",
      { submit: "Count once", action, after },
      field(`${inWords(entry)}, is the same as`, select("original", options)),
    );
  }
  async function save(values, _key, untouched) {
    if (name === "dose" && (values.units !== entry.units || values.kind !== entry.kind)) {
      const dose = { ...values, id: entry.id };
      if (!(await answersAbout(patient, name, dose, { isNew: false }))) return false;
    }
    // Only what was changed here, so that a change made on another device meanwhile stays.
    const changed = Object.entries(values).filter(
      ([key, value]) => value !== untouched[key] || key === "unit" || route === "readings",
    );
    const { warnings } = await api.patch(path, Object.fromEntries(changed));
    if (warnings) toast(warnings.join(" "), "warning");
  }
  const extra = [
    others.length > 0 && dialogButton("Same as…", askForOriginal, { tone: "quiet" }),
    dialogButton("Delete…", askToDelete, { tone: "quiet" }),
  ];
  const dialog = entryDialog(`Correct ${shape.title.toLowerCase()}`, shape, entry, patient, {
    save,
    after,
    extra,
  });
}
