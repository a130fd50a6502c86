// The parts that a draft is drawn with: lines that open for correction, and questions to answer.

import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

let questions = 0;

/** One line, which opens when it is tapped or when a field in it is refused. */
export function foldedRow(label, summary, { isOpen = false }, ...content) {
  const element = h(
    "details.draft-row",
    { open: isOpen, "aria-label": label },
    h("summary", summary),
    h("div.stack", content),
  );
  element.addEventListener("invalid", () => element.setAttribute("open", ""), true);
  return element;
}

export const removeButton = (label, onclick) =>
  h("button.quiet", { type: "button", "aria-label": label, onclick }, icon("close"), "Remove");

/**
 * A question that holds back Confirm until one of its `answers` is chosen or `settle()` is called.
 * Each answer is [label, detail, choose].
 */
export function questionBox(text, answers) {
  const name = `question-${++questions}`;
  const radios = answers.map(([, , choose]) =>
    h("input", { type: "radio", name, required: true, onchange: choose }),
  );
  const element = h(
    "fieldset.question",
    { "aria-label": text },
    h("b", text),
    answers.length > 0 &&
      h(
        "div.answers",
        answers.map(([label, detail], index) =>
          h("label", radios[index], h("span", label, detail && h("small", detail))),
        ),
      ),
  );
  function settle() {
    for (const radio of radios) Object.assign(radio, { required: false, checked: false });
  }
  return { element, settle };
}
