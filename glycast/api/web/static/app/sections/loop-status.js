// What a loop says of itself and its pump, and how long the sensor, site and insulin have been in.

import { api } from "../api.js";
import { chart, key } from "../charts/chart.js";
import { glucoseLane } from "../charts/glucose.js";
import { line } from "../charts/shapes.js";
import { timeTicks } from "../charts/ticks.js";
import { DAY, every, HOUR, MINUTE, now, SECOND } from "../clock.js";
import { ago, duration } from "../format/time.js";
import { joined, number, percent, units } from "../format/words.js";
import { h, redrawer } from "../ui/dom.js";
import { badge, notice, stat, stats } from "../ui/parts.js";

// As the server has it. The page must know too, for when it cannot ask.
const CURRENT = 15 * MINUTE;
const AGES = {
  sensor_change: "Sensor",
  site_change: "Site",
  insulin_change: "Insulin",
  pump_battery_change: "Pump battery",
};
const CURVES = {
  COB: "With the carbs entered",
  UAM: "If the present rise is a meal",
  IOB: "From insulin alone",
  ZT: "If basal stopped now",
};

/** A card that keeps itself up to date, and stays hidden for someone with nothing to show. */
export function loopStatus(patient, signal) {
  const element = h("section.card.loop", { hidden: true });
  const draw = redrawer(element);
  let status = null;

  function show() {
    const { loop, pump, changes = [], adjustments = [] } = status ?? {};
    element.hidden = !(loop || pump || changes.length || adjustments.length);
    if (!element.hidden) draw([status, Math.floor(now() / MINUTE)], () => parts(patient, status));
  }
  async function load() {
    const asked = api.get(`${patient.path}/loop`, { unit: patient.glucose.unit });
    status = await asked.catch((problem) => ([403, 404].includes(problem.status) ? null : status));
    show();
  }

  if (patient.may("all")) {
    load();
    every(30 * SECOND, signal, () => (document.hidden ? show() : load()));
  }
  return element;
}

const ageOf = (time) => now() - Date.parse(time);

function parts(patient, { loop, pump, phone_battery_percent, changes, adjustments }) {
  const isLooping = loop?.last_run_at && ageOf(loop.last_run_at) <= CURRENT;
  const running = adjustments.filter(({ end }) => !end || ageOf(end) < 0);
  return [
    h(
      "div.heading",
      h("h2", loop?.app ?? (pump ? "Pump" : "Devices")),
      isLooping && badge(loop.failure ? "warning" : "good", `Ran ${ago(ageOf(loop.last_run_at))}`),
    ),
    loop && trouble(loop, isLooping),
    pump?.suspended &&
      notice("warning", h("b", "The pump was suspended "), `as of ${ago(ageOf(pump.time))}.`),
    running.map((adjustment) => notice("info", adjustmentText(patient, adjustment))),
    stats(
      pump && pumpFigures(pump),
      phone_battery_percent != null && stat("Phone battery", percent(phone_battery_percent)),
      Object.entries(AGES).flatMap(([kind, name]) =>
        changes
          .filter((change) => change.kind === kind)
          .map(({ time }) => stat(`${name} age`, age(ageOf(time)), patient.zone.dateTime(time))),
      ),
    ),
    isLooping && loop.predictions.length > 0 && predictionChart(patient, loop),
  ];
}

function trouble({ app, last_run_at, failure }, isLooping) {
  const said = failure && ` ${app} said: ${failure}`;
  if (isLooping) return failure && notice("warning", h("b", "Its last try failed."), said);
  const since = last_run_at ? `for ${duration(ageOf(last_run_at))}` : "for days";
  return notice(
    "danger",
    h("b", `No run of ${app} has reached Glycast ${since}.`),
    " It may have stopped looping, or only stopped uploading: look at the phone.",
    said,
  );
}

function pumpFigures({ time, reservoir_units, reservoir_text, battery_percent, battery_volts }) {
  const asOf = ageOf(time) > CURRENT && `As of ${ago(ageOf(time))}`;
  const reservoir = reservoir_text ?? (reservoir_units != null && units(reservoir_units));
  const volts = battery_volts != null && `${number(battery_volts, 2)} V`;
  const battery = battery_percent == null ? volts : percent(battery_percent);
  return [
    reservoir && stat("Reservoir", reservoir, asOf),
    battery && stat("Pump battery", battery, asOf),
  ];
}

/** Sites and sensors are changed by the hour, so whole days would be too coarse. */
const age = (length) =>
  length < DAY
    ? duration(length)
    : `${Math.floor(length / DAY)} d ${Math.floor((length % DAY) / HOUR)} h`;

function adjustmentText({ glucose, zone }, { kind, end, text, target_low, target_high }) {
  const from = target_low === target_high ? "" : `${glucose.number(target_low)} to `;
  return joined(
    kind === "override" ? "Override" : "Temporary target",
    target_high && `${from}${glucose.text(target_high)}`,
    text,
    end ? `until ${zone.dateTime(end)}` : "until it is turned off",
  );
}

function predictionChart({ glucose, zone }, { app, predictions }) {
  const curves = predictions.map(({ name, start, values }) => ({
    kind: `loop-${name?.toLowerCase() ?? "cob"}`,
    label: CURVES[name] ?? "Predicted",
    points: values.map((value, step) => [
      Date.parse(start) + step * 5 * MINUTE,
      // A loop's curve may run under any glucose that a person can have.
      Math.max(value, glucose.axis[0] / 2),
    ]),
  }));
  const points = curves.flatMap((curve) => curve.points);
  const times = points.map(([time]) => time);
  const domain = [Math.min(...times), Math.max(...times, now() + HOUR)];
  const lane = glucoseLane({
    glucose,
    range: glucose.range,
    values: points.map(([, value]) => value),
    height: 110,
    draw: (x, y) => curves.map((curve) => line(curve.kind, curve.points, x, y)),
  });
  return [
    h("h3", `${app}'s own prediction`),
    chart({
      label: `${app}'s own prediction of glucose`,
      domain,
      ticks: timeTicks(zone, domain),
      lanes: [lane],
      stops: curves[0].points.map(([time, value]) => ({
        x: time,
        y: value,
        text: () => `${curves[0].label}, ${zone.clock(time)}: ${glucose.text(value)}`,
      })),
      legend: curves.map(({ kind, label }) => key(kind, label)),
    }),
  ];
}
