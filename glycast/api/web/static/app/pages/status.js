// For admins: the queues and last night's training, as counts.

import { api } from "../api.js";
import { every, MINUTE, now, SECOND } from "../clock.js";
import { calendar, duration } from "../format/time.js";
import { NONE, number, sentence } from "../format/words.js";
import { h } from "../ui/dom.js";
import { badge, card, heading, notice, stat, stats, table } from "../ui/parts.js";

// Someone is waiting on the other end of these, where training can take all night.
const PROMPT_QUEUES = ["alerts", "notifications", "forecasts"];

export default async function statusPage({ signal, refresh }) {
  const { queues, night, training } = await api.get("/v1/status");
  every(15 * SECOND, signal, () => document.hidden || refresh());
  const waited = (queue) => Math.max(0, now() - Date.parse(queue.waiting_since));
  const late = queues.filter(
    (queue) => PROMPT_QUEUES.includes(queue.queue) && waited(queue) > 2 * MINUTE,
  );
  const due = training.waiting + training.running + training.finished + training.failed;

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
            stat("Model kept", number(training.finished - training.promoted)),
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
