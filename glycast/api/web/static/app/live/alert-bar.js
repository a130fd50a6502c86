// Above every page: each alert that waits for the viewer, whoever it is about, and the connection.

import { api } from "../api.js";
import { every, now, SECOND } from "../clock.js";
import { ago } from "../format/time.js";
import { outboxNotes } from "../offline/notes.js";
import { session } from "../session.js";
import { h, redrawer } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { notice } from "../ui/parts.js";
import { withdrawNotification } from "./push.js";
import { sound } from "./sound.js";

const SOUND_AGAIN_AFTER = 30 * SECOND;
const LOWS_WORST_FIRST = ["urgent_low", "low"];
const CONNECTION_NOTES = {
  lost: "No connection to Glycast: new readings and alerts are not arriving. Trying again…",
  withdrawn: "This person no longer shares their data with you.",
};

/** An urgent low that is over still repeats until someone has seen it. */
const awaitsAnswer = (alert) =>
  !alert.acknowledged_at && (!alert.ended_at || alert.repeat_at || alert.kind === "test");
const isSounding = (alert) => !alert.ended_at || alert.kind === "test";
const isLowNow = (alert) => LOWS_WORST_FIRST.includes(alert.kind) && !alert.ended_at;
const rank = (alert) =>
  isLowNow(alert) ? LOWS_WORST_FIRST.indexOf(alert.kind) : LOWS_WORST_FIRST.length;

/** `patient` is the one whose page is open, if any. */
export function alertBar(patient, feed) {
  const [connection, alerts] = [h("div", { role: "status" }), h("div", { role: "alert" })];
  const [drawConnection, drawAlerts] = [redrawer(connection), redrawer(alerts)];
  const dismissed = new Set();
  let sounded = { ids: [], at: 0 };

  function waiting() {
    const answers = session?.role !== "clinician";
    const whose = { patient_id: patient?.id, patient_name: patient?.name, answers };
    const all = [
      ...[...feed.alerts.values()].map((alert) => ({ ...alert, ...whose })),
      ...feed.followed.map((alert) => ({ ...alert, answers: true })),
    ];
    return [...new Map(all.map((alert) => [alert.id, alert])).values()]
      .filter((alert) => awaitsAnswer(alert) && !dismissed.has(alert.id))
      .sort((a, b) => rank(a) - rank(b));
  }

  async function acknowledge({ id, patient_id }) {
    try {
      await api.post(`/v1/patients/${patient_id}/alerts/${id}/acknowledge`, {});
    } catch (problem) {
      // Someone who may only read can quieten their own page, but nobody else's.
      if (problem.status !== 403) throw problem;
    }
    dismissed.add(id);
    update();
    await withdrawNotification(id);
  }

  function banner(alert) {
    const isOwn = alert.patient_id === session.user.id;
    const title = isOwn ? alert.title : `${alert.patient_name}: ${alert.title}`;
    const href = `#/patients/${alert.patient_id}/now`;
    return notice(
      isLowNow(alert) ? "alert.danger.solid" : "alert.warning",
      h("b", alert.patient_id === patient?.id ? title : h("a", { href }, title)),
      h(
        "div",
        h("div", alert.text),
        h("small", { "aria-hidden": "true", "data-since": alert.time }),
        alert.comes_again && h("small", ` ${alert.comes_again}`),
      ),
      alert.answers &&
        actionButton("Acknowledge", () => acknowledge(alert), { label: `Acknowledge: ${title}` }),
    );
  }

  function update() {
    const open = waiting();
    const note = CONNECTION_NOTES[feed.connection];
    drawConnection([note], () => note && notice("warning", note));
    drawAlerts(open, () => open.map(banner));
    for (const age of alerts.querySelectorAll("[data-since]")) {
      age.textContent = `Raised ${ago(now() - Date.parse(age.dataset.since))}.`;
    }
    const loud = open.filter((alert) => alert.answers && isSounding(alert));
    const isDue = () => now() - sounded.at > SOUND_AGAIN_AFTER;
    if (loud.some(({ id }) => !sounded.ids.includes(id) || isDue())) {
      sound(loud.some(({ kind }) => kind === "urgent_low" || kind === "test"));
      sounded = { ids: loud.map(({ id }) => id), at: now() };
    }
  }

  feed.onChange(update);
  every(SECOND, feed.signal, update);
  update();
  return h(
    "section.alert-bar",
    { "aria-label": "Active alerts" },
    connection,
    alerts,
    outboxNotes(feed.signal),
  );
}
