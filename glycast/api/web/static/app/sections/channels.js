// Where a user's notifications go.

import { address, api } from "../api.js";
import { every, now, SECOND } from "../clock.js";
import { ago } from "../format/time.js";
import { dialogButton, formDialog, removeButton } from "../ui/dialog.js";
import { h, redrawer } from "../ui/dom.js";
import { field, input } from "../ui/fields.js";
import { badge, card, list, row } from "../ui/parts.js";

/** The caller's own, or those of the patient with `patientId`. */
export async function channelsCard(signal, patientId) {
  const path = (tail = "") => address(`/v1/channels${tail}`, { patient_id: patientId });
  const rows = h("div");
  const draw = redrawer(rows);

  async function reload() {
    const { channels } = await api.get(path());
    draw(channels, () => list(channels, toRow, h("p.fine", "There is none yet.")));
  }
  const toRow = (channel) =>
    row(
      [channel.name, stateOf(channel)],
      channel.error ??
        (channel.delivered_at && `Last delivered ${ago(now() - Date.parse(channel.delivered_at))}`),
      removeButton(
        "Remove",
        channel.name,
        "Alerts will no longer go there.",
        () => api.delete(path(`/${channel.id}`)),
        reload,
      ),
    );
  const add = () =>
    formDialog(
      "Add a channel",
      {
        submit: "Add and send a greeting",
        action: (channel) => api.post(path(), channel),
        after: reload,
      },
      h(
        "p",
        "The quickest is the free ntfy app: subscribe to a long topic that nobody could guess, and give it here as ",
        h("code", "ntfys://ntfy.sh/TOPIC"),
        ".",
      ),
      field(
        "Address",
        input("url", { required: true, autocapitalize: "none", spellcheck: "false" }),
        "Any Apprise address works: Pushover, Telegram, Signal, email, SMS and more. That service will see the alerts' glucose values.",
      ),
      field("Name", input("name", { maxlength: 200, placeholder: "My phone" })),
    );

  await reload();
  // A greeting or a test takes a moment to arrive.
  every(5 * SECOND, signal, () => document.hidden || reload().catch(() => {}));
  return card(
    "Notification channels",
    h(
      "p",
      "A browser cannot wake you once its page is closed or the phone is locked. A channel can.",
    ),
    rows,
    dialogButton("Add a channel", add),
  );
}

function stateOf({ working, error }) {
  if (working) return badge("good", "✓ Working");
  return error ? badge("danger", "Failing") : badge("neutral", "Sending a greeting…");
}
