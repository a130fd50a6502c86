// The patient's own foods and recipes.

import { api } from "../api.js";
import { joined, number } from "../format/words.js";
import { foodItems } from "../sections/food-items.js";
import { dialogButton, formDialog, removeButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { decimal, field, fieldRow, input } from "../ui/fields.js";
import { card, empty, heading, list, row } from "../ui/parts.js";

const nameField = (value) =>
  field(
    "Name",
    input("name", { value, required: true, maxlength: 200, readonly: Boolean(value) }),
    "As you would say it in a log.",
  );

export default async function foodsPage({ patient, refresh }) {
  const path = `${patient.path}/foods`;
  const { foods } = await api.get(path);

  function editFood({ id, ...food } = {}) {
    const amount = (label, name, required) =>
      field(label, decimal(name, { value: food[name], required }));
    formDialog(
      id ? "Change a food" : "Add a food",
      {
        submit: "Save",
        action: (values) => api.post(path, { ...food, ...values }),
        after: refresh,
      },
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
  function addRecipe() {
    const items = foodItems(patient, [], () => {});
    const action = ({ name, servings }) =>
      api.post(path, { name, servings, ingredients: items.rows.map((item) => item.read()) });
    formDialog(
      "Add a recipe",
      { submit: "Save", action, after: refresh },
      nameField(),
      field("Servings that it makes", decimal("servings", { value: 1, required: true })),
      h("h3", "Ingredients"),
      items.element,
    );
  }
  const toRow = (food) =>
    row(
      food.name,
      joined(
        `${number(food.carbs_g, 1)} g carbs a serving`,
        food.grams && `${number(food.grams)} g`,
      ),
      dialogButton("Change", () => editFood(food), { tone: "quiet", label: `Change ${food.name}` }),
      removeButton(
        "Delete",
        food.name,
        "Meals that are already logged stay as they are.",
        () => api.delete(`${path}/${food.id}`),
        refresh,
      ),
    );

  return [
    heading(
      "Foods",
      dialogButton("Add a recipe", addRecipe),
      dialogButton("Add a food", editFood, { tone: "primary" }),
    ),
    card(
      null,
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
  ];
}
