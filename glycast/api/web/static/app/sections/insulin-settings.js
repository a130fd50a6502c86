// How strongly the forecast takes insulin and food to act, and a form to say otherwise.

import { api } from "../api.js";
import { number } from "../format/words.js";
import { h } from "../ui/dom.js";
import { decimal, field, fieldRow, select } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { card, stat, stats, toast } from "../ui/parts.js";

const SOURCES = {
  settings: "as set here",
  loop_profile: "from the loop's profile",
  learnt: "from the last four weeks",
  daily_dose: "from the daily dose",
  typical: "as a typical adult's, until more is logged",
};
const TYPES = {
  rapid: "Rapid, such as NovoRapid or Humalog",
  ultra_rapid: "Ultra-rapid: Fiasp or Lyumjev",
  inhaled: "Inhaled: Afrezza",
  regular: "Regular, such as Actrapid",
};

/** An estimate is not given as a number, which someone might dose by. */
const inUse = (label, stated, source) =>
  stat(
    label,
    ["settings", "loop_profile"].includes(source) ? stated : "Worked out",
    SOURCES[source],
  );

export async function insulinSettings(patient, refresh) {
  const { glucose } = patient;
  const path = `${patient.path}/insulin-settings`;
  const { in_use: used, ...told } = await api.get(path, { unit: glucose.unit });
  async function action(values) {
    await api.put(path, { unit: glucose.unit, ...values });
    toast("Saved");
    await refresh();
  }
  return card(
    "Insulin and food",
    stats(
      inUse("Sensitivity", `${glucose.text(used.sensitivity)} a unit`, used.sensitivity_source),
      inUse("Carb ratio", `${number(used.carb_ratio, 1)} g a unit`, used.carb_ratio_source),
    ),
    h(
      "p.fine",
      "These shape the line “if nothing more is eaten” and the insulin warning. Glycast never suggests a dose from them.",
    ),
    patient.may("manage") &&
      form(
        { submit: "Save", action, tone: "plain" },
        fieldRow(
          field(
            `Sensitivity, ${glucose.unit} a unit`,
            decimal("sensitivity", { value: told.sensitivity }),
          ),
          field("Carb ratio, g a unit", decimal("carb_ratio", { value: told.carb_ratio })),
        ),
        field(
          "Mealtime insulin",
          select(
            "insulin_type",
            { "": "As the doses say", ...TYPES },
            { value: told.insulin_type },
          ),
          "Leave a box empty to have it worked out.",
        ),
      ),
  );
}
