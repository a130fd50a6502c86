// What every chart of glucose shares: its axis, the target range and the trace.

import { svg } from "../ui/dom.js";
import { uniqueId } from "./chart.js";
import { pathOf } from "./shapes.js";

const TICK_PIXELS = 15;

/** The axis only ever grows, so that an ordinary day does not look dramatic and nothing is cut. */
export function glucoseDomain({ axis, highTicks }, values) {
  const margin = axis[0] / 5;
  const [lowest, highest] = values
    .filter((value) => value != null)
    .reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, 0]);
  // It ends on a label, so that the highest value can be read against one.
  const top = highTicks.find((level) => level >= highest) ?? highest;
  return [Math.min(axis[0], lowest - margin), Math.max(axis[1], top + margin)];
}

export function glucoseLane({ glucose, range, values, height, draw, isShaded = true }) {
  const domain = glucoseDomain(glucose, values);
  const levels = [...range];
  const room = (TICK_PIXELS * (domain[1] - domain[0])) / height;
  for (const level of glucose.highTicks.filter((tick) => tick <= domain[1]).reverse())
    if (levels.every((other) => Math.abs(other - level) >= room)) levels.push(level);
  return {
    title: glucose.unit,
    height,
    domain,
    ticks: levels.map((level) => [level, glucose.number(level)]),
    draw: (x, y) =>
      isShaded ? [targetRange(range, x, y), draw(x, y)] : [draw(x, y), edges("bare", range, x, y)],
  };
}

export const targetRange = ([low, high], x, y) => [
  svg("rect.target", { x: x.start, width: x.end - x.start, y: y(high), height: y(low) - y(high) }),
  edges("shaded", [low, high], x, y),
];

const edges = (kind, range, x, y) =>
  range.map((level) =>
    svg(`line.target-edge.${kind}`, { x1: x.start, x2: x.end, y1: y(level), y2: y(level) }),
  );

/** Runs of [x, value], coloured by where they lie against the range. */
export function trace(pointRuns, [low, high], x, y) {
  const id = uniqueId();
  const stops = [
    ["below", 0],
    ["within", 0],
    ["within", 1],
    ["above", 1],
  ];
  const along = { id, gradientUnits: "userSpaceOnUse", x1: 0, x2: 0, y1: y(low), y2: y(high) };
  return [
    svg(
      "linearGradient",
      along,
      stops.map(([kind, offset]) => svg(`stop.${kind}`, { offset })),
    ),
    svg("path.line.trace", { d: pathOf(pointRuns, x, y), stroke: `url(#${id})` }),
  ];
}

export const readingStop = ({ glucose, zone }, [time, value]) => ({
  x: time,
  y: value,
  text: () => `${zone.dateTime(time)} · ${glucose.text(value)}`,
});

export const asPoint = ({ time, value }) => [Date.parse(time), value];
