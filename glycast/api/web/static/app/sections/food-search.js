// Choosing a food from the table or the patient's own.

import { api } from "../api.js";
import { pause, SECOND } from "../clock.js";
import { number } from "../format/words.js";
import { openDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { field, input } from "../ui/fields.js";
import { notice } from "../ui/parts.js";

const TYPING_PAUSE = SECOND / 4;

/** `onChosen` gets one serving, as a draft's item. */
export function chooseFood(patient, words, onChosen) {
  const results = h("div.results", { "aria-live": "polite" });
  const box = input("q", {
    type: "search",
    value: words.slice(0, 100),
    maxlength: 100,
    oninput: search,
  });
  const dialog = openDialog("Find a food", field("Food", box), results);

  function option(item) {
    const onclick = () => {
      dialog.close();
      onChosen(item);
    };
    const serving = item.grams ? `${number(item.grams)} g` : "a serving";
    return h(
      "button",
      { onclick },
      h("span", item.food),
      h("small", `${number(item.carbs_g)} g carbs in ${serving}`),
    );
  }

  async function search() {
    const q = box.value;
    await pause(TYPING_PAUSE);
    if (q !== box.value) return;
    const show = (...content) => q === box.value && fill(results, content);
    try {
      const items = await servingsMatching(patient, q.trim());
      show(
        items.length
          ? items.map(option)
          : h("p.fine", q ? "Nothing matches. Try a plainer name." : "Type a food's name."),
      );
    } catch (problem) {
      show(notice("danger", problem.message));
    }
  }
  search();
}

async function servingsMatching({ path }, q) {
  const [own, table] = await Promise.all([
    api.get(`${path}/foods`),
    q ? api.get("/v1/foods", { q, limit: 12 }) : { foods: [] },
  ]);
  return [
    ...own.foods
      .filter(({ name }) => name.toLowerCase().includes(q.toLowerCase()))
      .map(({ name, grams, carbs_g }) => ({ food: name, grams, carbs_g, source: "saved" })),
    ...table.foods.map(({ name, serving_g, per_100_g }) => ({
      food: name,
      grams: serving_g,
      carbs_g: (per_100_g.carbs_g * serving_g) / 100,
      source: "table",
      amount_assumed: true,
    })),
  ];
}
