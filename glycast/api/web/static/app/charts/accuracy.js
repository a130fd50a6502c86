// Each model's average error, day by day.

import { DAY } from "../clock.js";
import { calendar } from "../format/time.js";
import { count, sentence } from "../format/words.js";
import { svg } from "../ui/dom.js";
import { chart, key } from "./chart.js";
import { line } from "./shapes.js";
import { roundAxis, timeTicks } from "./ticks.js";

export function accuracyChart({ glucose }, scores) {
  const dayOf = ({ day }) => Date.parse(day);
  const domain = [
    Math.min(...scores.map(dayOf)) - DAY / 2,
    Math.max(...scores.map(dayOf)) + DAY / 2,
  ];
  const models = ["general", "personal"].filter((model) =>
    scores.some((score) => score.model === model),
  );
  const draw = (x, y) =>
    models.map((model) => {
      const points = scores
        .filter((score) => score.model === model)
        .map((score) => [dayOf(score), score.mae]);
      const dots = points.map(([day, error]) =>
        svg(`circle.${model}`, { cx: x(day), cy: y(error), r: 3.5 }),
      );
      return [line(model, points, x, y), dots];
    });
  const stopOf = (score) => ({
    x: dayOf(score),
    y: score.mae,
    text: () =>
      `${calendar.date(score.day)} · ${score.model}: ${glucose.text(score.mae)}, ${count(score.forecasts, "forecast")}`,
  });
  return chart({
    label: "Average forecast error by day",
    domain,
    ticks: timeTicks(calendar, domain, DAY),
    lanes: [
      {
        title: `Average error, ${glucose.unit}`,
        height: 170,
        ...roundAxis(scores.map(({ mae }) => mae)),
        draw,
      },
    ],
    stops: scores.map(stopOf),
    legend: models.map((model) => key(model, `${sentence(model)} model`)),
  });
}
