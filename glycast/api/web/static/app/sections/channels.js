// Where a user's notifications go.

import { address, api } from "../api.js";
import { every, now, SECOND } from "../clock.js";
import { ago } from "../format/time.js";
import { channelHere } from "../live/push.js";
import { dialogButton, formDialog, removeButton } from "../ui/dialog.js";
import { h, redrawer } from "../ui/dom.js";
import { field, input } from "../ui/fields.js";
import { badge, card, list, row } from "../ui/parts.js";
import { DEVICE, installButton, silenceWarning, turnOnButton } from "./this-device.js";

const NTFY_LIMITS =
  "ntfy sounds on a silenced phone only if its app is set to. The public ntfy.sh takes 250 messages a day from this whole server, and then refuses all.";

/** The caller's own, or those of a patient whom the caller manages. */
export async function channelsCard(signal, patient = null) {
  const path = (tail = "") => address(`/v1/channels${tail}`, { patient_id: patient?.id });
  const body = h("div.stack");
  const draw = redrawer(body);

  async function reload() {
    const { channels } = await api.get(path());
    const here = patient ? null : await channelHere(channels);
    const isOnHere = here && !here.is_gone;
    draw([channels, isOnHere, Math.floor(now() / (60 * SECOND))], () => [
      list(channels, (one) => toRow(one, one === here), h("p.fine", "There is none yet.")),
      !patient && [!isOnHere && turnOnButton(reload), silenceWarning()],
    ]);
  }
  const toRow = (channel, isHere) =>
    row(
      [isHere ? `${channel.name} (this ${DEVICE})` : channel.name, stateOf(channel)],
      [
        channel.error ??
          (channel.delivered_at &&
            `Last delivered ${ago(now() - Date.parse(channel.delivered_at))}`),
        channel.service === "ntfy" && h("div", NTFY_LIMITS),
      ],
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
      patient ? `Add a channel for ${patient.name}` : "Add a channel of your own",
      {
        submit: "Add and send a greeting",
        action: (channel) => api.post(path(), channel),
        after: reload,
      },
      h("p", "Another service can carry alerts too. It will see their glucose values."),
      h(
        "ul.fine",
        example("Pushover", "pover://USER_KEY@APP_TOKEN"),
        example("Telegram", "tgram://BOT_TOKEN/CHAT_ID"),
        example("ntfy", "ntfys://SERVER/LONG_SECRET_TOPIC"),
      ),
      field(
        "Address",
        input("url", { required: true, autocapitalize: "none", spellcheck: "false" }),
        "The manual has the addresses of Signal, email, SMS and others.",
      ),
      field("Name", input("name", { maxlength: 200, placeholder: "My phone" })),
    );

  await reload();
  // A greeting or a test takes a moment to arrive.
  every(3 * SECOND, signal, () => document.hidden || reload().catch(() => {}));
  return card(
    patient ? `Where ${patient.name} gets alerts` : "Where you get alerts",
    body,
    h(
      "div.tools",
      dialogButton("Add a channel", add, { label: patient && `Add a channel for ${patient.name}` }),
      !patient && installButton(),
    ),
  );
}

const example = (service, url) => h("li", `${service}: `, h("code", url));

function stateOf({ working, error }) {
  if (working) return badge("good", "✓ Working");
  return error ? badge("danger", "Failing") : badge("neutral", "Sending a greeting…");
}
