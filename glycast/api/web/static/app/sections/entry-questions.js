// What a form asks before it saves a meal or dose.

import { api, isUnreachable } from "../api.js";
import { dialogButton, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { notice } from "../ui/parts.js";

/** Gives the value of the button that was pressed, or null if the dialog was closed. */
function ask(text, answers) {
  return new Promise((resolve) => {
    const buttons = answers.map(([label, value]) =>
      dialogButton(label, () => {
        resolve(value);
        dialog.close();
      }),
    );
    const dialog = openDialog(
      "Before this is saved",
      notice("warning", text),
      h("div.tools", buttons),
    );
    dialog.addEventListener("close", () => resolve(null));
  });
}

/** Gives the fields that the answers add to the entry, or null to go back to the form. */
export async function answersAbout(patient, name, entry, { isNew }) {
  if (name !== "meal" && name !== "dose") return {};
  const { questions } = await api
    .post(`${patient.path}/entry-checks`, { [name]: entry })
    // With no connection, the outbox shows them once the entry has been sent.
    .catch((problem) => (isUnreachable(problem) ? { questions: [] } : Promise.reject(problem)));
  const copy = questions.find(({ code }) => code === "same_as");
  let answers = {};
  if (copy && isNew) {
    answers = await ask(copy.text, [
      [`No, another ${name}`, { separate: true }],
      [`Yes, the same ${name}`, { same_as: copy.other_id }],
    ]);
    if (!answers || answers.same_as) return answers;
  }
  const doubts = questions.filter(({ code }) => code !== "same_as").map(({ text }) => h("p", text));
  if (!doubts.length) return answers;
  return ask(doubts, [
    ["Go back", null],
    ["Yes, save it", answers],
  ]);
}
