// The patient's own foods and recipes, and looking a food up.

import { api } from "../api.js";
import { joined, number } from "../format/words.js";
import { foodItems } from "../sections/food-items.js";
import { foodFinder } from "../sections/food-search.js";
import { dialogButton, formDialog, removeButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { decimal, field, fieldRow, input } from "../ui/fields.js";
import { card, empty, heading, list, row } from "../ui/parts.js";

const nameField = (value) =>
  field(
    "Name",
    input("name", { value, required: true, maxlength: 200 }),
    "As you would say it in a log.",
  );

export default async function foodsPage({ patient, refresh }) {
  const path = `${patient.path}/foods`;
  const { foods } = await api.get(path);
  const save = (id, food) =>
    id ? api.put(`${path}/${id}`, food) : api.post(`${path}?replace=false`, food);

  function editFood(food) {
    const amount = (label, name, required) =>
      field(label, decimal(name, { value: food[name], required }));
    const action = (values) => save(food.id, { glycemic_index: food.glycemic_index, ...values });
    formDialog(
      food.id ? "Change a food" : "Add a food",
      { submit: "Save", action, after: refresh },
      nameField(food.name),
      h("h3", "In one serving"),
      fieldRow(amount("Carbs, g", "carbs_g", true), amount("Weight, g", "grams")),
      fieldRow(
        amount("Protein, g", "protein_g"),
        amount("Fat, g", "fat_g"),
        amount("kcal", "kcal"),
      ),
    );
  }
  function editRecipe(recipe) {
    const total = h("p.fine", { "aria-live": "polite" });
    const servings = decimal("servings", {
      value: recipe.servings ?? 1,
      required: true,
      oninput: showTotal,
    });
    const items = foodItems(patient, recipe.ingredients ?? [], showTotal);
    function showTotal() {
      const carbs = items.rows.reduce((sum, item) => sum + (item.carbs() ?? 0), 0);
      const each = carbs / Number(servings.value.replace(",", "."));
      total.textContent = joined(
        `${number(carbs)} g carbs in all`,
        Number.isFinite(each) && `${number(each, 1)} g a serving`,
      );
    }
    const action = ({ name, servings, cooked_g }) =>
      save(recipe.id, {
        name,
        servings,
        cooked_g,
        ingredients: items.rows.map((item) => item.read()),
      });
    showTotal();
    formDialog(
      recipe.id ? "Change a recipe" : "Add a recipe",
      { submit: "Save", action, after: refresh },
      nameField(recipe.name),
      h("h3", "Ingredients"),
      items.element,
      field("Servings that it makes", servings),
      field(
        "Weight of all of it once cooked, g",
        decimal("cooked_g", { value: recipe.cooked_g }),
        "Weigh it if you will log it by weight. Left empty, it is estimated from the ingredients.",
      ),
      total,
    );
  }
  const toRow = (food) =>
    row(
      food.name,
      joined(
        `${number(food.carbs_g, 1)} g carbs a serving`,
        food.grams &&
          `${food.ingredients && !food.cooked_g ? "about " : ""}${number(food.grams)} g`,
        food.ingredients?.map((item) => item.name ?? item.food ?? item.said).join(", "),
      ),
      dialogButton("Change", () => (food.ingredients ? editRecipe(food) : editFood(food)), {
        tone: "quiet",
        label: `Change ${food.name}`,
      }),
      removeButton(
        "Delete",
        food.name,
        "Meals that are already logged stay as they are.",
        () => api.delete(`${path}/${food.id}`),
        refresh,
      ),
    );
  const saveAsOwn = ({ name, grams, carbs_g }) =>
    editFood({ name, grams, carbs_g: Math.round(carbs_g * 10) / 10 });

  return [
    heading(
      "Foods",
      dialogButton("Add a recipe", () => editRecipe({})),
      dialogButton("Add a food", () => editFood({}), { tone: "primary" }),
    ),
    card(
      "Your own",
      list(
        foods,
        toRow,
        empty(
          "No foods of your own yet",
          h(
            "p",
            "Save a food from its label, or a recipe. A log that names it then gets your numbers.",
          ),
        ),
      ),
    ),
    card(
      "Look one up",
      foodFinder(patient, "", saveAsOwn, {
        hint: "Choose one to save it with your own portion or figure.",
        isTableOnly: true,
      }),
    ),
  ];
}
