// Modal dialogs.

import { h } from "./dom.js";
import { form } from "./form.js";
import { icon } from "./icons.js";

let subject = null;

/** Every dialog then names the person whom it acts for. Null where that can only be the user. */
export function setDialogSubject(name) {
  subject = name;
}

export function openDialog(title, ...content) {
  const close = h(
    "button.quiet.square",
    { "aria-label": "Close", onclick: () => dialog.close() },
    icon("close"),
  );
  // The button comes last so that the first field takes the focus.
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", title),
    subject && !title.includes(subject) && h("p.subject", "For ", h("b", subject)),
    content,
    close,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Closes once `action` has succeeded, and then calls `after` with its result. */
export function formDialog(title, { submit, action, after = null, ...options }, ...content) {
  async function actAndClose(values, key) {
    const result = await action(values, key);
    dialog.close();
    await after?.(result);
  }
  const dialog = openDialog(title, form({ ...options, submit, action: actAndClose }, content));
  return dialog;
}

export const dialogButton = (text, open, { tone = "plain", label = null } = {}) =>
  h(`button.${tone}`, { type: "button", "aria-label": label, onclick: () => open() }, text);

/** A button for what cannot be undone, which asks first. */
export function removeButton(verb, what, consequence, action, after) {
  const ask = () =>
    formDialog(
      `${verb} ${what}?`,
      { submit: verb, tone: "danger", action, after },
      h("p", consequence),
    );
  return dialogButton(verb, ask, { tone: "quiet", label: `${verb} ${what}` });
}
