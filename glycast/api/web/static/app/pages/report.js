// The consensus figures, patterns and glucose profile of a period, beside the period before.

import { address, api } from "../api.js";
import { agpChart } from "../charts/agp.js";
import { rangeBar, rangeKey } from "../charts/ranges.js";
import { count, NONE, TARGET_GROUPS } from "../format/words.js";
import { episodesCard } from "../sections/episodes.js";
import { patternsCard } from "../sections/patterns.js";
import { MOST_LISTED_DAYS, noReadings, periodOf, reportFrame } from "../sections/report-frame.js";
import { proposalNotices, targetsButton, targetsOf } from "../sections/targets.js";
import { amountStats, hasAmounts } from "../sections/totals.js";
import { h } from "../ui/dom.js";
import { badge, card, download, notice, stat, stats, table } from "../ui/parts.js";

const FIGURES = ["mean", "gmi", "cv", "tight_range", "gri", "wear"];

export default async function reportPage(context) {
  const { patient, refresh } = context;
  const asked = periodOf(context);
  const isListed = Number(asked.days) <= MOST_LISTED_DAYS;
  const part = (name) => api.get(`${patient.path}/report/${name}`, asked);
  const [comparison, agp, { episodes }, targets, patterns, totals] = await Promise.all([
    part("comparison"),
    part("agp"),
    part("episodes"),
    targetsOf(patient),
    isListed && part("patterns"),
    isListed && patient.may("all") && part("totals"),
  ]);
  const { current, previous } = comparison;
  const proposals = proposalNotices(patient, targets, refresh);
  const averageDay =
    hasAmounts(totals?.average) &&
    card(
      "Carbs and insulin on an average day",
      amountStats(totals.average),
      h("p.fine", "Each is the average of the whole days on which it was logged."),
    );
  if (!current.readings)
    return [reportFrame(context, "report"), proposals, await noReadings(context), averageDay];

  return [
    reportFrame(context, "report", files(patient, asked, current)),
    proposals,
    !current.sufficient &&
      notice(
        "warning",
        `Read these figures with care: they rest on ${count(current.days_with_data, "day")} with ${current.text.wear} of the time measured. `,
        "A report needs 14 days and 70%.",
      ),
    h(
      "div.columns",
      h(
        "div.stack",
        card(
          null,
          h("div.heading", h("h2", "Time in ranges"), h("small", current.unit)),
          h("p", inWords(patient, current, previous)),
          rangeBar(current.targets.bands),
          rangeKey(current.targets.bands),
        ),
        averageDay,
      ),
      card("Glucose", figures(comparison)),
    ),
    h(
      "div.columns.unstretched",
      patterns
        ? patternsCard(patient, patterns.patterns, current)
        : h("p.fine", "Patterns, carbs and insulin are shown for periods of up to a year."),
      card(
        "A typical day",
        agp.points.some(({ p50 }) => p50 != null)
          ? [
              h("p.fine", "All the days laid over one another: the ambulatory glucose profile."),
              agpChart(patient, agp),
            ]
          : h("p.fine", "This needs more days of readings."),
      ),
    ),
    h(
      "div.columns",
      card(
        null,
        h(
          "div.heading",
          h("h2", `Goals: ${TARGET_GROUPS[targets.group].toLowerCase()}`),
          targetsButton(patient, targets, refresh),
        ),
        goals(current, previous),
        h("p.fine", `“Before” is the ${count(previous.days, "day")} before this period.`),
      ),
      episodesCard(patient, current, previous, episodes),
    ),
  ];
}

const files = ({ path }, asked, { from, to }) => [
  download("PDF", address(`${path}/report.pdf`, asked)),
  download("Readings, CSV", address(`${path}/readings.csv`, { from, to, unit: asked.unit })),
];

function inWords({ glucose }, { text, targets }, previous) {
  const [low, high] = targets.range;
  const before = previous.readings
    ? ` In the period before, it was ${previous.text.in_range}.`
    : "";
  return `Glucose was between ${glucose.number(low)} and ${glucose.text(high)} for ${text.in_range} of the time.${before}`;
}

function figures({ current, previous, figures: names }) {
  const beside = { gmi: current.text.gmi_mmol_mol, gri: `zone ${current.gri_zone}` };
  const toStat = (name) =>
    stat(
      names[name].label,
      [current.text[name], beside[name] && h("span.beside", ` ${beside[name]}`)],
      [
        names[name].meaning,
        previous.readings > 0 && [" ", h("span.nowrap", `Before: ${previous.text[name]}.`)],
      ],
    );
  return stats(FIGURES.map(toStat));
}

const goals = (current, previous) =>
  table(
    "Goals",
    [`Time at, ${current.unit}`, "Goal", "#Now", "#Result", "#Before"],
    current.targets.goals.map((goal, index) => [
      h(
        "span.nowrap",
        goal.name === "cv" ? "Variability" : goal.label.replace(` ${current.unit}`, ""),
      ),
      goal.goal,
      h("b", goal.text),
      goal.met == null
        ? NONE
        : badge(goal.met ? "good" : "warning", goal.met ? "✓ Met" : "Not met"),
      previous.targets.goals[index].text,
    ]),
  );
