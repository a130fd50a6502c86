// For admins: the queues and last night's training, as counts.

import { api } from "../api.js";
import { every, MINUTE, now, SECOND } from "../clock.js";
import { calendar, duration } from "../format/time.js";
import { NONE, number, sentence } from "../format/words.js";
import { fill, h } from "../ui/dom.js";
import { badge, card, heading, notice, stat, stats, table } from "../ui/parts.js";

// Someone is waiting on the other end of these, where training can take all night.
const PROMPT_QUEUES = ["alerts", "notifications", "forecasts"];

export default async function statusPage({ signal }) {
  const trouble = h("div", { role: "alert" });
  const figures = h("div.stack", parts(await api.get("/v1/status")));
  // It goes on asking through a restart, which is when an admin is watching.
  async function reload() {
    try {
      fill(figures, parts(await api.get("/v1/status")));
      fill(trouble);
    } catch (problem) {
      fill(trouble, notice("danger", `These figures are not current. ${problem.message}`));
    }
  }
  every(15 * SECOND, signal, () => document.hidden || reload());
  return [trouble, figures];
}

function parts({ queues, night, training }) {
  const waited = (queue) => Math.max(0, now() - Date.parse(queue.waiting_since));
  const late = queues.filter(
    (queue) => PROMPT_QUEUES.includes(queue.queue) && waited(queue) > 2 * MINUTE,
  );
  const due = training.waiting + training.running + training.finished + training.failed;
  const kept = training.finished - training.promoted - training.too_little_data;

  return [
    heading("Status", h("small", `At ${calendar.clock(now())} UTC`)),
    late.map((queue) =>
      notice(
        "danger",
        `A job in the ${queue.queue} queue has waited ${duration(waited(queue))}. Check that its worker is running.`,
      ),
    ),
    card(
      "Last night's training",
      h(
        "p.fine",
        `Due at 00:00 UTC on ${calendar.fullDate(night)}, for each patient with new data.`,
      ),
      due
        ? stats(
            stat("Patients", number(due)),
            stat("Better model", number(training.promoted)),
            stat("Model kept", number(kept)),
            stat("Too little data", number(training.too_little_data)),
            stat("Still to run", number(training.waiting + training.running)),
            stat("Failed", number(training.failed)),
          )
        : h("p", "No training was due."),
    ),
    card(
      "Queues",
      table(
        "Queues",
        ["Queue", "#Waiting", "#Longest wait", "#Running", "#Failed in 24 h"],
        queues.map((queue) => [
          queue.queue === "llm" ? "LLM" : sentence(queue.queue),
          number(queue.waiting),
          queue.waiting ? duration(waited(queue)) : NONE,
          number(queue.running),
          queue.failed ? badge("danger", number(queue.failed)) : 0,
        ]),
      ),
    ),
  ];
}
