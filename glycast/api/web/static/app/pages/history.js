// The timeline over any span, with its entries.

import { address, api } from "../api.js";
import { timelineChart } from "../charts/timeline.js";
import { DAY, HOUR, iso, MINUTE, now } from "../clock.js";
import { addDays, dateRange } from "../format/time.js";
import { entryLinks } from "../sections/entry-links.js";
import { entryList } from "../sections/entry-list.js";
import { waysToAddReadings } from "../sections/first-steps.js";
import { MOST_LISTED_DAYS } from "../sections/report-frame.js";
import { amountStats, hasAmounts } from "../sections/totals.js";
import { dialogButton, formDialog, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { checkbox, field, input } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { icon } from "../ui/icons.js";
import { card, choices, download, empty, heading, stat, stats } from "../ui/parts.js";

const SPANS = {
  "6 h": 6 * HOUR,
  "24 h": DAY,
  "3 days": 3 * DAY,
  "14 days": 14 * DAY,
  "90 days": 90 * DAY,
};
const SHORTEST = HOUR;
const NOTHING = {
  basal: [],
  lasting: [],
  meals: [],
  doses: [],
  activity: [],
  activities: [],
  sleep: [],
  events: [],
  forecasts: [],
  thinned: [],
};

// Only the timeline route thins what it sends.
const longestSpan = (patient) => (patient.may("all") ? 5 * 365 : 90) * DAY;
const allowedSpan = (patient, length) => Math.min(longestSpan(patient), Math.max(SHORTEST, length));

/** `?date=` is one of the patient's days; else `?minutes=` up to `?to=`, or to now. */
function spanOf(patient, query) {
  const { zone } = patient;
  if (query.date) return [zone.midnight(query.date), zone.midnight(addDays(query.date, 1))];
  const end = Date.parse(query.to) || now();
  return [end - allowedSpan(patient, query.minutes * MINUTE || DAY), end];
}

/** A share of glucose alone does not open the timeline route. */
async function glucoseOnly({ path }, asked) {
  const [ofAllSensors, alerts] = await Promise.all(
    ["readings", "alerts"].map((name) => api.all(`${path}/${name}`, name, asked)),
  );
  const readings = ofAllSensors.filter(({ followed }) => followed);
  const isAfterGap = ({ time }, index) =>
    index && Date.parse(time) - Date.parse(readings[index - 1].time) > 20 * MINUTE;
  return {
    ...NOTHING,
    readings,
    other_sensors: ofAllSensors.filter(({ followed }) => !followed),
    alerts,
    gaps: readings.filter(isAfterGap).map(({ time }) => ({ end: time })),
  };
}

export default async function historyPage({ patient, query, signal, go, refresh }) {
  const { path, zone, glucose } = patient;
  const [start, end] = spanOf(patient, query);
  const [length, isLatest] = [end - start, !query.date && !query.to];
  const asked = {
    from: iso(start),
    to: iso(isLatest ? end + 5 * MINUTE : end),
    unit: glucose.unit,
  };
  const [found, report, totals] = await Promise.all([
    patient.may("all") ? api.get(`${path}/timeline`, asked) : glucoseOnly(patient, asked),
    api.get(`${path}/report`, asked),
    patient.may("all") &&
      length < (MOST_LISTED_DAYS - 1) * DAY &&
      api.get(`${path}/report/totals`, asked),
  ]);

  if (isLatest)
    document.addEventListener("visibilitychange", () => document.hidden || refresh(), { signal });

  function showSpan(newLength, newEnd) {
    const minutes = Math.round(allowedSpan(patient, newLength) / MINUTE);
    go({
      date: null,
      minutes,
      to: newEnd >= now() - MINUTE ? null : `${iso(newEnd).slice(0, 16)}Z`,
    });
  }
  const zoom = (factor) =>
    showSpan(length * factor, isLatest ? end : end + (length * (factor - 1)) / 2);
  const move = (by) =>
    query.date ? go({ date: addDays(query.date, by) }) : showSpan(length, end + by * length);
  const tool = (name, label, onclick, disabled) =>
    h("button.square", { "aria-label": label, title: label, onclick, disabled }, icon(name));
  const chooseDay = () =>
    formDialog(
      "Go to a day",
      { submit: "Show", action: ({ date }) => go({ date, minutes: null, to: null }) },
      field(
        "Day",
        input("date", {
          type: "date",
          value: zone.isoDate(end - 1),
          max: zone.isoDate(now()),
          required: true,
        }),
      ),
    );
  const title = dateRange(zone, start, end - 1);

  const { meals, doses, events, sleep, alerts } = found;
  const hasAny = [
    found.readings,
    meals,
    doses,
    events,
    sleep,
    found.activity,
    found.activities,
  ].some((entries) => entries.length);
  const drawn = {
    domain: [start, end],
    range: report.targets.range,
    total: totals?.total,
    showsForecasts: query.estimates,
    onSelect: (from, to) => showSpan(to - from, to),
  };
  const toggleEstimates = ({ target }) => go({ estimates: target.checked ? 1 : null });

  return [
    heading(
      "Timeline",
      hasAny &&
        download(
          "CSV",
          address(`${path}/${patient.may("all") ? "timeline" : "readings"}.csv`, asked),
        ),
    ),
    h(
      "div.toolbar",
      choices(
        "Span",
        Object.entries(SPANS).map(([text, own]) => [
          text,
          own === length,
          () => showSpan(own, end),
        ]),
      ),
      h(
        "div.tools.stepper",
        tool("earlier", "Earlier", () => move(-1)),
        dialogButton(title, chooseDay),
        tool("later", "Later", () => move(1), isLatest || end > now()),
      ),
    ),
    card(
      null,
      hasAny
        ? timelineChart(patient, found, drawn)
        : empty(
            "Nothing in this span",
            h("p", "Zoom out, or go to another day."),
            waysToAddReadings(patient),
          ),
      h(
        "div.heading",
        h(
          "div.tools",
          tool("minus", "Zoom out", () => zoom(2), length >= longestSpan(patient)),
          tool("plus", "Zoom in", () => zoom(0.5), length <= SHORTEST),
          h("small.with-mouse", "or drag over the chart"),
        ),
        found.forecasts.length > 0 &&
          checkbox("Past estimates", "estimates", {
            checked: Boolean(query.estimates),
            onchange: toggleEstimates,
          }),
      ),
      h(
        "p.fine",
        isLatest && `As of ${zone.dateTime(end)}. `,
        `Times are in ${zone.name}.`,
        found.thinned.length > 0 && " The chart is thinned, and keeps every low and high.",
      ),
    ),
    h(
      "div.columns",
      report.readings > 0 &&
        card(
          "Glucose in this span",
          stats(
            stat("In range", report.text.in_range),
            stat("Average", report.text.mean),
            stat("Lows", report.episodes.low.count),
            stat("Time measured", report.text.wear),
          ),
        ),
      totalsCard(totals, length),
    ),
    patient.may("all") && entryLinks(patient, asked, refresh),
    hasAny &&
      card(
        "Entries",
        entryList(
          patient,
          { meals, doses, events, sleep, alerts, activity: found.activity ?? [] },
          refresh,
          h(
            "p.fine",
            patient.may("all")
              ? "There are only readings in this span."
              : "Only glucose is shared with you.",
          ),
        ),
        found.readings.length > 0 &&
          length <= 25 * HOUR &&
          actionButton("List the sensor's readings", () => listReadings(patient, asked, refresh), {
            tone: "quiet",
          }),
      ),
  ];
}

function totalsCard(totals, length) {
  if (length > 2 * DAY && hasAmounts(totals?.average))
    return card("Logged on an average day", amountStats(totals.average));
  return hasAmounts(totals?.total) && card("Logged in this span", amountStats(totals.total));
}

async function listReadings(patient, asked, refresh) {
  const readings = await api.all(`${patient.path}/readings`, "readings", asked);
  function closeAndRefresh() {
    dialog.close();
    return refresh();
  }
  const dialog = openDialog("Sensor readings", entryList(patient, { readings }, closeAndRefresh));
}
