// The gradient analysis over a clinician's patients.

import { api } from "../api.js";
import { count, fixed, NONE, number } from "../format/words.js";
import {
  daysOf,
  HYPOTHESES,
  lengthChoices,
  pValue,
  SCORE_TITLES,
  scoreCell,
  scoreCells,
  SHUFFLED_NOTE,
} from "../sections/activity-scores.js";
import { h } from "../ui/dom.js";
import { card, empty, heading, table } from "../ui/parts.js";

const TESTS = {
  wilcoxon: "Right against wrong, Wilcoxon",
  mann_whitney: "Right against wrong, Mann-Whitney",
  against_chance: "MCC against shuffled days, Wilcoxon",
};

export default async function cohortPage(context) {
  const found = await api.get("/v1/activity-effect", { days: daysOf(context.query) });
  const patients = found.patients.filter(({ windows }) => windows.length);
  const frame = [heading("Activity effect"), h("div.toolbar", lengthChoices(context))];
  if (!patients.length) {
    const help =
      "It needs patients who share everything, and have five days in a row of activity and glucose.";
    return [frame, card(null, empty("Not enough data", h("p", help)))];
  }
  const lacking = found.patients.length - patients.length;
  return [
    frame,
    Object.entries(HYPOTHESES).map(([name, title]) => hypothesisCard(title, found[name])),
    h(
      "p.fine",
      SHUFFLED_NOTE,
      " The first two tests can pass on imbalanced classes alone; the third cannot.",
    ),
    card(
      "Each patient, in 20-minute windows",
      table(
        "Patients",
        ["Patient", "#Falling: accuracy, %", "#MCC", "#p", "#Rising: accuracy, %", "#MCC", "#p"],
        patients.map(patientRow),
      ),
      lacking > 0 && h("p.fine", `${count(lacking, "patient")} with too little data left out.`),
    ),
  ];
}

function hypothesisCard(title, summary) {
  const testRow = ([name, text]) => {
    const test = summary[name];
    return [
      text,
      number(test?.statistic, 1),
      test ? pValue(test.p_value) : NONE,
      fixed(test?.rank_biserial, 2),
    ];
  };
  return card(
    `${title} after unusual activity`,
    table(
      `${title}: mean scores`,
      ["Mean of", ...SCORE_TITLES],
      [[count(summary.people, "patient"), ...scoreCells(summary.scores, summary.shuffled)]],
    ),
    table(
      `${title}: tests`,
      ["Test", "#Statistic", "#p, two-sided", "#Rank-biserial r"],
      Object.entries(TESTS).map(testRow),
    ),
  );
}

function patientRow({ id, name, email, windows: [shortest] }) {
  const cells = (one) => [
    scoreCell("accuracy", one, one.shuffled),
    scoreCell("mcc", one, one.shuffled),
    pValue(one.p_value),
  ];
  return [
    h("a", { href: `#/patients/${id}/activity` }, name ?? email),
    ...cells(shortest.h1),
    ...cells(shortest.h2),
  ];
}
