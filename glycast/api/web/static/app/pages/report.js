// The consensus figures and the ambulatory glucose profile, beside the period before.

import { address, api } from "../api.js";
import { agpChart } from "../charts/agp.js";
import { rangeBar, rangeKey } from "../charts/ranges.js";
import { MINUTE } from "../clock.js";
import { duration } from "../format/time.js";
import {
  count,
  fixed,
  NONE,
  number,
  percent,
  sentence,
  signed,
  TARGET_GROUPS,
} from "../format/words.js";
import { noReadings, periodOf, reportFrame } from "../sections/report-frame.js";
import { h } from "../ui/dom.js";
import { select } from "../ui/fields.js";
import { badge, card, download, notice, stat, stats, table } from "../ui/parts.js";

export default async function reportPage(context) {
  const { patient, query, go } = context;
  const asked = { ...periodOf(context), targets: query.targets };
  const [{ current, previous, change }, agp] = await Promise.all(
    ["comparison", "agp"].map((part) => api.get(`${patient.path}/report/${part}`, asked)),
  );
  if (!current.readings) return [reportFrame(context, "report"), await noReadings(context)];

  const file = (text, type) => download(text, address(`${patient.path}/report.${type}`, asked));
  const chooseTargets = select(
    "targets",
    Object.entries(TARGET_GROUPS).map(([group, name]) => [group, `${name} targets`]),
    {
      value: current.targets.group,
      "aria-label": "Targets",
      onchange: ({ target }) => go({ targets: target.value }),
    },
  );
  return [
    reportFrame(context, "report", file("PDF", "pdf"), file("CSV", "csv")),
    !current.sufficient &&
      notice(
        "warning",
        `Read these figures with care: they rest on ${count(current.days_with_data, "day")} with ${percent(current.wear)} of the time measured. `,
        "The consensus asks for 14 days and 70%.",
      ),
    h(
      "div.columns",
      card(
        null,
        h("div.heading", h("h2", "Time in ranges"), h("small", current.unit)),
        rangeBar(current.targets.bands),
        rangeKey(current.targets.bands, 1),
      ),
      card("Glucose", figures(patient, current, change)),
    ),
    card(
      "Ambulatory glucose profile",
      agp.points.some(({ p50 }) => p50 != null)
        ? agpChart(patient, agp)
        : h("p.fine", "The profile needs more days of readings."),
    ),
    h(
      "div.columns",
      card(
        null,
        h("div.heading", h("h2", "Goals"), h("div", chooseTargets)),
        goals(current, previous),
      ),
      card(
        "Episodes",
        episodes(current, previous),
        h("p.fine", `“Before” is the ${count(previous.days, "day")} before this period.`),
      ),
    ),
  ];
}

function figures({ glucose }, report, change) {
  const since = (name, decimals) =>
    change[name] != null && `${signed(change[name], decimals)} from before`;
  return stats(
    stat(`Mean, ${glucose.unit}`, glucose.number(report.mean), since("mean", glucose.decimals)),
    stat(
      "GMI",
      percent(report.gmi, 1),
      report.gmi_mmol_mol && `${number(report.gmi_mmol_mol)} mmol/mol`,
    ),
    stat("Variability (CV)", percent(report.cv, 1), since("cv", 1)),
    stat("Tight range", percent(report.tight_range, 1), since("tight_range", 1)),
    stat(
      "Risk index (GRI)",
      fixed(report.gri, 1),
      report.gri_zone && `Zone ${report.gri_zone}; A is best`,
    ),
    stat(
      "Time measured",
      percent(report.wear, 1),
      `${report.days_with_data} of ${count(report.days, "day")}`,
    ),
  );
}

/** "1.0%" cannot show whether "<1%" is met. */
const decimalsOf = ({ goal, percent: share }) =>
  Number(fixed(share, 1)) === Number(goal.replace(/[^\d.]/g, "")) ? 2 : 1;

const goals = (current, previous) =>
  table(
    "Goals",
    [current.unit, "Goal", "#Now", "#Result", "#Before"],
    current.targets.goals.map((goal, index) => [
      h("span.nowrap", goal.label.replace(` ${current.unit}`, "")),
      goal.goal,
      h("b", percent(goal.percent, decimalsOf(goal))),
      goal.met == null
        ? NONE
        : badge(goal.met ? "good" : "warning", goal.met ? "✓ Met" : "Not met"),
      percent(previous.targets.goals[index].percent, 1),
    ]),
  );

const episodes = (current, previous) =>
  table(
    "Episodes",
    ["Kind", "#Before", "#Now", "#Per week", "#Mean length"],
    Object.entries(current.episodes).map(([kind, own]) => [
      sentence(kind),
      previous.readings ? previous.episodes[kind].count : NONE,
      h("b", own.count),
      fixed(own.per_week, 1),
      own.mean_minutes ? duration(Math.round(own.mean_minutes) * MINUTE) : NONE,
    ]),
  );
