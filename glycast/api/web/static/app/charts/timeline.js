// Glucose with what happened around it, in lanes.

import { MINUTE, SECOND } from "../clock.js";
import { describe } from "../format/entries.js";
import { joined, number, sentence, units } from "../format/words.js";
import { svg } from "../ui/dom.js";
import { activityKeys, activityLane } from "./activity-days.js";
import { chart, key } from "./chart.js";
import { asPoint, glucoseLane, readingStop, trace } from "./glucose.js";
import { line, pathOf, runs, stretch } from "./shapes.js";
import { roundAxis, timeTicks } from "./ticks.js";

const [LABEL_PIXELS, DIGIT_PIXELS, LETTER_PIXELS] = [24, 8, 6];
const timeOf = ({ time }) => Date.parse(time);

/**
 * `found` is an answer of the timeline route, and `total` that of the same span from report/totals.
 * `scaleValues` are further values that the glucose axis must hold.
 */
export function timelineChart(patient, found, options) {
  const {
    domain,
    range,
    showsForecasts,
    onSelect,
    total,
    scaleValues = [],
    hasLegend = true,
  } = options;
  const points = found.readings.map(asPoint);
  const others = found.other_sensors.map(asPoint);
  const amounts = found.doses.filter((dose) => dose.units != null);
  const rates = found.basal.map((one) => [
    Date.parse(one.start),
    Date.parse(one.end),
    one.units_per_hour,
  ]);
  const steps = found.activity.filter((epoch) => epoch.steps);
  const pulses = found.activity.filter((epoch) => epoch.heart_rate);
  const meter = found.events.filter((event) => event.kind === "meter_glucose");
  const forecasts = showsForecasts
    ? found.forecasts.filter((forecast) => forecast.points).map(course)
    : [];
  const gapEnds = found.gaps.map(({ end }) => Date.parse(end));
  const isGap = ([before], [after]) => gapEnds.some((end) => before < end && end <= after);

  const isInGap = (time) =>
    found.gaps.some(({ start, end }) => Date.parse(start) < time && time < Date.parse(end));

  const draw = (x, y) => [
    found.sleep.map(({ start, end }) => stretch("sleep", Date.parse(start), Date.parse(end), x, y)),
    forecasts.map((forecast) => line("estimate.past", forecast, x, y)),
    svg("path.line.set-aside", {
      d: pathOf(
        others.map((point) => [point]),
        x,
        y,
      ),
    }),
    trace(runs(points, isGap), range, x, y),
    meter.map((event) =>
      svg("path.meter", { d: `M${x(timeOf(event))} ${y(event.value) - 5}l5 5-5 5-5-5z` }),
    ),
    found.events
      .filter((event) => !meter.includes(event))
      .map((event) =>
        svg("rect.event", { x: x(timeOf(event)) - 3, y: y.start - 8, width: 6, height: 6 }),
      ),
    found.alerts.map((alert) =>
      svg("path.alert", { d: `M${x(timeOf(alert)) - 5} ${y.end}h10l-5 9z` }),
    ),
  ];
  const values = [...points, ...others, ...meter.map(asPoint), ...forecasts.flat()]
    .map(([, value]) => value)
    .concat(scaleValues);
  const inAll = (name, what) => (total?.[name] ? ` · ${total.text[name]} ${what}` : "");
  const stopsOf = (kind, entries) =>
    entries.map((entry) => ({
      x: timeOf(entry),
      text: () => joined(patient.zone.dateTime(entry.time), ...describe(kind, entry, patient)),
    }));

  return chart({
    label: "Timeline",
    domain,
    ticks: timeTicks(patient.zone, domain),
    lanes: [
      glucoseLane({
        glucose: patient.glucose,
        range,
        values,
        height: options.height ?? (innerWidth < 960 ? 190 : 280),
        draw,
      }),
      found.meals.length &&
        stemLane(
          `Carbs of each meal, g${inAll("carbs_g", "in all")}`,
          "carbs",
          found.meals.map((meal) => [timeOf(meal), meal.carbs_g]),
        ),
      amounts.length &&
        stemLane(
          `Each dose, units${inAll("bolus_units", "of bolus in all")}`,
          "insulin",
          amounts.map((dose) => [timeOf(dose), dose.units, dose.kind]),
        ),
      rates.length && blockLane("Basal rate, units an hour", "basal", rates),
      found.lasting.length && lastingLane(patient, found.lasting),
      steps.length &&
        blockLane(
          "Steps",
          "steps",
          steps.map((e) => [timeOf(e), timeOf(e) + e.seconds * SECOND, e.steps]),
        ),
      pulses.length && pulseLane(pulses),
      found.activities.length && activityLane(found.activities),
    ].filter(Boolean),
    stops: [
      ...points.map((point) => withBasal(readingStop(patient, point), rates)),
      // Where there is no reading to carry it, a rate is read out by itself.
      ...rates
        .filter(
          ([start]) =>
            !points.length || start < points[0][0] || start > points.at(-1)[0] || isInGap(start),
        )
        .map(([x]) => withBasal({ x, text: () => patient.zone.dateTime(x) }, rates)),
      ...Object.entries({
        meals: found.meals,
        doses: amounts,
        events: found.events,
        alerts: found.alerts,
      }).flatMap(([kind, entries]) => stopsOf(kind, entries)),
    ],
    legend: hasLegend && [
      key("target", "Target range"),
      forecasts.length > 0 && key("past", "Estimates made at the time"),
      others.length > 0 && key("set-aside", "A second sensor, in no figure"),
      found.alerts.length > 0 && key("alert", "Alert"),
      meter.length > 0 && key("meter", "Meter"),
      found.events.length > meter.length && key("event", "Note or event"),
      found.sleep.length > 0 && key("sleep", "Asleep"),
      activityKeys(found.activities.map(({ label }) => label)),
      amounts.some(({ kind }) => kind !== "bolus") && key("other", "Insulin other than a bolus"),
    ],
    onSelect,
  });
}

