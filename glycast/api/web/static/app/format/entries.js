// What is on a timeline, in words.

import { MINUTE, SECOND } from "../clock.js";
import { duration } from "./time.js";
import { count, DOSE_KINDS, joined, number, sentence, units } from "./words.js";

function period({ kind, duration_minutes, target_low, target_high }, { glucose }) {
  if (duration_minutes === 0) return `${sentence(kind)} ended`;
  if (target_low == null) return sentence(kind);
  const from = target_low === target_high ? "" : `${glucose.number(target_low)} to `;
  return `${sentence(kind)}: ${from}${glucose.text(target_high ?? target_low)}`;
}

const EVENTS = {
  temporary_target: period,
  override: period,
  meter_glucose: (event, { glucose }) => `Meter: ${glucose.text(event.value)}`,
  ketones: (event) => `Ketones: ${number(event.value, 1)} mmol/L`,
};

const DESCRIPTIONS = {
  readings: (reading, { glucose }) => [glucose.text(reading.value)],
  meals: (meal) => [`${number(meal.carbs_g, 1)} g carbs`, meal.description],
  doses: (dose) =>
    dose.kind === "basal_rate"
      ? [`${units(dose.units_per_hour)} an hour`, "Basal rate"]
      : [
          units(dose.units),
          joined(dose.kind === "unknown" ? "Insulin" : DOSE_KINDS[dose.kind], dose.brand),
        ],
  events: (event, patient) => [
    EVENTS[event.kind]?.(event, patient) ?? sentence(event.kind),
    joined(event.duration_minutes > 0 && duration(event.duration_minutes * MINUTE), event.text),
  ],
  sleep: ({ start, end }) => [`Slept ${duration(Date.parse(end) - Date.parse(start))}`],
  activity: ({ steps, seconds }) => [count(steps ?? 0, "step"), duration(seconds * SECOND)],
  alerts: (alert) => [`Alert: ${alert.title.replace(/ earlier$/, "")}`],
};

/** Gives [title, detail]. `kind` is the name of the entry's route. */
export const describe = (kind, entry, patient) => DESCRIPTIONS[kind](entry, patient);
