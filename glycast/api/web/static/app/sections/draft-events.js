// The finger tests, ketones and sensor changes of a draft.

import { joined, number, sentence } from "../format/words.js";
import { fill, h } from "../ui/dom.js";
import { decimal, field, fieldRow, timeInput, valueIn } from "../ui/fields.js";
import { foldedRow, removeButton } from "./draft-rows.js";

const TITLES = { meter_glucose: "Finger test", ketones: "Ketones" };
const unitOf = (event) => event.unit ?? "mmol/L";
const titleOf = (event) => TITLES[event.kind] ?? sentence(event.kind);
const amountOf = (event) => event.value != null && `${number(event.value, 1)} ${unitOf(event)}`;

export const eventSummary = (event) => joined(titleOf(event), amountOf(event));

export function draftEvents(patient, log) {
  const readers = new Set();

  function eventRow(event) {
    const time = timeInput("event_time", patient.zone, Date.parse(event.time));
    const value = event.value != null && decimal("value", { value: event.value, required: true });
    const read = () => ({ ...event, time: time.instant(), value: value ? valueIn(value) : null });
    const summary = h("span.line");
    function show() {
      const shown = time.value ? read() : event;
      const when = h("small", patient.zone.dateTime(shown.time));
      fill(
        summary,
        h("span", h("span.title", titleOf(shown)), when),
        h("b.amount", amountOf(shown)),
      );
    }
    function remove() {
      readers.delete(read);
      element.remove();
    }
    const element = foldedRow(
      titleOf(event),
      summary,
      {},
      fieldRow(value && field(`Value, ${unitOf(event)}`, value), field("Time", time)),
      h("div.tools", removeButton(`Remove: ${titleOf(event)}`, remove)),
    );
    element.addEventListener("input", show);
    show();
    readers.add(read);
    return element;
  }

  const rows = h("div.draft-rows", log.events.map(eventRow));
  return { rows, read: () => [...readers].map((read) => read()) };
}
