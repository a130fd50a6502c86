// The meal of a draft. The total that is shown is the total that is confirmed.

import { number } from "../format/words.js";
import { fill, h } from "../ui/dom.js";
import { decimal, field, timeInput, valueIn } from "../ui/fields.js";
import { foldedRow, questionBox } from "./draft-rows.js";
import { foodItems, tenths } from "./food-items.js";

export function draftMeal(patient, log) {
  const meal = log.meal ?? { time: log.time, items: [], carbs_g: null, stated_carbs_g: null };
  let isOwnTotal = meal.stated_carbs_g != null;
  let recorded = {};

  const items = foodItems(patient, meal.items, (position) => {
    // A question about the whole meal is answered by any change to its foods.
    for (const { about, settle } of questions) if (about == null || about === position) settle();
    addUp();
  });
  const total = decimal("carbs_g", {
    value: meal.carbs_g,
    oninput() {
      for (const { settle } of questions) settle();
      takeOwnTotal();
    },
  });
  const shownTime = h("span.amount", patient.zone.dateTime(meal.time));
  const time = timeInput("meal_time", patient.zone, Date.parse(meal.time));
  time.addEventListener("input", () => fill(shownTime, patient.zone.dateTime(time.instant())));
  const basis = h("small", { role: "status" });
  const questions = log.questions.filter(({ about }) => about === "food").map(ask);
  const sum = () => {
    const known = items.rows.map((row) => row.carbs()).filter((carbs) => carbs != null);
    return known.length ? tenths(known.reduce((a, b) => a + b)) : null;
  };

  function ask({ text, item, choices }) {
    const isOfRecord = choices.some((choice) => choice.same_as);
    const answers = choices.map((choice) => [
      choice.label,
      choice.carbs_g != null && `${number(choice.carbs_g)} g carbs`,
      () => choose(choice, item),
    ]);
    // Where there are no carbs at all, the empty field holds back Confirm instead.
    const isBlank = meal.items.some(({ carbs_g }) => carbs_g == null);
    if (!answers.length && !isBlank)
      answers.push([log.meal ? "It is right as shown" : "I ate nothing", null, () => {}]);
    const box = questionBox(text, answers);
    return { ...box, about: item, settle: isOfRecord ? () => {} : box.settle };
  }
  function choose({ label, food, grams, carbs_g, same_as, separate }, position) {
    const row = items.rows.find(({ first }) => first === position);
    if (same_as || separate) recorded = { same_as, separate };
    else if (row) {
      const item = meal.items[position];
      const other = food && food !== item.food && { food, name: label, isLookedUp: true };
      const amount = grams !== item.grams && { grams: grams ?? item.grams, portion: null };
      const isStated = !other && carbs_g !== item.carbs_g;
      row.change({ ...item, ...other, ...amount, carbs_g, isStated, amount_assumed: false }, false);
      addUp();
    } else if (carbs_g === meal.carbs_g || (!carbs_g && !log.meal)) addUp(true);
    else {
      total.value = carbs_g ?? "";
      takeOwnTotal();
    }
  }
  /** The patient's own total stays through changes to the foods, until they ask for the sum. */
  function addUp(isAskedFor = false) {
    isOwnTotal &&= !isAskedFor && valueIn(total) != null;
    if (!isOwnTotal) total.value = sum() ?? "";
    explain();
  }
  function takeOwnTotal() {
    isOwnTotal = true;
    for (const row of items.rows) row.excuse();
    explain();
  }
  function explain() {
    const missing = items.rows.filter((row) => row.carbs() == null).map(({ name }) => `“${name}”`);
    const [low, high] = meal.carbs_range_g ?? [];
    total.required = sum() != null;
    if (isOwnTotal) {
      const useSum = h("button.link", { type: "button", onclick: () => addUp(true) }, "Use theirs");
      const differs = sum() != null && sum() !== valueIn(total);
      fill(basis, "Your own figure. ", differs && [`The foods make ${number(sum())} g. `, useSum]);
    } else if (missing.length) fill(basis, h("b", `It does not count ${missing.join(" or ")}.`));
    else if (!items.rows.length) fill(basis, "No meal will be saved.");
    else if (low < high && sum() === meal.carbs_g)
      fill(basis, `An estimate: probably ${number(low)} to ${number(high)} g.`);
    else fill(basis, "The sum of the foods. You can type over it.");
  }
  function read() {
    const carbs = valueIn(total);
    if (!items.rows.length && carbs == null) return null;
    return {
      ...recorded,
      time: time.instant(),
      items: items.rows.map((row) => row.read()),
      stated_carbs_g: isOwnTotal ? carbs : null,
    };
  }

  explain();
  return {
    questions: questions.map(({ element }) => element),
    rows: items.list,
    time: foldedRow("Eaten", [h("span", "Eaten"), shownTime], {}, field("Eaten at", time)),
    add: items.add,
    total: [field("Total carbs, g", total), basis],
    read,
  };
}
