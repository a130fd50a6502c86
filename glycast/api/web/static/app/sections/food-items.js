// The foods of a meal or a recipe: a line each, which opens to correct its weight or carbs.

import { joined, number } from "../format/words.js";
import { dialogButton } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { checkbox, decimal, field, fieldRow, valueIn } from "../ui/fields.js";
import { icon } from "../ui/icons.js";
import { foldedRow, removeButton } from "./draft-rows.js";
import { chooseFood } from "./food-search.js";

const SOURCES = {
  stated: "as you said",
  memory: "as you confirmed before",
  saved: "your own food",
  food_group: "typical of its kind",
  llm: "a language model's guess",
  label: "from its label",
  open_food_facts: "from Open Food Facts",
  table: "from USDA's analysis",
  recipe: "from a typical recipe",
  book: "a typical figure",
};

export const tenths = (amount) => (amount == null ? null : Math.round(amount * 10) / 10);

/** `onChange(position)` hears of every edit, with the place that the item had at first. */
export function foodItems(patient, items, onChange) {
  const rows = [];
  const holder = h("div.draft-rows");

  function put(item, first, position = rows.length, isOpen = true) {
    const change = (other, isOpened) => put(other, first, rows.indexOf(row), isOpened);
    const row = itemRow(item, isOpen, {
      onChange: () => onChange(first),
      swap(food) {
        change(swapped({ ...item, ...row.weighed() }, food)).focus();
        onChange(first);
      },
      search: (onChosen) => chooseFood(patient, item.name ?? item.said ?? item.food, onChosen),
      remove() {
        rows.splice(rows.indexOf(row), 1);
        row.element.remove();
        add.focus();
        onChange(first);
      },
    });
    rows[position] = Object.assign(row, { first, change });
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

  items.forEach((item, index) => {
    put(item, index, index, item.carbs_g == null);
  });
  return { element: [holder, h("div", add)], list: holder, add, rows };
}

/** Another food in an item's place. A weight that the patient gave stays as it is. */
function swapped(item, food) {
  const isWeighed = item.grams_source === "stated" && item.grams > 0 && food.grams > 0;
  const grams = isWeighed ? item.grams : food.grams;
  const others = item.alternatives?.filter((other) => other.food !== food.food) ?? [];
  const former = { food: item.food, name: item.name, grams: item.grams, carbs_g: item.carbs_g };
  return {
    ...food,
    said: item.said,
    grams,
    grams_source: isWeighed ? "stated" : null,
    carbs_g: isWeighed ? (food.carbs_g * grams) / food.grams : food.carbs_g,
    amount_assumed: !isWeighed && (food.amount_assumed ?? item.amount_assumed),
    alternatives: item.alternatives?.length ? [former, ...others] : [],
    isLookedUp: true,
  };
}

function itemRow(item, isOpen, { onChange, swap, search, remove }) {
  const name = item.said ?? item.food;
  const [detail, shownCarbs] = [h("small"), h("b.amount")];
  const grams =
    item.grams > 0 &&
    decimal("grams", { value: tenths(item.grams), required: true, oninput: rescale });
  const carbs = decimal("item_carbs_g", {
    value: tenths(item.carbs_g),
    required: true,
    oninput: restate,
  });
  const unknown =
    item.carbs_g == null &&
    checkbox("I don't know: leave it out of the total", null, {
      oninput: ({ target }) => (carbs.required = !target.checked),
    });
  // A figure that the patient gave for all of it does not follow a weight that they did not give.
  const isOwnFigure =
    item.source === "stated" && item.grams_source !== "stated" && !item.amount_assumed;
  let [isStated, isEdited] = [Boolean(item.isStated), false];
  const isReweighed = () => grams && grams.value !== grams.defaultValue;

  function rescale() {
    if (item.carbs_g != null && !isOwnFigure) {
      isStated = false;
      carbs.value =
        valueIn(grams) == null ? "" : tenths((item.carbs_g * valueIn(grams)) / item.grams);
    }
    settle();
  }
  function restate() {
    isStated = true;
    settle();
  }
  function settle() {
    isEdited = true;
    show();
    onChange();
  }
  function show() {
    const weight = grams && valueIn(grams) != null && `${number(valueIn(grams))} g`;
    const portion = !isReweighed() && item.portion?.replace(/\s/g, "") !== `${item.grams}g`;
    const isAssumed = item.amount_assumed && !isEdited;
    fill(
      detail,
      joined(portion && item.portion, weight),
      isAssumed && h("span.assumed", weight ? " · assumed" : "Amount assumed"),
    );
    fill(shownCarbs, valueIn(carbs) == null ? "?" : `${number(valueIn(carbs))} g`);
  }
  function read() {
    const sent = {
      said: item.said,
      food: item.food,
      grams: isReweighed() ? valueIn(grams) : item.grams,
    };
    // Carbs that only follow from a weight are left to the server, so that they keep their source.
    const isAsGiven = !isReweighed() && !item.isLookedUp && item.carbs_g === tenths(item.carbs_g);
    return isStated || isAsGiven ? { ...sent, carbs_g: valueIn(carbs) } : sent;
  }
  const alternative = (food) =>
    h(
      "button.plain",
      { type: "button", onclick: () => swap(food) },
      `${food.name ?? food.food}: ${number(food.carbs_g)} g`,
    );

  show();
  const element = foldedRow(
    name,
    [h("span", h("span.title", item.name ?? item.food ?? name), detail), shownCarbs],
    { isOpen },
    h("small", joined(item.said && `“${item.said}”`, SOURCES[item.source])),
    fieldRow(grams && field("Weight, g", grams), field("Carbs, g", carbs)),
    unknown,
    item.alternatives?.length > 0 &&
      h(
        "div.alternatives",
        { role: "group", "aria-label": "Or was it" },
        item.alternatives.map(alternative),
      ),
    h(
      "div.tools",
      dialogButton(item.food ? "Change" : "Look it up", () => search(swap), {
        label: `${item.food ? "Change" : "Look it up"}: ${name}`,
      }),
      removeButton(`Remove ${name}`, remove),
    ),
  );
  return {
    element,
    name,
    read,
    carbs: () => valueIn(carbs),
    weighed: () =>
      isReweighed() && { grams: valueIn(grams), carbs_g: valueIn(carbs), grams_source: "stated" },
    excuse() {
      carbs.required &&= item.carbs_g != null;
    },
  };
}
