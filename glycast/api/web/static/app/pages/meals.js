// What glucose did after meals: by time of day, and meal by meal.

import { address, api } from "../api.js";
import { key } from "../charts/chart.js";
import { responseChart } from "../charts/meal-response.js";
import { roundAxis } from "../charts/ticks.js";
import { HOUR, iso } from "../clock.js";
import { count, joined, number, sentence } from "../format/words.js";
import { lastDaysOf, MOST_LISTED_DAYS, reportFrame } from "../sections/report-frame.js";
import { targetsOf } from "../sections/targets.js";
import { h } from "../ui/dom.js";
import { badge, card, choices, empty, linkButton, table } from "../ui/parts.js";

const ORDERS = {
  newest: ["Newest", (a, b) => Date.parse(b.time) - Date.parse(a.time)],
  rise: ["Largest rise", (a, b) => (b.rise ?? -1e3) - (a.rise ?? -1e3)],
};

export default async function mealsPage(context) {
  const { patient, query, go } = context;
  const { glucose } = patient;
  const [asked, cut] = lastDaysOf(context, MOST_LISTED_DAYS);
  const [{ meals, slots, minutes }, targets] = await Promise.all([
    api.get(`${patient.path}/meal-responses`, asked),
    targetsOf(patient),
  ]);
  const range = [targets.low, targets.high];
  if (!meals.length) {
    const log = patient.may("manage") && linkButton("Log a meal", patient.link("log"), "primary");
    return [
      reportFrame(context, "meals"),
      card(
        null,
        empty(
          "No meals in this period",
          h("p", "Meals that are logged or imported appear here."),
          log,
        ),
      ),
    ];
  }
  const measured = slots.filter((slot) => slot.p50.some((change) => change != null));
  const axis = roundAxis(measured.flatMap((slot) => [...slot.p25, ...slot.p50, ...slot.p75]));
  const slotCard = (slot) =>
    card(
      null,
      h(
        "div",
        h("h2", sentence(slot.slot)),
        h(
          "small",
          `${count(slot.meals, "meal")} · typically ${number(slot.carbs_g)} g, and a peak of ${glucose.change(slot.rise)} ${glucose.unit}`,
        ),
      ),
      responseChart(patient, slot, minutes, axis),
    );
  const order = query.order === "rise" ? "rise" : "newest";

  return [
    reportFrame(context, "meals"),
    cut,
    measured.length > 0 && h("p", "How glucose usually moved in the three hours after a meal."),
    measured.length > 0 && h("div.slots", measured.map(slotCard)),
    measured.length > 0 &&
      h(
        "p.legend",
        key("median", "The middle meal"),
        key("inner", "Half of the meals"),
        "Meals within 2 hours of another are left out of these curves.",
      ),
    card(
      null,
      h(
        "div.heading",
        h("h2", `Each meal, ${glucose.unit}`),
        choices(
          "Order",
          Object.entries(ORDERS).map(([own, [text]]) => [
            text,
            own === order,
            () => go({ order: own }),
          ]),
        ),
      ),
      table(
        "Meals",
        [
          "When",
          "#Carbs, g",
          "#Rise",
          "#Before",
          "#Peak",
          "#Lowest",
          "#After 2 h",
          "#Peak at, min",
          "#Bolus, units",
          "Food",
        ],
        meals.sort(ORDERS[order][1]).map((meal) => mealRow(patient, meal, range)),
      ),
      h("p.fine", "The bolus is what was taken within 30 minutes of the meal."),
    ),
  ];
}

function mealRow({ glucose, zone, link }, meal, range) {
  const around = address(link("history"), {
    minutes: 360,
    to: iso(Date.parse(meal.time) + 4.5 * HOUR),
  });
  const lowest = glucose.number(meal.lowest);
  return [
    h("a.nowrap", { href: around }, zone.dateTime(meal.time)),
    number(meal.carbs_g),
    h("b", glucose.change(meal.rise)),
    glucose.number(meal.baseline),
    glucose.number(meal.peak),
    meal.lowest != null && glucose.band(meal.lowest, range).endsWith("low")
      ? badge("danger", `Low: ${lowest}`)
      : lowest,
    glucose.number(meal.after_2h),
    number(meal.minutes_to_peak),
    number(meal.bolus_units, 1),
    h("small", joined(meal.description, meal.overlapped && "near another meal")),
  ];
}