const course = ({ based_on, points }) =>
  points.map((point) => [Date.parse(based_on) + point.minutes * MINUTE, point.value]);

/** Of [time, amount, kind]. An amount is labelled where no larger one would cross its digits. */
function stemLane(title, kind, stems) {
  const largestFirst = [...stems].sort((a, b) => b[1] - a[1]);
  function draw(x, y) {
    const isDense = stems.length > (x.end - x.start) / 8;
    const taken = new Set();
    return largestFirst.map(([time, amount, doseKind = "bolus"]) => {
      const label = number(amount, amount < 1 ? 2 : 1);
      const margin = (DIGIT_PIXELS * label.length) / 2;
      const at = Math.max(x.start + margin, Math.min(x.end - margin, Math.round(x(time))));
      const hasRoom = !taken.has(at);
      for (let pixel = at - LABEL_PIXELS; pixel <= at + LABEL_PIXELS; pixel++) taken.add(pixel);
      const style = `${kind}${doseKind === "bolus" ? "" : ".other"}${isDense ? ".thin" : ""}`;
      return [
        svg(`line.stem.${style}`, { x1: x(time), x2: x(time), y1: y(0), y2: y(amount) - 1 }),
        hasRoom && svg(`text.${kind}`, { x: at, y: y(amount) - 5, "text-anchor": "middle" }, label),
      ];
    });
  }
  return {
    title,
    height: 46,
    domain: [0, Math.max(1, largestFirst[0][1]) * 1.45],
    ticks: [],
    draw,
  };
}

/** Of [start, end, height]. */
function blockLane(title, kind, blocks) {
  const outline =
    (x, y) =>
    ([start, end, size]) =>
      `M${x(start)} ${y(0)}V${y(size)}H${Math.max(x(end), x(start) + 1)}V${y(0)}z`;
  const draw = (x, y) => svg(`path.area.${kind}`, { d: blocks.map(outline(x, y)).join("") });
  const { domain, ticks } = roundAxis(
    blocks.map(([, , size]) => size),
    3,
  );
  return { title, height: 32, domain, ticks: ticks.slice(-1), draw };
}

function withBasal(stop, rates) {
  function text() {
    const rate = rates.find(([start, end]) => start <= stop.x && stop.x < end);
    return joined(stop.text(), rate && `basal ${units(rate[2])} an hour`);
  }
  return { ...stop, text };
}

/** A row for each kind, with its name on each stretch that has room for it. */
function lastingLane(patient, events) {
  const kinds = [...new Set(events.map(({ kind }) => kind))];
  const draw = (x, y) =>
    events.map((event) => {
      const [left, right] = [Math.max(x.start, x(timeOf(event))), x(Date.parse(event.end))];
      const [top, [title]] = [y(kinds.indexOf(event.kind) + 1), describe("events", event, patient)];
      return [
        svg(`rect.lasting.${event.kind}`, {
          x: left,
          y: top,
          width: Math.max(2, right - left),
          height: 15,
          rx: 3,
        }),
        right - left > LETTER_PIXELS * title.length + 8 &&
          svg("text.on-bar", { x: left + 4, y: top + 11.5 }, title),
      ];
    });
  const title = sentence(kinds.join(", "));
  return { title, height: 17 * kinds.length, domain: [0, kinds.length], ticks: [], draw };
}

function pulseLane(epochs) {
  const dots = (x, y) =>
    epochs.map((epoch) => `M${x(timeOf(epoch))} ${y(epoch.heart_rate)}h0`).join("");
  const { domain, ticks } = roundAxis(epochs.map((epoch) => epoch.heart_rate));
  return {
    title: "Heart rate",
    height: 32,
    domain,
    ticks: ticks.slice(-1),
    draw: (x, y) => svg("path.line.pulse", { d: dots(x, y) }),
  };
}
