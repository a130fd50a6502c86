// Choosing a food from the table or the patient's own.

import { api } from "../api.js";
import { pause, SECOND } from "../clock.js";
import { joined, number } from "../format/words.js";
import { openDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { field, input } from "../ui/fields.js";
import { notice } from "../ui/parts.js";

const TYPING_PAUSE = SECOND / 4;
const SOURCES = {
  saved: "your own",
  table: "USDA's analysis",
  recipe: "a typical recipe",
  book: "a typical figure",
};

/** `onChosen` gets one serving, as a draft's item. */
export function chooseFood(patient, words, onChosen) {
  const choose = (item) => {
    dialog.close();
    onChosen(item);
  };
  const dialog = openDialog("Find a food", foodFinder(patient, words, choose));
}

/** A search box with its results. */
export function foodFinder(patient, words, onChosen, { hint = "", isTableOnly = false } = {}) {
  const results = h("div.results", { "aria-live": "polite" });
  const box = input("q", {
    type: "search",
    value: words.slice(0, 100),
    maxlength: 100,
    oninput: search,
  });

  function option(item) {
    const serving = item.grams ? `${number(item.grams)} g` : "a serving";
    return h(
      "button",
      { type: "button", onclick: () => onChosen(item) },
      h("span", item.name),
      h("small", joined(`${number(item.carbs_g)} g carbs in ${serving}`, SOURCES[item.source])),
    );
  }

  async function search() {
    const q = box.value;
    await pause(TYPING_PAUSE);
    if (q !== box.value) return;
    const show = (...content) => q === box.value && fill(results, content);
    try {
      const found = await Promise.all([
        isTableOnly ? [] : ownMatching(patient, q.trim()),
        q.trim() ? tableMatching(patient.profile, q.trim()) : [],
      ]);
      const items = found.flat();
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
  return [field("Food", box, hint), results];
}

async function ownMatching({ path }, q) {
  const { foods } = await api.get(`${path}/foods`);
  return foods
    .filter(({ name }) => name.toLowerCase().includes(q.toLowerCase()))
    .map(({ name, grams, carbs_g }) => ({ food: name, name, grams, carbs_g, source: "saved" }));
}

/** By the patient's country and language, which may not be those of whoever is looking. */
async function tableMatching({ country, language }, q) {
  const { foods } = await api.get("/v1/foods", { q, limit: 12, country, language });
  return foods.map(({ name, everyday_name, source, serving_g, per_100_g }) => ({
    food: name,
    name: everyday_name,
    grams: serving_g,
    carbs_g: (per_100_g.carbs_g * serving_g) / 100,
    source,
    amount_assumed: true,
  }));
}
