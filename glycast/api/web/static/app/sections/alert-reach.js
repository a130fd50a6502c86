// Whom an alert reached, channel by channel, as its messages go out.

import { api } from "../api.js";
import { every, SECOND } from "../clock.js";
import { session } from "../session.js";
import { openDialog } from "../ui/dialog.js";
import { h, redrawer } from "../ui/dom.js";
import { badge, notice, row } from "../ui/parts.js";

const OUTCOMES = {
  sending: ["neutral", "Sending…"],
  delivered: ["good", "✓ Delivered"],
  failed: ["danger", "Failed"],
  not_sent: ["neutral", "Not sent"],
};

export async function showReach(patient, alert, title) {
  const body = h("div.stack", { role: "status" });
  const draw = redrawer(body);
  async function reload() {
    const { recipients } = await api.get(`${patient.path}/alerts/${alert.id}/recipients`);
    draw(recipients, () => [summary(recipients), h("ul.rows", recipients.flatMap(rowsOf))]);
  }
  await reload();
  const open = new AbortController();
  every(SECOND, open.signal, () => reload().catch(() => {}));
  openDialog(
    title,
    body,
    h("p.fine", "Delivered means that the channel's service took it, not that a phone sounded."),
  ).addEventListener("close", () => open.abort());
}

function summary(recipients) {
  const has = (outcome) => (one) => one.channels.some((channel) => channel.outcome === outcome);
  const reached = recipients.filter(has("delivered")).map(nameOf);
  if (reached.length)
    return notice("good", `It reached ${new Intl.ListFormat("en").format(reached)}.`);
  if (recipients.some(has("sending"))) return notice("info", "It has reached nobody yet.");
  return notice("danger", "It reached nobody's phone. Only a page that was open showed it.");
}

const nameOf = ({ id, name }) => (id === session.user.id ? "you" : name);

function rowsOf(recipient) {
  const { id, name, relation, channels } = recipient;
  const who =
    id === session.user.id ? "You" : relation === "patient" ? name : `${name}, ${relation}`;
  if (!channels.length) return [row([who, badge("warning", "No channel")], null)];
  return channels.map((channel) =>
    row(
      [who, badge(OUTCOMES[channel.outcome][0], OUTCOMES[channel.outcome][1])],
      channel.error ? `${channel.name}: ${channel.error}` : channel.name,
    ),
  );
}
