// Alert rules, channels and the recent alerts.

import { api } from "../api.js";
import { DAY, iso, now } from "../clock.js";
import { personNamed } from "../format/accesses.js";
import { joined } from "../format/words.js";
import { showReach } from "../sections/alert-reach.js";
import { rulesCard } from "../sections/alert-rules.js";
import { channelsCard } from "../sections/channels.js";
import { h, redrawer } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { badge, card, heading, list, notice, row } from "../ui/parts.js";

export default async function alertsPage({ patient, feed, signal, refresh }) {
  const { path, glucose } = patient;
  const manages = patient.may("manage");
  const [{ rules }, recent, ownChannels, theirChannels] = await Promise.all([
    api.get(`${path}/alert-rules`, { unit: glucose.unit }),
    recentAlerts(patient, feed, signal),
    manages && channelsCard(signal),
    manages && !patient.isOwn && channelsCard(signal, patient),
  ]);
  const sendTest = (followers) => async () =>
    showReach(patient, await api.post(`${path}/alerts/test`, { followers }), "Test alert");

  return [
    heading(
      "Alerts",
      manages && [
        actionButton("Send a test alert", sendTest(false)),
        actionButton("Test followers too", sendTest(true), { tone: "quiet" }),
      ],
    ),
    recent.warnings,
    h(
      "div.columns",
      h(
        "div.stack",
        ownChannels,
        theirChannels,
        !manages &&
          h(
            "p.fine",
            "Alerts that are passed on to you go to ",
            h("a", { href: "#/account" }, "your own channels"),
            ".",
          ),
        card("Last 14 days", recent.rows),
      ),
      h(
        "div.stack",
        rulesCard(patient, rules, refresh),
        h(
          "p.fine",
          "Keep the sensor's own alarms on: Glycast's depend on your phone, the network and this server.",
        ),
      ),
    ),
  ];
}

/** The list follows the stream. It is fetched again, as a stream that reconnects skips what ended. */
async function recentAlerts(patient, feed, signal) {
  const [rows, warnings] = [h("div"), h("div.stack")];
  const [drawRows, drawWarnings] = [redrawer(rows), redrawer(warnings)];
  let [streamed, asked] = ["", 0];

  async function reload() {
    const [turn, span] = [++asked, { from: iso(now() - 14 * DAY), unit: patient.glucose.unit }];
    const alerts = (await api.all(`${patient.path}/alerts`, "alerts", span)).reverse();
    const toRow = (alert) => alertRow(patient, alert);
    if (turn === asked)
      drawRows(alerts, () => list(alerts, toRow, h("p.fine", "There were no alerts."), 6));
  }
  function follow() {
    drawWarnings(
      [feed.clockWarning],
      () => feed.clockWarning && notice("warning", feed.clockWarning),
    );
    const before = streamed;
    streamed = JSON.stringify([feed.connection, [...feed.alerts.values()]]);
    if (streamed !== before) reload().catch(() => {});
  }
  await reload();
  feed.onChange(follow, signal);
  follow();
  return { rows, warnings };
}

function alertRow(patient, alert) {
  const title = alert.title.replace(/ earlier$/, "");
  const when = patient.zone.dateTime(alert.time);
  return row(
    [title, !alert.ended_at && badge("danger", "Active")],
    [
      joined(
        when,
        alert.text,
        alert.escalated_at && alert.kind !== "test" && "not acknowledged in time",
        alert.acknowledged_by && `acknowledged by ${personNamed(alert.acknowledged_by)}`,
      ),
      alert.comes_again && h("div", alert.comes_again),
    ],
    patient.may("manage") &&
      actionButton("Who was told", () => showReach(patient, alert, `${title}, ${when}`), {
        tone: "quiet",
        label: `Who was told: ${title}, ${when}`,
      }),
  );
}
