// Carbs and insulin, added up.

import { api } from "../api.js";
import { every, MINUTE } from "../clock.js";
import { count, number } from "../format/words.js";
import { h } from "../ui/dom.js";
import { card, loaded, stat, stats } from "../ui/parts.js";

const AMOUNTS = {
  carbs_g: "Carbs",
  bolus_units: "Bolus insulin",
  basal_units: "Basal insulin",
  other_units: "Other insulin",
  insulin_units: "All insulin",
};
const SHORT_NAMES = {
  carbs_g: "Carbs",
  bolus_units: "Bolus",
  basal_units: "Basal",
  other_units: "Other",
};

export const hasAmounts = (amounts) => Object.keys(AMOUNTS).some((name) => amounts?.[name]);

/** Of a day, a total or an average. What was never logged is left out, and not shown as zero. */
export function amountStats(amounts) {
  const logged = Object.keys(AMOUNTS).filter((name) => amounts[name]);
  const kinds = logged.filter((name) => name !== "carbs_g" && name !== "insulin_units");
  const toStat = (name) =>
    stat(
      AMOUNTS[name],
      amounts.text[name],
      amounts.days && `over ${count(amounts.days[name], "day")}`,
    );
  return [
    stats(logged.filter((name) => name !== "insulin_units" || kinds.length > 1).map(toStat)),
    amounts.basal_unknown_hours > 0 &&
      h(
        "p.fine",
        `The pump's rate is not known for ${number(amounts.basal_unknown_hours, 1)} hours, so more basal insulin may have been given.`,
      ),
  ];
}

/** A day's amounts as [name, text], for a small space. */
export const amountPairs = (day) =>
  Object.entries(SHORT_NAMES)
    .filter(([name]) => day[name])
    .map(([name, label]) => [
      name === "basal_units" && day.basal_unknown_hours ? "Basal, in part" : label,
      day.text[name],
    ]);

/** Keeps itself up to date, and `.reload()` does so at once. Empty if only glucose is shared. */
export function todaysTotals(patient, signal) {
  const section = loaded(async () => {
    if (!patient.may("all")) return null;
    const { total } = await api.get(`${patient.path}/report/totals`, { days: 1 });
    return card(
      "Logged today",
      hasAmounts(total) ? amountStats(total) : h("p.fine", "No carbs or insulin since midnight."),
    );
  });
  every(MINUTE, signal, section.reload);
  return section;
}
