// The ambulatory glucose profile: every day of a period folded into one.

import { timeOfDay } from "../format/time.js";
import { chart, key } from "./chart.js";
import { glucoseLane } from "./glucose.js";
import { area, line } from "./shapes.js";
import { dayTicks } from "./ticks.js";

export function agpChart({ glucose }, { points, range }) {
  const closed = [...points, { ...points[0], minute: 1440 }];
  const series = (...names) =>
    closed.map((point) => [point.minute, ...names.map((name) => point[name])]);
  const draw = (x, y) => [
    area("outer", series("p5", "p95"), x, y),
    area("inner", series("p25", "p75"), x, y),
    line("median", series("p50"), x, y),
  ];
  const values = points.flatMap(({ p5, p95 }) => [p5, p95]);
  const stopOf = ({ minute, p5, p50, p95 }) => ({
    x: minute,
    y: p50,
    text: () =>
      `${timeOfDay(minute)} · median ${glucose.text(p50)} · 5–95%: ${glucose.number(p5)}–${glucose.number(p95)}`,
  });
  return chart({
    label: "Ambulatory glucose profile",
    domain: [0, 1440],
    ticks: dayTicks,
    lanes: [
      glucoseLane({
        glucose,
        range,
        values,
        height: innerWidth < 960 ? 200 : 280,
        draw,
        isShaded: false,
      }),
    ],
    stops: points.filter(({ p50 }) => p50 != null).map(stopOf),
    legend: [
      key("median", "The middle day (median)"),
      key("inner", "Half of the days (25–75%)"),
      key("outer", "Nine days in ten (5–95%)"),
      key("edge", "Target range"),
    ],
  });
}
