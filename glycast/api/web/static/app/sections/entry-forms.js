// Adding, correcting and deleting entries by their numbers.

import { api, Problem } from "../api.js";
import { HOUR, now } from "../clock.js";
import { describe } from "../format/entries.js";
import { DOSE_KINDS } from "../format/words.js";
import { dialogButton, formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { decimal, field, fieldRow, input, select, timeInput, whole } from "../ui/fields.js";
import { toast } from "../ui/parts.js";

const needed = (value) => ({ value, required: true });
const remark = (entry) => field("Note", input("text", { value: entry.text, maxlength: 2000 }));
const glucoseField = ({ value }, { glucose }) =>
  field(`Glucose, ${glucose.unit}`, decimal("value", needed(value && glucose.number(value))));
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
  activity: {
    title: "Steps",
    route: "activity",
    list: "epochs",
    fields: () =>
      fieldRow(
        field("Steps", whole("steps", needed())),
        field("Minutes", whole("seconds", needed())),
      ),
    fixed: (_, { seconds }) => ({ seconds: seconds * 60 }),
  },
  sleep: { title: "Sleep", route: "sleep", list: "periods", fields: () => [] },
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

function entryDialog(title, shape, entry, patient, { save, ...options }) {
  const times = Object.entries(timeInputs(shape, entry, patient));
  function action(values, key) {
    const instants = Object.fromEntries(
      times.map(([, control]) => [control.name, control.instant()]),
    );
    return save({ ...values, ...instants, ...shape.fixed?.(patient, values) }, key);
  }
  return formDialog(
    title,
    { submit: "Save", action, ...options },
    shape.fields(entry, patient),
    times.map(([label, control]) => field(label, control)),
  );
}

export function addEntry(patient, name, after) {
  const shape = ENTRY_FORMS[name];
  async function save(values, id) {
    const entry = { ...values, id, ...(shape.route === "events" && { kind: name }) };
    const { rejected } = await api.post(`${patient.path}/${shape.route}`, {
      [shape.list ?? shape.route]: [entry],
    });
    if (rejected.length) throw new Problem(rejected[0].reason, 422);
    toast(`Saved: ${describe(shape.route, entry, patient)[0]}`);
  }
  entryDialog(`Add: ${shape.title.toLowerCase()}`, shape, {}, patient, { save, after });
}

export function editEntry(patient, route, entry, after) {
  const shapes = {
    meals: ENTRY_FORMS.meal,
    doses: ENTRY_FORMS.dose,
    sleep: ENTRY_FORMS.sleep,
    readings: READING_FORM,
  };
  const shape = shapes[route] ?? ENTRY_FORMS[entry.kind];
  const path = `${patient.path}/${route}/${encodeURIComponent(entry.id)}`;
  const what = `${describe(route, entry, patient)[0]}, ${patient.zone.dateTime(entry.time ?? entry.start)}`;
  function askToDelete() {
    dialog.close();
    formDialog(
      "Delete this entry?",
      { submit: "Delete", tone: "danger", action: () => api.delete(path), after },
      h("p", what),
      h("p", "It leaves the timeline, the reports and the forecasts."),
    );
  }
  const extra = dialogButton("Delete…", askToDelete, { tone: "quiet" });
  const save = (values) => api.patch(path, values);
  const dialog = entryDialog(`Correct: ${shape.title.toLowerCase()}`, shape, entry, patient, {
    save,
    after,
    extra,
  });
}
