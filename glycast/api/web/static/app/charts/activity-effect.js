// The extra change in glucose after each quartile of activity, with its interval.

import { svg } from "../ui/dom.js";
import { chart, key } from "./chart.js";
import { line } from "./shapes.js";
import { roundAxis } from "./ticks.js";

export const QUARTILES = ["Quietest", "2nd", "3rd", "Most active"];

export const interval = (glucose, { lower, upper }) =>
  `${glucose.change(lower)} to ${glucose.change(upper)}`;

export function effectChart({ glucose }, { quartiles, minutes }) {
  const measured = quartiles.filter((quartile) => quartile.extra_change != null);
  const domain = [0.5, 4.5];
  const dot = (kind, at, change, x, y) => svg(`circle.${kind}`, { cx: x(at), cy: y(change), r: 5 });
  const draw = (x, y) => [
    line(
      "zero",
      domain.map((at) => [at, 0]),
      x,
      y,
    ),
    dot("general", 1, 0, x, y),
    measured.map(({ quartile, extra_change: change, lower, upper }) => [
      svg("path.line.personal", {
        d: `M${x(quartile) - 7} ${y(lower)}h14m-7 0V${y(upper)}m-7 0h14`,
      }),
      dot("personal", quartile, change, x, y),
    ]),
  ];
  const ends = measured.flatMap(({ lower, upper }) => [lower, upper]);
  const margin = Math.max(...ends.map(Math.abs)) / 10;
  return chart({
    label: "Extra change in glucose by quartile of activity",
    domain,
    ticks: () => QUARTILES.map((text, index) => [index + 1, text]),
    lanes: [
      {
        title: `Extra change in ${minutes} min, ${glucose.unit}`,
        height: 190,
        ...roundAxis([...ends, margin, -margin], 6),
        draw,
      },
    ],
    stops: measured.map((one) => ({
      x: one.quartile,
      y: one.extra_change,
      text: () =>
        `${QUARTILES[one.quartile - 1]}: ${glucose.change(one.extra_change)} ${glucose.unit} (${interval(glucose, one)})`,
    })),
    legend: [key("personal", "The average and its likely range, against the quietest quarter")],
  });
}
