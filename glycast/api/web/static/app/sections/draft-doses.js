// The insulin of a draft: what was taken, never what to take.

import { DOSE_KINDS, joined, units } from "../format/words.js";
import { dialogButton } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { decimal, field, fieldRow, select, timeInput, valueIn } from "../ui/fields.js";
import { icon } from "../ui/icons.js";
import { foldedRow, questionBox, removeButton } from "./draft-rows.js";

export function draftDoses(patient, log) {
  const [readers, holder] = [new Set(), h("div.draft-rows")];
  const asked = log.questions.filter(({ about }) => about === "dose");

  function put(dose, isOpen = dose.units == null) {
    const time = timeInput("time", patient.zone, Date.parse(dose.time));
    const amount = decimal("units", { value: dose.units, required: true });
    const kind = select("kind", DOSE_KINDS, { value: dose.kind });
    const summary = h("span.line");
    function read() {
      const keepsBrand = kind.value === dose.kind || dose.kind === "unknown";
      const brand = keepsBrand ? dose.brand : null;
      const { same_as, separate } = dose;
      const typed = { units: valueIn(amount), kind: kind.value, time: time.instant() };
      return { ...typed, brand, same_as, separate };
    }
    function show() {
      const shown = time.value ? read() : dose;
      const what = joined(DOSE_KINDS[shown.kind], patient.zone.dateTime(shown.time));
      fill(
        summary,
        h("span", h("span.title", shown.brand ?? "Insulin taken"), h("small", what)),
        h("b.amount", shown.units == null ? "?" : units(shown.units)),
      );
    }
    function remove() {
      readers.delete(read);
      element.remove();
      add.focus();
    }
    const element = foldedRow(
      "Dose",
      summary,
      { isOpen },
      fieldRow(field("Units taken", amount), field("Kind", kind), field("Taken at", time)),
      h("div.tools", removeButton("Remove this dose", remove)),
    );
    element.addEventListener("input", show);
    show();
    readers.add(read);
    holder.append(element);
    return amount;
  }
  function putAll(doses) {
    readers.clear();
    fill(holder);
    for (const dose of doses) put(dose);
  }
  // Sending the doses settles every question about them, so each needs an answer of its own.
  function ask({ text, choices }) {
    const isAsDrafted = ({ doses }) => JSON.stringify(doses) === JSON.stringify(log.doses);
    const others = choices.filter((choice) => !isAsDrafted(choice));
    const answers = others.map(({ label, doses }) => [label, null, () => putAll(doses)]);
    const asShown = () => readers.size || putAll(log.doses);
    const isOfRecord = others.some(({ doses }) => doses.some((dose) => dose.same_as));
    if (!isOfRecord) answers.unshift(["As checked below", null, asShown]);
    return questionBox(text, answers).element;
  }
  const add = dialogButton(
    [icon("plus"), "Add a dose"],
    () => put({ time: log.time, kind: "bolus", brand: null }).focus(),
    { tone: "quiet" },
  );

  putAll(log.doses);
  const read = () => [...readers].map((one) => one());
  return { questions: asked.map(ask), rows: holder, add, read };
}
