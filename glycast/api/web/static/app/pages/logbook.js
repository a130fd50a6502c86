// The daily log, made to be printed: each day's trace, with its meals and doses under it.

import { api } from "../api.js";
import { timelineChart } from "../charts/timeline.js";
import { describe } from "../format/entries.js";
import { identifiers } from "../format/people.js";
import { calendar, dateRange } from "../format/time.js";
import { count, joined, units } from "../format/words.js";
import { lastDaysOf, noReadings, reportFrame } from "../sections/report-frame.js";
import { amountPairs } from "../sections/totals.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { card } from "../ui/parts.js";

const MOST_DAYS = 31;
const MOST_POINTS = 20_000;
// A loop gives dozens of small boluses a day, which would bury the rest of the list.
const [SMALL_UNITS, MOST_SMALL_BOLUSES] = [1, 6];

export default async function logbookPage(context) {
  const { patient } = context;
  const [asked, cut] = lastDaysOf(context, MOST_DAYS);
  const { days, range, from, to } = await api.get(`${patient.path}/report/days`, asked);
  const found = await api.get(`${patient.path}/timeline`, {
    from,
    to,
    unit: asked.unit,
    max_points: MOST_POINTS,
  });
  if (!days.some((day) => day.readings || amountPairs(day).length))
    return [reportFrame(context, "logbook"), cut, await noReadings(context)];

  const scaleValues = days.flatMap((day) => [day.lowest, day.highest]);
  const printIt = h("button", { onclick: () => print() }, icon("print"), "Print");
  return [
    reportFrame(context, "logbook", printIt),
    cut,
    h(
      "div.printed",
      h("h2", `Daily log: ${patient.name}`),
      joined(
        identifiers(patient.profile),
        dateRange(calendar, days[0].date, days.at(-1).date),
        `Times in ${patient.zone.name}`,
      ),
    ),
    days.map((day) => dayCard(patient, day, partOf(found, day), { range, scaleValues })),
  ];
}

/** One day of a timeline. The API writes every time alike, so they compare as text. */
function partOf(found, { from, to }) {
  const isIn = ({ time, start = time, end }) => start < to && (end ? end > from : start >= from);
  const lists = Object.entries(found).filter(([, value]) => Array.isArray(value));
  const part = Object.fromEntries(lists.map(([name, items]) => [name, items.filter(isIn)]));
  return { ...part, activity: [], activities: [], alerts: [] };
}

function dayCard(patient, day, found, scale) {
  const domain = [Date.parse(day.from), Date.parse(day.to)];
  const lines = entryLines(patient, found);
  const summary = joined(
    day.readings ? `${day.text.in_range} in range` : "No readings",
    day.readings && `average ${day.text.mean}`,
    ...amountPairs(day).map((pair) => pair.join(" ")),
  );
  return card(
    null,
    h(
      "div.heading",
      h("h2", calendar.day(day.date)),
      h("small.printed", patient.name),
      h("small", summary),
    ),
    (day.readings > 0 || lines.length > 0) &&
      timelineChart(patient, found, { ...scale, domain, height: 110, hasLegend: false }),
    lines.length > 0 && h("ul.logged", lines),
  );
}

function entryLines(patient, { meals, doses, events }) {
  const taken = doses.filter((dose) => dose.units != null);
  const small = taken.filter((dose) => dose.kind === "bolus" && dose.units < SMALL_UNITS);
  const pooled = small.length > MOST_SMALL_BOLUSES ? small : [];
  const listed = { meals, doses: taken.filter((dose) => !pooled.includes(dose)), events };
  const lines = Object.entries(listed)
    .flatMap(([route, entries]) => entries.map((entry) => ({ route, entry })))
    .sort((a, b) => Date.parse(a.entry.time) - Date.parse(b.entry.time))
    .map(({ route, entry }) => {
      const [title, detail] = describe(route, entry, patient);
      return h(
        `li.${route}`,
        h("time", patient.zone.clock(entry.time)),
        h("span", h("b", title), detail && ` ${detail}`),
      );
    });
  if (!pooled.length) return lines;
  const inAll = units(pooled.reduce((sum, dose) => sum + dose.units, 0));
  const title = `${count(pooled.length, "bolus", "boluses")} under ${units(SMALL_UNITS)}`;
  return [...lines, h("li.doses", h("time", "All day"), h("span", h("b", inAll), ` in ${title}`))];
}
