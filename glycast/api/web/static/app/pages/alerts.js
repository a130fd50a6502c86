// Alert rules, channels and the recent alerts.

import { api } from "../api.js";
import { DAY, iso, now } from "../clock.js";
import { joined } from "../format/words.js";
import { rulesCard } from "../sections/alert-rules.js";
import { channelsCard } from "../sections/channels.js";
import { h } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { badge, card, heading, list, row, toast } from "../ui/parts.js";

export default async function alertsPage({ patient, signal, refresh }) {
  const {
    path,
    zone,
    glucose: { unit },
  } = patient;
  const manages = patient.may("manage");
  const [{ rules }, alerts, channels] = await Promise.all([
    api.get(`${path}/alert-rules`, { unit }),
    api.all(`${path}/alerts`, "alerts", { from: iso(now() - 14 * DAY), unit }),
    manages && channelsCard(signal, patient.isOwn ? null : patient.id),
  ]);
  const sendTest = () =>
    api
      .post(`${path}/alerts/test`, { followers: !patient.isOwn })
      .then(() => toast("Test alert sent"));
  const toRow = (alert) =>
    row(
      [alert.title.replace(/ earlier$/, ""), !alert.ended_at && badge("danger", "Active")],
      joined(
        zone.dateTime(alert.time),
        alert.text,
        alert.escalated_at && "not acknowledged in time",
        alert.acknowledged_by && `acknowledged by ${alert.acknowledged_by}`,
      ),
    );

  return [
    heading("Alerts", manages && actionButton("Send a test alert", sendTest)),
    h(
      "div.columns",
      h(
        "div.stack",
        rulesCard(patient, rules, refresh),
        h(
          "p.fine",
          "Keep the sensor's own alarms on: Glycast's depend on your phone, the network and this server.",
        ),
      ),
      h(
        "div.stack",
        channels,
        !patient.isOwn &&
          h(
            "p.fine",
            "Alerts that are passed on to you go to ",
            h("a", { href: "#/account" }, "your own channels"),
            ".",
          ),
        card(
          "Last 14 days",
          list(alerts.reverse(), toRow, h("p.fine", "There were no alerts."), 6),
        ),
      ),
    ),
  ];
}
