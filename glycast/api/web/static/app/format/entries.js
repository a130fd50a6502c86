// What is on a timeline, in words.

import { SECOND } from "../clock.js";
import { duration } from "./time.js";
import { count, DOSE_KINDS, joined, number, sentence, units } from "./words.js";

const EVENTS = {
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
    event.text,
  ],
  sleep: ({ start, end }) => [`Slept ${duration(Date.parse(end) - Date.parse(start))}`],
  activity: ({ steps, seconds }) => [count(steps ?? 0, "step"), duration(seconds * SECOND)],
  alerts: (alert) => [`Alert: ${alert.title.replace(/ earlier$/, "")}`],
};

/** Gives [title, detail]. `kind` is the name of the entry's route. */
export const describe = (kind, entry, patient) => DESCRIPTIONS[kind](entry, patient);
