// The open patient's alerts and the state of the connection, above every page.

import { api } from "../api.js";
import { every, now, SECOND } from "../clock.js";
import { ago } from "../format/time.js";
import { session } from "../session.js";
import { h, redrawer } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { notice } from "../ui/parts.js";
import { sound } from "./sound.js";

const SOUND_AGAIN_AFTER = 30 * SECOND;
const LOWS = ["urgent_low", "low"];
const CONNECTION_NOTES = {
  lost: "No connection to Glycast: new readings and alerts are not arriving. Trying again…",
  withdrawn: "This person no longer shares their data with you.",
};

export function alertBar(patient, feed) {
  const isResponder = session.role !== "clinician";
  const [connection, alerts] = [h("div", { role: "status" }), h("div", { role: "alert" })];
  const [drawConnection, drawAlerts] = [redrawer(connection), redrawer(alerts)];
  const dismissed = new Set();
  let sounded = { ids: "", at: 0 };

  const isOpen = (alert) =>
    !alert.acknowledged_at &&
    !dismissed.has(alert.id) &&
    (!alert.ended_at || alert.kind === "test");

  async function acknowledge(alert) {
    try {
      if (alert.kind !== "test")
        await api.post(`${patient.path}/alerts/${alert.id}/acknowledge`, {});
    } catch (problem) {
      // Someone who may only read can quieten their own page, but nobody else's.
      if (problem.status !== 403) throw problem;
    }
    dismissed.add(alert.id);
    update();
  }

  const banner = (alert) =>
    notice(
      LOWS.includes(alert.kind) ? "danger.solid" : "warning",
      h(
        "div",
        h("b", patient.isOwn ? alert.title : `${patient.name}: ${alert.title}`),
        h("div", alert.text),
        h("small", { "aria-hidden": "true", "data-since": alert.time }),
      ),
      isResponder &&
        actionButton("Acknowledge", () => acknowledge(alert), {
          label: `Acknowledge: ${alert.title}`,
        }),
    );

  function update() {
    const open = [...feed.alerts.values()].filter(isOpen);
    const note = CONNECTION_NOTES[feed.connection];
    drawConnection([note], () => note && notice("warning", note));
    drawAlerts(open, () => open.map(banner));
    for (const age of alerts.querySelectorAll("[data-since]")) {
      age.textContent = `Raised ${ago(now() - Date.parse(age.dataset.since))}`;
    }
    const ids = open.map(({ id }) => id).join();
    if (
      isResponder &&
      ids &&
      (!sounded.ids.includes(ids) || now() - sounded.at > SOUND_AGAIN_AFTER)
    ) {
      sound(open.some(({ kind }) => kind === "urgent_low"));
      sounded = { ids, at: now() };
    }
  }

  feed.onChange(update);
  every(SECOND, feed.signal, update);
  update();
  return h("section.alert-bar", { "aria-label": "Active alerts" }, connection, alerts);
}
