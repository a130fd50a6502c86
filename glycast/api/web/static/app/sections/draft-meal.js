// The meal of a draft. The total that is shown is the total that is confirmed.

import { fill, h } from "../ui/dom.js";
import { checkbox, decimal, field, timeInput, valueOf } from "../ui/fields.js";
import { card, notice } from "../ui/parts.js";
import { foodItems, tenths } from "./food-items.js";

export function draftMeal(patient, log) {
  const meal = log.meal ?? { time: log.time, items: [], carbs_g: null, stated_carbs_g: null };
  const questions = log.questions.filter(({ about }) => about === "food");
  const general = questions.filter(({ item }) => item == null);
  const asked = (item, index) => ({
    ...item,
    question: questions.find((question) => question.item === index)?.text,
  });
  let isOwnTotal = meal.stated_carbs_g != null;

  const items = foodItems(patient, meal.items.map(asked), addUp);
  const total = decimal("carbs_g", { value: meal.carbs_g, oninput: takeOwnTotal });
  const time = timeInput("meal_time", patient.zone, Date.parse(meal.time));
  const basis = h("small", { role: "status" });
  const sum = () => {
    const known = items.rows.map((row) => row.carbs()).filter((carbs) => carbs != null);
    return known.length ? tenths(known.reduce((a, b) => a + b)) : null;
  };

  function addUp() {
    isOwnTotal = false;
    total.value = sum() ?? "";
    explain();
  }
  function takeOwnTotal() {
    isOwnTotal = true;
    for (const row of items.rows) row.excuse();
    explain();
  }
  function explain() {
    const missing = items.rows.filter((row) => row.carbs() == null).map(({ name }) => `“${name}”`);
    total.required = sum() != null;
    if (isOwnTotal) fill(basis, "The total is your own figure, not the foods' sum.");
    else if (missing.length)
      fill(basis, h("b", `The total does not count ${missing.join(" or ")}.`));
    else
      fill(
        basis,
        items.rows.length
          ? "The foods' sum, which is an estimate. You can type over it."
          : "No meal will be saved.",
      );
  }
  function read() {
    const carbs = valueOf(total);
    if (!items.rows.length && carbs == null) return null;
    // The server takes the draft's own total, sent with new items, as a wish for their sum.
    if (isOwnTotal && carbs === meal.carbs_g) return { time: time.instant(), carbs_g: carbs };
    const isStated = isOwnTotal || meal.stated_carbs_g != null;
    return {
      time: time.instant(),
      items: items.rows.map((row) => row.read()),
      carbs_g: isStated ? carbs : null,
    };
  }

  explain();
  const element = card(
    "Food",
    general.map(({ text }) => notice("warning", text)),
    items.element,
    h("div.total", field("Total carbs, g", total), basis),
    field("Eaten at", time),
    general.length > 0 && checkbox("I have checked the food", null, { required: true }),
  );
  return { element, read };
}
