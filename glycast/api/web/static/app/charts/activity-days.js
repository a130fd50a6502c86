// Recognised activities: hours of each by day, and as a lane of the timeline.

import { DAY } from "../clock.js";
import { ACTIVITY_GROUPS, groupOf, timeSpent } from "../format/activities.js";
import { calendar } from "../format/time.js";
import { joined } from "../format/words.js";
import { h, svg } from "../ui/dom.js";
import { chart } from "./chart.js";
import { stretch } from "./shapes.js";
import { roundAxis, timeTicks } from "./ticks.js";

const sum = (values) => values.reduce((total, value) => total + (value ?? 0), 0);

export const activityKeys = (labels) =>
  Object.entries(ACTIVITY_GROUPS)
    .filter(([, group]) => group.labels.some((label) => labels.includes(label)))
    .map(([name, { title }]) => h("span.key", h(`i.swatch.doing-${name}`), title));

export const activityLane = (spans) => ({
  title: "Activities",
  height: 14,
  domain: [0, 1],
  ticks: [],
  draw: (x, y) =>
    spans.map(({ start, end, label }) =>
      stretch(`doing-${groupOf(label)}`, Date.parse(start), Date.parse(end), x, y),
    ),
});

export function daysChart(days) {
  const stacks = days.map(({ date, minutes }) => ({
    date,
    at: Date.parse(date),
    parts: Object.entries(ACTIVITY_GROUPS)
      .map(([name, { title, labels }]) => ({
        name,
        title,
        minutes: sum(labels.map((label) => minutes[label])),
      }))
      .filter((part) => part.minutes > 0),
  }));
  const hoursIn = (parts) => sum(parts.map((part) => part.minutes)) / 60;
  const domain = [stacks[0].at - DAY / 2, stacks.at(-1).at + DAY / 2];
  const draw = (x, y) =>
    stacks.map(({ at, parts }) =>
      parts.map(({ name }, index) => {
        const [top, bottom] = [index + 1, index].map((count) => y(hoursIn(parts.slice(0, count))));
        return svg(`rect.doing-${name}`, {
          x: x(at - 0.4 * DAY),
          width: x(at + 0.8 * DAY) - x(at),
          y: top,
          height: bottom - top,
        });
      }),
    );
  return chart({
    label: "Hours of each activity by day",
    domain,
    ticks: timeTicks(calendar, domain, DAY),
    lanes: [
      {
        title: "Hours",
        height: 170,
        ...roundAxis(stacks.map(({ parts }) => hoursIn(parts))),
        draw,
      },
    ],
    stops: stacks
      .filter(({ parts }) => parts.length)
      .map(({ date, at, parts }) => ({
        x: at,
        y: hoursIn(parts),
        text: () =>
          joined(
            calendar.date(date),
            ...parts.map((part) => `${part.title} ${timeSpent(part.minutes)}`),
          ),
      })),
    legend: activityKeys(days.flatMap((day) => Object.keys(day.minutes))),
  });
}
