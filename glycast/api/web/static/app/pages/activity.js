// What activity does to glucose, and what the days were made of.

import { api } from "../api.js";
import { daysChart } from "../charts/activity-days.js";
import { effectChart, interval, QUARTILES } from "../charts/activity-effect.js";
import { activityName, timeSpent } from "../format/activities.js";
import { count, NONE, number, percent } from "../format/words.js";
import {
  daysOf,
  HYPOTHESES,
  lengthChoices,
  pValue,
  SCORE_TITLES,
  SHUFFLED_NOTE,
  scoreCells,
  verdict,
} from "../sections/activity-scores.js";
import { h } from "../ui/dom.js";
import {
  card,
  details,
  empty,
  heading,
  linkButton,
  notice,
  stat,
  stats,
  table,
} from "../ui/parts.js";

const AMOUNTS = {
  counts: "Counts a minute",
  steps: "Steps a minute",
  recognised: "Effort, times that of rest",
};

export default async function activityPage(context) {
  const { patient, query } = context;
  const days = daysOf(query);
  const [found, profile] = await Promise.all([
    api.get(`${patient.path}/activity-effect`, { days, unit: patient.glucose.unit }),
    api.get(`${patient.path}/activity-profile`, { days: Math.min(days, 30) }),
  ]);
  const mayBeScreened =
    patient.may("manage") && [null, "none", "prediabetes"].includes(patient.profile.diabetes_type);
  return [
    heading("Activity", mayBeScreened && linkButton("Diabetes risk", patient.link("risk"))),
    h("div.toolbar", lengthChoices(context)),
    found.left_out > 0 &&
      notice(
        "warning",
        `${count(found.left_out, "entry", "entries")} of over 6 hours left out: a total over so long does not say when the activity was.`,
      ),
    effectCard(patient, found),
    profileCard(patient, profile),
    found.sufficient && found.effect.enough_data && scoresCard(found),
  ];
}

function effectCard(patient, { effect, source }) {
  const { glucose } = patient;
  if (!effect.enough_data) {
    const upload =
      !source &&
      patient.may("manage") &&
      linkButton("Import a file with activity", patient.link("import"));
    return card(
      "What activity does to glucose",
      empty("Not enough data", h("p", effect.summary.replace("Not enough data. ", "")), upload),
    );
  }
  const toRow = (one) => [
    QUARTILES[one.quartile - 1],
    one.quartile === 1 ? NONE : h("b", glucose.change(one.extra_change)),
    one.extra_change == null ? NONE : interval(glucose, one),
    number(one.activity, 1),
  ];
  return card(
    "What activity does to glucose",
    h("p", effect.summary),
    effectChart(patient, effect),
    table(
      "Quartiles of activity",
      [
        "Quarter of the time",
        `#Extra, ${glucose.unit}`,
        "#Likely range (95%)",
        `#${AMOUNTS[source]}`,
      ],
      effect.quartiles.map(toRow),
    ),
    h(
      "p.fine",
      `From ${count(effect.days, "day")}, comparing like times of day, glucose, trend, carbs and insulin. `,
      "A range that crosses zero may be chance. This is an average of the past, not a forecast, and no basis for a dose.",
    ),
  );
}

function profileCard(patient, profile) {
  const teach = patient.may("manage") && linkButton("Teach an activity", patient.link("teach"));
  const title = h("div.heading", h("h2", "What the days were made of"), teach);
  if (!profile.days_with_data) {
    return card(
      null,
      title,
      empty(
        "No recognised activity",
        h("p", "Activities appear here once an app sends the phone's motion."),
      ),
    );
  }
  const longestFirst = Object.entries(profile.minutes_a_day).sort(([, a], [, b]) => b - a);
  return card(
    null,
    title,
    daysChart(profile.days),
    stats(
      longestFirst.map(([label, minutes]) =>
        stat(activityName(label), timeSpent(minutes), "a day"),
      ),
    ),
    h(
      "p.fine",
      `Means over ${count(profile.days_with_data, "day")} with data. ${percent(profile.coverage)} of the last ${profile.days.length} days was recognised.`,
    ),
  );
}

function scoresCard({ windows }) {
  const toRow = (minutes, one) => [
    h("span.nowrap", `${minutes} min`),
    ...scoreCells(one, one.shuffled),
    pValue(one.p_value),
    ...[one.tp, one.fp, one.fn, one.tn],
  ];
  const [{ h1, h2 }] = windows;
  return card(
    "Bursts of activity",
    h("p", verdict(h1.p_value, h2.p_value)),
    details(
      "The figures, for researchers",
      Object.entries(HYPOTHESES).map(([name, title]) => [
        h("h3", title),
        table(
          title,
          ["Window", ...SCORE_TITLES, "#p", "#TP", "#FP", "#FN", "#TN"],
          windows.map((row) => toRow(row.minutes, row[name])),
        ),
      ]),
      h(
        "p.fine",
        SHUFFLED_NOTE,
        " p is the share of shuffles with as high an agreement. TP, FP, FN and TN count true and false positives and negatives.",
      ),
    ),
  );
}
