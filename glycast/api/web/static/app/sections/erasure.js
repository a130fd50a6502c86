// Erasing an account: the user's own, or one that they manage.

import { api } from "../api.js";
import { leave, loadSession } from "../session.js";
import { formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { card, notice, toast } from "../ui/parts.js";
import { proofFields, twoStepLogin } from "./proof.js";

const OF_PATIENT =
  "The account and all its readings, entries, models and shares are deleted. Alerts stop.";
const OF_OTHERS =
  "You lose what is shared with you, and its alerts. Any app that you set up for someone else " +
  "stops uploading. A team keeps the notes that you wrote for it, without your name.";

/** With no patient, it is for the user's own account in another role. */
export function erasureCard(patient) {
  const isOwn = !patient || patient.isOwn;
  async function after() {
    if (isOwn) return leave("Your account and all its data have been erased.");
    location.assign("#/people");
    await loadSession();
    toast(`${patient.name}'s account has been erased.`);
  }
  const erase = async () =>
    formDialog(
      `Erase ${isOwn ? "your" : `${patient.name}'s`} account for good?`,
      {
        submit: "Erase everything",
        tone: "danger",
        action: (proof) => api.delete(patient?.path ?? "/v1/account", proof),
        after,
      },
      notice("danger", patient ? OF_PATIENT : OF_OTHERS, " This cannot be undone."),
      proofFields((await twoStepLogin()).enabled),
    );
  return card(
    "Erase",
    h("p", "Delete this account and all its data. Export it first."),
    h("div.tools", actionButton("Erase…", erase)),
  );
}
