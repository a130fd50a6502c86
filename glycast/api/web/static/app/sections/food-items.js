// The foods of a meal or a recipe, each with its weight and carbs to correct.

import { joined } from "../format/words.js";
import { dialogButton } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { checkbox, decimal, field, fieldRow, valueOf } from "../ui/fields.js";
import { icon } from "../ui/icons.js";
import { badge, notice } from "../ui/parts.js";
import { chooseFood } from "./food-search.js";

const SOURCES = {
  stated: "as you said",
  memory: "as you confirmed before",
  saved: "your own food",
  food_group: "typical of its kind",
  llm: "a language model's guess",
};

export const tenths = (amount) => (amount == null ? null : Math.round(amount * 10) / 10);

/** `items` may each have a `question`. `onChange` hears of every edit. */
export function foodItems(patient, items, onChange) {
  const rows = [];
  const holder = h("div.stack");

  function put(item, position = rows.length) {
    const row = itemRow(item, {
      onChange,
      replace: () =>
        chooseFood(patient, item.said ?? item.food, (chosen) => {
          put({ ...chosen, said: item.said }, rows.indexOf(row)).focus();
          onChange();
        }),
      remove() {
        rows.splice(rows.indexOf(row), 1);
        row.element.remove();
        add.focus();
        onChange();
      },
    });
    rows[position] = row;
    fill(
      holder,
      rows.map(({ element }) => element),
    );
    return row.element.querySelector("input");
  }
  const add = dialogButton(
    [icon("plus"), "Add a food"],
    () =>
      chooseFood(patient, "", (chosen) => {
        put(chosen).focus();
        onChange();
      }),
    { tone: "quiet" },
  );

  for (const item of items) put(item);
  return { element: [holder, h("div", add)], rows };
}

function itemRow(item, { onChange, replace, remove }) {
  const name = item.said ?? item.food;
  const assumed = item.amount_assumed && badge("warning", "Amount assumed: check it");
  const grams =
    item.grams > 0 &&
    decimal("grams", { value: tenths(item.grams), required: true, oninput: rescale });
  const carbs = decimal("item_carbs_g", {
    value: tenths(item.carbs_g),
    required: Boolean(item.question) || item.carbs_g != null,
    oninput: restate,
  });
  const unknown =
    item.question &&
    item.carbs_g == null &&
    checkbox("I don't know: leave it out of the total", null, {
      oninput: ({ target }) => (carbs.required = !target.checked),
    });
  let isStated = false;

  function rescale() {
    isStated = false;
    if (item.carbs_g != null)
      carbs.value =
        valueOf(grams) == null ? "" : tenths((item.carbs_g * valueOf(grams)) / item.grams);
    settle();
  }
  function restate() {
    isStated = true;
    settle();
  }
  function settle() {
    if (assumed) assumed.hidden = true;
    onChange();
  }
  function read() {
    const isReweighed = grams && grams.value !== grams.defaultValue;
    const sent = {
      said: item.said,
      food: item.food,
      grams: isReweighed ? valueOf(grams) : item.grams,
    };
    // Carbs that only follow from a weight are left to the server, so that they keep their source.
    return isStated || (!isReweighed && item.carbs_g === tenths(item.carbs_g))
      ? { ...sent, carbs_g: valueOf(carbs) }
      : sent;
  }

  const element = h(
    `fieldset.item${item.question || assumed ? ".doubtful" : ""}`,
    { "aria-label": name },
    h(
      "div.item-head",
      h(
        "div",
        h("b", name),
        h("small", joined(item.said && item.food, SOURCES[item.source])),
        assumed,
      ),
      h(
        "button.quiet.square",
        { type: "button", "aria-label": `Remove ${name}`, onclick: remove },
        icon("close"),
      ),
    ),
    item.question && notice("warning", item.question),
    fieldRow(
      grams && field("Weight, g", grams),
      field("Carbs, g", carbs),
      dialogButton(item.food ? "Change" : "Look it up", replace, {
        label: `${item.food ? "Change" : "Look it up"}: ${name}`,
      }),
    ),
    unknown,
  );
  return {
    element,
    name,
    read,
    carbs: () => valueOf(carbs),
    excuse: () => item.carbs_g == null && (carbs.required = false),
  };
}
