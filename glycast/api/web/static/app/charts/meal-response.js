// The change in glucose after meals.

import { chart } from "./chart.js";
import { area, line } from "./shapes.js";

const ticks = () => [
  [0, "Meal"],
  [60, "1 h"],
  [120, "2 h"],
  [180, "3 h"],
];

/** `axis` is shared by the slots, so that they can be compared. */
export function responseChart({ glucose }, slot, minutes, axis) {
  const series = (...names) =>
    minutes.map((minute, index) => [minute, ...names.map((name) => slot[name][index])]);
  const draw = (x, y) => [
    line(
      "zero",
      [
        [minutes[0], 0],
        [minutes.at(-1), 0],
      ],
      x,
      y,
    ),
    area("inner", series("p25", "p75"), x, y),
    line("median", series("p50"), x, y),
  ];
  const stopOf = ([minute, change]) => ({
    x: minute,
    y: change,
    text: () => `${minute} min: ${glucose.change(change)} ${glucose.unit}`,
  });
  return chart({
    label: `Change in glucose after ${slot.slot} meals`,
    domain: [minutes[0], minutes.at(-1)],
    ticks,
    lanes: [{ title: `Change, ${glucose.unit}`, height: 130, ...axis, draw }],
    stops: series("p50")
      .filter(([, change]) => change != null)
      .map(stopOf),
  });
}
