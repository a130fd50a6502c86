// One day's trace, small enough for a calendar of them.

import { svg } from "../ui/dom.js";
import { targetRange, trace } from "./glucose.js";

const [WIDTH, HEIGHT] = [240, 170];

/** Days that share `domain` can be compared by eye. */
export function dayChart(traces, range, domain) {
  const [lowest, highest] = domain;
  const x = Object.assign((minute) => (minute / 1440) * WIDTH, { start: 0, end: WIDTH });
  const y = (value) => Math.round(10 * HEIGHT * (1 - (value - lowest) / (highest - lowest))) / 10;
  return svg(
    "svg.day-chart",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": "true" },
    [360, 720, 1080].map((minute) =>
      svg("line.grid", { x1: x(minute), x2: x(minute), y1: 0, y2: HEIGHT }),
    ),
    targetRange(range, x, y),
    trace(traces, range, x, y),
  );
}
