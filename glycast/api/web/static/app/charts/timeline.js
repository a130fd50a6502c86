// Glucose with what happened around it, in lanes.

import { DAY, MINUTE, now, SECOND } from "../clock.js";
import { describe } from "../format/entries.js";
import { joined, number } from "../format/words.js";
import { svg } from "../ui/dom.js";
import { activityKeys, activityLane } from "./activity-days.js";
import { chart, key } from "./chart.js";
import { asPoint, glucoseLane, readingStop, trace } from "./glucose.js";
import { line, runs, stretch } from "./shapes.js";
import { roundAxis, timeTicks } from "./ticks.js";

const [LABEL_PIXELS, DIGIT_PIXELS] = [24, 8];
const timeOf = ({ time }) => Date.parse(time);

/** `found` is an answer of the timeline route. */
export function timelineChart(patient, found, { domain, range, showsForecasts, onSelect }) {
  const points = found.readings.map(asPoint);
  const amounts = found.doses.filter((dose) => dose.units != null);
  const rates = found.doses.filter((dose) => dose.kind === "basal_rate");
  const steps = found.activity.filter((epoch) => epoch.steps);
  const pulses = found.activity.filter((epoch) => epoch.heart_rate);
  const meter = found.events.filter((event) => event.kind === "meter_glucose");
  const forecasts = showsForecasts
    ? found.forecasts.filter((forecast) => forecast.points).map(course)
    : [];
  const gapEnds = found.gaps.map(({ end }) => Date.parse(end));
  const isGap = ([before], [after]) => gapEnds.some((end) => before < end && end <= after);

  const draw = (x, y) => [
    found.sleep.map(({ start, end }) => stretch("sleep", Date.parse(start), Date.parse(end), x, y)),
    forecasts.map((forecast) => line("estimate.past", forecast, x, y)),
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
  const values = [...points, ...meter.map(asPoint), ...forecasts.flat()].map(([, value]) => value);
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
        height: innerWidth < 960 ? 190 : 280,
        draw,
      }),
      found.meals.length &&
        stemLane(
          "Carbs, g",
          "carbs",
          found.meals.map((meal) => [timeOf(meal), meal.carbs_g]),
        ),
      amounts.length &&
        stemLane(
          "Insulin, units",
          "insulin",
          amounts.map((dose) => [timeOf(dose), dose.units, dose.kind]),
        ),
      rates.length && blockLane("Basal rate, units an hour", "basal", heldRates(rates)),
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
      ...points.map((point) => readingStop(patient, point)),
      ...Object.entries({
        meals: found.meals,
        doses: amounts,
        events: found.events,
        alerts: found.alerts,
      }).flatMap(([kind, entries]) => stopsOf(kind, entries)),
    ],
    legend: [
      key("target", "Target range"),
      forecasts.length > 0 && key("past", "Estimates made at the time"),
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

/** A rate holds until its duration ends, the next one, or for a day. */
const heldRates = (rates) =>
  rates.map((rate, index) => {
    const next = index + 1 < rates.length ? timeOf(rates[index + 1]) : now();
    const lasts = Math.min(DAY, (rate.duration_minutes ?? Infinity) * MINUTE);
    return [timeOf(rate), Math.min(next, timeOf(rate) + lasts), rate.units_per_hour];
  });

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
