// A log's draft: checked and corrected here before it reaches the timeline.

import { api, polled } from "../api.js";
import { joined, number, units } from "../format/words.js";
import { draftDoses } from "../sections/draft-doses.js";
import { draftEvents, eventSummary } from "../sections/draft-events.js";
import { draftMeal } from "../sections/draft-meal.js";
import { logPhoto } from "../sections/photo.js";
import { h } from "../ui/dom.js";
import { actionButton, form } from "../ui/form.js";
import { card, empty, heading, linkButton, list, notice, row, toast } from "../ui/parts.js";

export default async function draftPage({ patient, query, signal, refresh }) {
  const path = `${patient.path}/logs/${encodeURIComponent(query.id)}`;
  const log = await api.get(path, { unit: patient.glucose.unit });
  const discard = actionButton(
    "Discard",
    () => api.delete(path).then(() => location.replace(patient.link("log"))),
    { tone: "quiet" },
  );
  const title = patient.isOwn ? "Check and confirm" : `Check and confirm for ${patient.name}`;
  const said = log.text && h("blockquote", log.text);
  const photo = logPhoto(path, log, refresh);
  const noDraft = (why, ...help) => [heading(title), said, card(null, empty(why, help)), photo];

  if (log.status === "pending") {
    polled(path, ({ status }) => status !== "pending", signal).then(refresh, refresh);
    return noDraft(
      "Working out a draft…",
      h("progress", { "aria-label": "Working" }),
      h("p", "If you leave, it will wait for you under Log."),
    );
  }
  if (log.status === "failed") {
    const anew = linkButton("Say or type it anew", patient.link("log"), "primary");
    const retry = actionButton("Try it again", () => api.post(`${path}/retry`).then(refresh));
    return noDraft(
      "No draft could be made",
      h("p", log.error),
      h("div.tools", anew, retry, discard),
    );
  }
  if (log.status === "confirmed") {
    // Its entries may have been corrected or deleted since, so this tells only what was confirmed.
    const look = linkButton("See the timeline as it is now", patient.link("history"));
    return noDraft("This was confirmed", h("p", `It was saved as: ${summaryOf(log)}.`), look);
  }

  const parts = [draftMeal, draftDoses, draftEvents].map((part) => part(patient, log));
  const [meal, doses, events] = parts;
  async function confirm() {
    const corrections = { meal: meal.read(), doses: doses.read(), events: events.read() };
    const confirmed = await api.post(`${path}/confirm`, corrections);
    toast([`Saved: ${summaryOf(confirmed)}.`, ...(confirmed.notes ?? [])].join(" "));
    if (!signal.aborted) location.replace(patient.link("now"));
  }
  const review = form(
    { submit: "Confirm", action: confirm, extra: meal.total },
    doses.questions,
    meal.questions,
    // Insulin comes first, so that a long meal never pushes it out of sight.
    card(null, doses.rows, meal.rows, events.rows, meal.time, h("div.tools", meal.add, doses.add)),
  );
  // The key that closes a phone's keyboard must not confirm a half-corrected draft.
  review.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault(),
  );
  const isEmpty = !log.meal && !log.doses.length && !log.events.length && !log.questions.length;
  return h(
    "div.draft",
    heading(title, discard),
    said,
    log.error && notice("warning", log.error),
    isEmpty && notice("info", "No food or insulin was found in this. Add it below, or discard it."),
    review,
    photo,
    log.earlier.length > 0 &&
      card(
        "The last times that this was eaten",
        list(log.earlier, (earlier) => earlierRow(patient, earlier)),
      ),
  );
}

function summaryOf({ meal, doses, events }) {
  const food =
    meal &&
    (meal.carbs_g == null ? "a meal with unknown carbs" : `${number(meal.carbs_g, 1)} g carbs`);
  const taken = doses.map((dose) => units(dose.units));
  return joined(food, ...taken, ...events.map(eventSummary)) || "nothing";
}

const earlierRow = ({ zone, glucose }, meal) =>
  row(
    joined(zone.dateTime(meal.time), `${number(meal.carbs_g)} g carbs`),
    joined(
      meal.bolus_units != null && `took ${units(meal.bolus_units)} within 30 min`,
      meal.peak == null
        ? "glucose was not measured"
        : `from ${glucose.number(meal.baseline)} to a peak of ${glucose.text(meal.peak)}`,
      meal.lowest != null && `lowest ${glucose.number(meal.lowest)}`,
      meal.overlapped && "another meal followed",
    ),
  );
