// Forms and buttons that call the API: sent once at a time, with the refusal shown in place.

import { newKey } from "../api.js";
import { sentence } from "../format/words.js";
import { fill, h } from "./dom.js";
import { valuesIn } from "./fields.js";
import { notice, toast } from "./parts.js";
import { sendTyping } from "./typing.js";

// How the API's validator words a refusal, and how a person would.
/** @type {[RegExp, string][]} */
const PLAINLY = [
  [/^Input should be less than or equal to/, "must be at most"],
  [/^Input should be greater than or equal to/, "must be at least"],
  [/^Input should be greater than/, "must be more than"],
  [/^Input should be a valid (number|integer).*/, "must be a number"],
  [/^(Input|String|List) should/, "must"],
  [/^Field required/, "must be filled in"],
];

/** `action(values, key)` gets the same key until an input changes, so a retry adds nothing. */
export function form({ submit, action, tone = "primary", extra = null }, ...content) {
  let key = newKey();
  const refusal = h("div.refusal", { role: "alert" });
  const button = h(`button.${tone}`, submit);
  const element = h(
    "form",
    { onsubmit, oninput },
    content,
    refusal,
    h("div.tools.submit", button, extra),
  );

  function oninput({ target }) {
    key = newKey();
    target.removeAttribute("aria-invalid");
  }
  function onsubmit(event) {
    event.preventDefault();
    fill(refusal);
    whileBusy(
      button,
      () => sendTyping(element, () => action(valuesIn(element), key)),
      (problem) => fill(refusal, notice("danger", explained(problem, element))),
    );
  }
  return element;
}

export function actionButton(text, action, { tone = "plain", label = null } = {}) {
  const onclick = () => whileBusy(button, action, (problem) => toast(problem.message, "danger"));
  const button = h(`button.${tone}`, { type: "button", "aria-label": label, onclick }, text);
  return button;
}

/** Not `disabled`, which would drop the keyboard's place. */
async function whileBusy(button, action, onProblem) {
  if (button.hasAttribute("aria-disabled")) return;
  button.setAttribute("aria-disabled", "true");
  try {
    await action();
  } catch (problem) {
    if (problem.status == null) reportError(problem);
    onProblem(problem);
  } finally {
    button.removeAttribute("aria-disabled");
  }
}

/** The API names a field as JSON does; the user knows it by its label. */
function explained({ message }, element) {
  const [, name, cause] = /^(?:\w+\.)*(\w+): (.*)$/s.exec(message) ?? [];
  if (!name) return message;
  const [control, other] = element.querySelectorAll(`[name=${CSS.escape(name)}]`);
  if (control && !other) {
    control.setAttribute("aria-invalid", "true");
    control.focus();
  }
  const label = control?.closest("label")?.querySelector("span").textContent ?? sentence(name);
  return `${label}: ${PLAINLY.reduce((text, [from, to]) => text.replace(from, to), cause)}`;
}
