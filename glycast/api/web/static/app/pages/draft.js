// A log's draft: checked and corrected here before it reaches the timeline.

import { api, polled } from "../api.js";
import { count, joined, number, units } from "../format/words.js";
import { draftDoses } from "../sections/draft-doses.js";
import { draftMeal } from "../sections/draft-meal.js";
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
  const title = heading(
    patient.isOwn ? "Check and confirm" : `Check and confirm for ${patient.name}`,
  );
  const said = log.text && h("blockquote", log.text);
  const noDraft = (why, ...help) => [title, said, card(null, empty(why, help))];

  if (log.status === "pending") {
    polled(path, ({ status }) => status !== "pending", signal).then(refresh, refresh);
    return noDraft(
      "Working out a draft…",
      h("progress", { "aria-label": "Working" }),
      h(
        "p",
        "The first one after a while takes longer. If you leave, it will wait for you under Log.",
      ),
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
    const correct = linkButton("Correct it there", patient.link("history"));
    return noDraft("This is on the timeline", h("p", summaryOf(log)), correct);
  }

  const [meal, doses] = [draftMeal(patient, log), draftDoses(patient, log)];
  async function confirm() {
    const confirmed = await api.post(`${path}/confirm`, { meal: meal.read(), doses: doses.read() });
    toast(`Saved: ${summaryOf(confirmed)}`);
    if (!signal.aborted) location.replace(patient.link("now"));
  }
  const review = form(
    { submit: "Confirm", action: confirm, tone: "primary.large", extra: discard },
    log.meal || !log.doses.length ? [meal.element, doses.element] : [doses.element, meal.element],
  );
  // The key that closes a phone's keyboard must not confirm a half-corrected draft.
  review.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault(),
  );
  return [
    title,
    said,
    doubtsOf(log),
    review,
    log.earlier.length > 0 &&
      card(
        "The last times that this was eaten",
        list(log.earlier, (earlier) => earlierRow(patient, earlier)),
      ),
  ];
}

function doubtsOf({ questions, meal, doses }) {
  const assumed = meal?.items.filter((item) => item.amount_assumed).length;
  const doubts = [
    questions.length > 0 && count(questions.length, "question"),
    assumed && count(assumed, "assumed amount"),
  ].filter(Boolean);
  if (doubts.length)
    return notice(
      "warning",
      h("b", `${doubts.join(" and ")} to check. `),
      "Nothing is saved until you confirm.",
    );
  return notice(
    "info",
    meal || doses.length
      ? "Nothing is saved until you confirm."
      : "No food or insulin was found in this. Add it below, or discard it.",
  );
}

function summaryOf({ meal, doses }) {
  const food =
    meal &&
    (meal.carbs_g == null ? "a meal with unknown carbs" : `${number(meal.carbs_g, 1)} g carbs`);
  return joined(food, ...doses.map((dose) => units(dose.units))) || "nothing";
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
