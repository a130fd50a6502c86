// Lines and areas that break where data is missing.

import { svg } from "../ui/dom.js";

/** Splits wherever `isBreak(before, item)`. */
export function runs(items, isBreak) {
  const found = [];
  items.forEach((item, index) => {
    if (!index || isBreak(items[index - 1], item)) found.push([]);
    found.at(-1).push(item);
  });
  return found;
}

const measured = (points) =>
  runs(points, (before, point) => before[1] == null || point[1] == null).filter(
    (run) => run[0][1] != null,
  );

/** The closing `h0` makes a dot of a run with one point. */
export const pathOf = (pointRuns, x, y) =>
  pointRuns.map((run) => `M${run.map(([a, b]) => `${x(a)} ${y(b)}`).join("L")}h0`).join("");

/** Of [x, y or null]. */
export const line = (kind, points, x, y) =>
  svg(`path.line.${kind}`, { d: pathOf(measured(points), x, y) });

/** Of [x, lower or null, upper]. */
export function area(kind, points, x, y) {
  const outline = (run) => [...run, ...run.map(([at, , upper]) => [at, upper]).reverse()];
  return svg(`path.area.${kind}`, { d: pathOf(measured(points).map(outline), x, y) });
}

/** Over the lane's whole height. */
export const stretch = (kind, from, to, x, y) =>
  svg(`rect.${kind}`, {
    x: x(from),
    width: Math.max(1, x(to) - x(from)),
    y: y.end,
    height: y.start - y.end,
  });
