// Forms that edit something which another device may be editing too.

import { formDialog } from "./dialog.js";
import { valuesIn } from "./fields.js";
import { form } from "./form.js";

/** Only what the user altered is sent, so a page left open puts no old value back. */
function sendingChanges(build, { action, ...options }) {
  const sendChanges = (values, key) =>
    action(Object.fromEntries(Object.entries(values).filter(([n, v]) => v !== shown[n])), key);
  const element = build({ ...options, action: sendChanges });
  const shown = valuesIn(element);
  return element;
}

export const changesForm = (options, ...content) =>
  sendingChanges((own) => form(own, content), options);

export const changesDialog = (title, options, ...content) =>
  sendingChanges((own) => formDialog(title, own, content), options);
