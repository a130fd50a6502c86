// The insulin of a draft: what was taken, never what to take.

import { DOSE_KINDS } from "../format/words.js";
import { dialogButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { checkbox, decimal, field, fieldRow, select, timeInput, valuesIn } from "../ui/fields.js";
import { icon } from "../ui/icons.js";
import { card, notice } from "../ui/parts.js";

export function draftDoses(patient, log) {
  const questions = log.questions.filter(({ about }) => about === "dose");
  const [readers, holder] = [new Set(), h("div.stack")];

  function put(dose) {
    const time = timeInput("time", patient.zone, Date.parse(dose.time));
    const units = decimal("units", { value: dose.units, required: true });
    function read() {
      const { kind, ...values } = valuesIn(element);
      const keepsBrand = kind === dose.kind || dose.kind === "unknown";
      return { ...values, kind, time: time.instant(), brand: keepsBrand ? dose.brand : null };
    }
    function remove() {
      readers.delete(read);
      element.remove();
      add.focus();
    }
    const element = h(
      "fieldset.item",
      { "aria-label": "Dose" },
      h(
        "div.item-head",
        h("b", dose.brand ?? "Dose"),
        h(
          "button.quiet.square",
          { type: "button", "aria-label": "Remove this dose", onclick: remove },
          icon("close"),
        ),
      ),
      fieldRow(
        field("Units taken", units),
        field("Kind", select("kind", DOSE_KINDS, { value: dose.kind })),
        field("Taken at", time),
      ),
    );
    readers.add(read);
    holder.append(element);
    return units;
  }
  const add = dialogButton(
    [icon("plus"), "Add a dose"],
    () => put({ time: log.time, kind: "bolus", brand: null }).focus(),
    { tone: "quiet" },
  );
  log.doses.forEach(put);

  const element = card(
    "Insulin taken",
    questions.map(({ text }) => notice("warning", text)),
    holder,
    h("div", add),
    // Sending the doses settles every question about them, so that must be a deliberate act.
    questions.length > 0 &&
      checkbox("I have checked: this is all the insulin that was taken, and no more", null, {
        required: true,
      }),
  );
  return { element, read: () => [...readers].map((read) => read()) };
}
