// A calendar of daily traces, each leading to its day on the timeline.

import { address, api } from "../api.js";
import { dayChart } from "../charts/day.js";
import { glucoseDomain } from "../charts/glucose.js";
import { calendar } from "../format/time.js";
import { percent } from "../format/words.js";
import { noReadings, periodOf, reportFrame } from "../sections/report-frame.js";
import { h } from "../ui/dom.js";

export default async function daysPage(context) {
  const { patient, query } = context;
  const { glucose } = patient;
  const { days, range } = await api.get(`${patient.path}/report/days`, {
    ...periodOf(context),
    targets: query.targets,
  });
  if (!days.some((day) => day.readings))
    return [reportFrame(context, "days"), await noReadings(context)];
  const domain = glucoseDomain(
    glucose,
    days.flatMap((day) => [day.lowest, day.highest]),
  );
  const between = (levels) => `${glucose.number(levels[0])} to ${glucose.text(levels[1])}`;

  const tile = (day) =>
    h(
      "a.day",
      { href: address(patient.link("history"), { date: day.date }) },
      h("b", calendar.day(day.date)),
      dayChart(day.traces, range, domain),
      day.readings
        ? h(
            "small",
            h("span", `${percent(day.in_range)} in range`),
            day.very_low + day.low > 0 && h("span.lows", `${percent(day.very_low + day.low)} low`),
          )
        : h("small", "No readings"),
    );

  return [
    reportFrame(context, "days"),
    h("div.days", days.map(tile)),
    h(
      "p.fine",
      `Each day runs from midnight to midnight, on one scale. The band is ${between(range)}.`,
      between(range) !== between(glucose.range) &&
        ` The figures count ${between(glucose.range)} as in range.`,
    ),
  ];
}
