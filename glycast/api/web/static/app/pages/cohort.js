// The gradient analysis over a clinician's patients.

import { api } from "../api.js";
import { identifiers } from "../format/people.js";
import { count, fixed, NONE, number } from "../format/words.js";
import {
  daysOf,
  HYPOTHESES,
  isBeyondChance,
  lengthChoices,
  pValue,
  SCORE_TITLES,
  SHUFFLED_NOTE,
  scoreCells,
  verdict,
} from "../sections/activity-scores.js";
import { h } from "../ui/dom.js";
import { badge, card, details, empty, heading, notice, table } from "../ui/parts.js";

// With fewer, the signed-rank test cannot reach 5% whatever they show.
const FEWEST_TO_TELL = 6;
const TESTS = {
  wilcoxon: "Right against wrong, Wilcoxon",
  mann_whitney: "Right against wrong, Mann-Whitney",
  against_chance: "Agreement against shuffled days, Wilcoxon",
};

export default async function cohortPage(context) {
  const { query } = context;
  const found = await api.get("/v1/activity-effect", { days: daysOf(query), cursor: query.cursor });
  const patients = found.patients.filter(({ windows }) => windows.length);
  const frame = [
    heading("Activity effect"),
    h("div.toolbar", lengthChoices(context)),
    sampleNotice(context, found),
  ];
  if (!patients.length) {
    const help =
      "It needs patients who share everything, and have five days in a row of activity and glucose.";
    return [frame, card(null, empty("Not enough data", h("p", help)))];
  }
  const lacking = found.patients.length - patients.length;
  // The test is two-sided, and only a gain over chance is an effect.
  const pOf = ({ against_chance: test }) => (test?.rank_biserial > 0 ? test.p_value : null);
  return [
    frame,
    card(
      `Over ${count(patients.length, "patient")}`,
      h(
        "p",
        patients.length < FEWEST_TO_TELL
          ? `It takes ${FEWEST_TO_TELL} patients to tell an effect from chance in a group.`
          : verdict(pOf(found.h1), pOf(found.h2)),
      ),
      details(
        "The figures, for researchers",
        Object.entries(HYPOTHESES).map(([name, title]) => hypothesisTables(title, found[name])),
        h(
          "p.fine",
          SHUFFLED_NOTE,
          " The first two tests can pass on imbalanced classes alone; the third cannot.",
        ),
      ),
    ),
    card(
      "Each patient, after a burst of activity",
      table("Patients", ["Patient", "A fall goes on", "A rise slows"], patients.map(patientRow)),
      lacking > 0 && h("p.fine", `${count(lacking, "patient")} with too little data left out.`),
    ),
  ];
}

const sampleNotice = ({ query, go }, { patients, eligible, next }) =>
  patients.length < eligible &&
  notice(
    "info",
    h(
      "div.heading",
      `These are ${patients.length} of your ${count(eligible, "patient")} with activity, taken at random.`,
      h(
        "div.tools",
        query.cursor && h("button", { onclick: () => go({ cursor: null }) }, "The first ones"),
        next && h("button", { onclick: () => go({ cursor: next }) }, "The next ones"),
      ),
    ),
  );

function hypothesisTables(title, summary) {
  const testRow = ([name, text]) => {
    const test = summary[name];
    return [
      text,
      number(test?.statistic, 1),
      test ? pValue(test.p_value) : NONE,
      fixed(test?.rank_biserial, 2),
    ];
  };
  return [
    h("h3", title),
    table(
      `${title}: mean scores`,
      ["Mean of", ...SCORE_TITLES],
      [[count(summary.people, "patient"), ...scoreCells(summary.scores, summary.shuffled)]],
    ),
    table(
      `${title}: tests`,
      ["Test", "#Statistic", "#p, two-sided", "#Size of the effect, −1 to 1"],
      Object.entries(TESTS).map(testRow),
    ),
  ];
}

function patientRow(patient) {
  const { id, name, email, windows } = patient;
  const [shortest] = windows;
  const cell = ({ p_value: p }) =>
    isBeyondChance(p) ? badge("info", "Beyond chance") : h("small", "As by chance");
  return [
    [
      h("a", { href: `#/patients/${id}/activity` }, name ?? email),
      h("div.fine", identifiers(patient)),
    ],
    cell(shortest.h1),
    cell(shortest.h2),
  ];
}
