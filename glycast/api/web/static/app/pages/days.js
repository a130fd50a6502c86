// A calendar of daily traces, each leading to its day on the timeline.

import { address, api } from "../api.js";
import { dayChart } from "../charts/day.js";
import { glucoseDomain } from "../charts/glucose.js";
import { calendar } from "../format/time.js";
import {
  lastDaysOf,
  MOST_LISTED_DAYS,
  noReadings,
  periodOf,
  reportFrame,
} from "../sections/report-frame.js";
import { amountPairs } from "../sections/totals.js";
import { h } from "../ui/dom.js";
import { download } from "../ui/parts.js";

const [ENOUGH_WEAR_PERCENT, MOST_DAYS_AS_CSV] = [70, 3660];

export default async function daysPage(context) {
  const { patient } = context;
  const { glucose } = patient;
  const [asked, cut] = lastDaysOf(context, MOST_LISTED_DAYS);
  const { days, range } = await api.get(`${patient.path}/report/days`, asked);
  if (!days.some((day) => day.readings || amountPairs(day).length))
    return [reportFrame(context, "days"), cut, await noReadings(context)];
  const domain = glucoseDomain(
    glucose,
    days.flatMap((day) => [day.lowest, day.highest]),
  );
  const between = (levels) => `${glucose.number(levels[0])} to ${glucose.text(levels[1])}`;

  const whole = periodOf(context);
  const isShortEnough = Number(whole.days) <= MOST_DAYS_AS_CSV;
  const tile = (day) =>
    h(
      "a.day",
      { href: address(patient.link("history"), { date: day.date }) },
      h("b", calendar.day(day.date)),
      dayChart(day.traces, range, domain),
      day.readings
        ? h(
            "small",
            h("span", `${day.text.in_range} in range`),
            day.below_range > 0 && h("span.lows", `${day.text.below_range} low`),
            day.wear < ENOUGH_WEAR_PERCENT && h("span", `${day.text.wear} measured`),
          )
        : h("small", "No readings"),
      h(
        "div",
        amountPairs(day).map(([name, text]) => h("small", h("span", name), h("span", text))),
      ),
    );

  return [
    reportFrame(
      context,
      "days",
      isShortEnough && download("CSV", address(`${patient.path}/report.csv`, whole)),
    ),
    cut,
    h("div.days", days.map(tile)),
    h(
      "p.fine",
      `Each day runs from midnight to midnight, on one scale. The band is ${between(range)}.`,
    ),
  ];
}
