// The last hours' readings as dots, the meals and doses under them, and both paths ahead.

import { HOUR, MINUTE, now } from "../clock.js";
import { describe } from "../format/entries.js";
import { timed } from "../format/outlook.js";
import { joined, number } from "../format/words.js";
import { svg } from "../ui/dom.js";
import { chart, key } from "./chart.js";
import { asPoint, glucoseLane, readingStop } from "./glucose.js";
import { area, line } from "./shapes.js";
import { timeTicks } from "./ticks.js";

const LABEL_PIXELS = 44;
const timeOf = ({ time }) => Date.parse(time);

/** With `showsExpected` false, only the path if nothing is eaten is drawn. */
export function forecastChart(patient, found) {
  const { readings, forecast, showsExpected, range, hours } = found;
  const { glucose, zone } = patient;
  const expected = showsExpected ? timed(forecast, forecast.points) : [];
  const fasting = timed(forecast, forecast?.if_nothing_eaten);
  const hoursAhead = fasting.length ? 4 : expected.length ? 2 : hours / 10;
  const domain = [now() - hours * HOUR, now() + hoursAhead * HOUR];
  const measured = readings.map(asPoint).filter(([time]) => time >= domain[0]);
  const [meals, doses] = [found.meals, found.doses].map((entries) =>
    entries.filter((entry) => timeOf(entry) >= domain[0] && (entry.carbs_g || entry.units)),
  );
  const radius = (x) => Math.max(1.4, Math.min(3, (x(5 * MINUTE) - x(0)) / 2));
  const course = (points) => points.map(({ time, value }) => [time, value]);
  const band = expected.map(({ time, lower, upper }) => [time, lower, upper]);

  const draw = (x, y) => [
    expected.length > 0 && [area("estimate", band, x, y), line("estimate", course(expected), x, y)],
    fasting.length > 0 && line("fasting", course(fasting), x, y),
    svg("line.present", { x1: x(now()), x2: x(now()), y1: y.start, y2: y.end }),
    svg("text", { x: x(now()) - 4, y: y.end + 11, "text-anchor": "end" }, "now"),
    measured.map(([time, value]) =>
      svg(`circle.dot.${glucose.band(value, range)}`, { cx: x(time), cy: y(value), r: radius(x) }),
    ),
  ];
  const values = [...measured, ...course(fasting), ...band].flatMap(([, ...levels]) => levels);
  const entryStop = (kind) => (entry) => ({
    x: timeOf(entry),
    text: () => joined(zone.clock(entry.time), ...describe(kind, entry, patient)),
  });
  const aheadStop = ({ time, value }, n) => ({
    x: time,
    y: expected[n]?.value ?? value,
    text: () =>
      joined(
        `Estimate for ${zone.clock(time)}`,
        expected[n] && `${glucose.number(expected[n].lower)} to ${glucose.text(expected[n].upper)}`,
        fasting[n] && `about ${glucose.text(fasting[n].value)} if nothing is eaten`,
      ),
  });
  const ahead = fasting.length ? fasting : expected;

  return chart({
    label: `Glucose over the last ${hours} hours${ahead.length ? `, and an estimate of the next ${hoursAhead}` : ""}`,
    domain,
    ticks: timeTicks(zone, domain),
    lanes: [
      glucoseLane({ glucose, range, values, height: innerWidth < 960 ? 190 : 330, draw }),
      meals.length + doses.length > 0 && treatmentLane(meals, doses),
    ].filter(Boolean),
    stops: [
      ...measured.map((point) => readingStop(patient, point)),
      ...meals.map(entryStop("meals")),
      ...doses.map(entryStop("doses")),
      ...ahead.map(aheadStop),
    ],
    legend: [
      key("dot", "Measured"),
      expected.length > 0 && key("estimate", "Likely, if the day goes as usual"),
      fasting.length > 0 && key("fasting", "If nothing more is eaten"),
      doses.some(({ kind }) => kind !== "bolus") && key("slow", "Insulin other than a bolus"),
    ],
  });
}

/** A row of meals over a row of doses. */
function treatmentLane(meals, doses) {
  const eaten = meals.map((meal) => ({ time: timeOf(meal), amount: meal.carbs_g }));
  const given = doses.map((dose) => ({
    time: timeOf(dose),
    amount: dose.units,
    isOther: dose.kind !== "bolus",
  }));
  const units = (amount) => `${number(amount, amount < 1 ? 2 : 1)} U`;
  return {
    title: "Carbs and insulin",
    height: 52,
    domain: [0, 1],
    ticks: [],
    draw: (x, y) => [
      marks("carbs", eaten, (grams) => `${number(grams)} g`, x, y(0.62)),
      marks("insulin", given, units, x, y(0.12)),
    ],
  };
}

/** Amounts too close for a label each share one, which adds them up. Slow insulin is never added. */
function marks(kind, amounts, toText, x, y) {
  const groups = [];
  for (const one of amounts.sort((a, b) => b.amount - a.amount)) {
    const near = groups.find(([first]) => Math.abs(x(first.time) - x(one.time)) < LABEL_PIXELS);
    if (near) near.push(one);
    else groups.push([one]);
  }
  return groups.map((group) => {
    const totals = [false, true]
      .map((isOther) => group.filter((one) => Boolean(one.isOther) === isOther))
      .filter((some) => some.length)
      .map((some) => toText(some.reduce((sum, { amount }) => sum + amount, 0)));
    const middle = Math.max(x.start + LABEL_PIXELS / 2, x(group[0].time));
    return [
      group.map(({ time, isOther }, n) =>
        svg(`circle.given.${kind}${isOther ? ".other" : ""}`, {
          cx: x(time),
          cy: y,
          r: n ? 2.5 : 4,
        }),
      ),
      svg(`text.${kind}`, { x: middle, y: y - 7, "text-anchor": "middle" }, totals.join(" + ")),
    ];
  });
}
