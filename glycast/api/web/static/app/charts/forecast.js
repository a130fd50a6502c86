// The last hours' readings as dots, and the forecast as what it is: a dashed line in a band.

import { HOUR, MINUTE, now } from "../clock.js";
import { svg } from "../ui/dom.js";
import { chart, key } from "./chart.js";
import { asPoint, glucoseLane, readingStop } from "./glucose.js";
import { area, line } from "./shapes.js";
import { timeTicks } from "./ticks.js";

export function forecastChart(patient, { readings, forecast, range, hours }) {
  const { glucose, zone } = patient;
  const domain = [now() - hours * HOUR, now() + (forecast ? 2 * HOUR : (hours * HOUR) / 10)];
  const measured = readings.map(asPoint).filter(([time]) => time >= domain[0]);
  const ahead = (forecast?.points ?? []).map((point) => ({
    ...point,
    time: Date.parse(forecast.based_on) + point.minutes * MINUTE,
  }));
  const radius = (x) => Math.max(1.4, Math.min(3, (x(5 * MINUTE) - x(0)) / 2));

  const draw = (x, y) => [
    forecast && [
      area(
        "estimate",
        ahead.map(({ time, lower, upper }) => [time, lower, upper]),
        x,
        y,
      ),
      line(
        "estimate",
        ahead.map(({ time, value }) => [time, value]),
        x,
        y,
      ),
      svg("text.estimate", { x: x(now()) + 5, y: y.end + 11 }, "estimate"),
    ],
    svg("line.present", { x1: x(now()), x2: x(now()), y1: y.start, y2: y.end }),
    svg("text", { x: x(now()) - 4, y: y.end + 11, "text-anchor": "end" }, "now"),
    measured.map(([time, value]) =>
      svg(`circle.dot.${glucose.band(value, range)}`, { cx: x(time), cy: y(value), r: radius(x) }),
    ),
  ];
  const estimateStop = ({ time, value, lower, upper }) => ({
    x: time,
    y: value,
    text: () =>
      `Estimate for ${zone.clock(time)}: ${glucose.number(lower)} to ${glucose.text(upper)}`,
  });
  const values = [
    ...measured.map(([, value]) => value),
    ...ahead.flatMap(({ lower, upper }) => [lower, upper]),
  ];

  return chart({
    label: `Glucose over the last ${hours} hours${forecast ? ", and an estimate of the next 2" : ""}`,
    domain,
    ticks: timeTicks(zone, domain),
    lanes: [glucoseLane({ glucose, range, values, height: innerWidth < 960 ? 190 : 330, draw })],
    stops: [...measured.map((point) => readingStop(patient, point)), ...ahead.map(estimateStop)],
    legend: [key("dot", "Measured"), forecast && key("estimate", "Estimate, with its 80% range")],
  });
}
