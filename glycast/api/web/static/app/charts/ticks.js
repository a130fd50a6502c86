// Where an axis is marked.

import { DAY, HOUR, MINUTE } from "../clock.js";
import { calendar, timeOfDay } from "../format/time.js";
import { number } from "../format/words.js";

const LABEL_PIXELS = 58;
const TIME_STEPS = [
  ...[15, 30].map((n) => n * MINUTE),
  ...[1, 2, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 4, 7, 14, 28, 56, 91, 182, 364].map((n) => n * DAY),
];

function multiples(step, from, to) {
  const first = Math.ceil(from / step);
  return Array.from(
    { length: Math.max(0, Math.floor(to / step) - first + 1) },
    (_, n) => (first + n) * step,
  );
}

/** On round times of the patient's clock, however long its days are. */
export const timeTicks =
  (zone, domain, shortestStep = 0) =>
  (width) => {
    const [start, end] = domain;
    const least = Math.max(shortestStep, ((end - start) * LABEL_PIXELS) / width);
    const step = TIME_STEPS.find((one) => one >= least) ?? least;
    const asUtc = (time) => Date.parse(`${zone.wall(time)}Z`);
    const dateOf = end - start > 300 * DAY ? (time) => zone.isoDate(time).slice(0, 7) : zone.date;
    return multiples(step, asUtc(start), asUtc(end))
      .map((wall) => [zone.instant(calendar.wall(wall)), wall % DAY === 0 || step >= DAY])
      .filter(([time]) => time >= start)
      .map(([time, isDay]) => [time, isDay ? dateOf(time) : zone.clock(time)]);
  };

export const dayTicks = (width) =>
  multiples(width > 8 * LABEL_PIXELS ? 180 : 360, 0, 1440).map((minute) => [
    minute,
    timeOfDay(minute),
  ]);

/** A lane's `domain` and `ticks`, round numbers that hold zero and all of `values`. */
export function roundAxis(values, mostTicks = 4) {
  const low = values.reduce((least, value) => Math.min(least, value ?? 0), 0);
  const high = values.reduce((most, value) => Math.max(most, value ?? 0), 0) || 1;
  const power = 10 ** Math.floor(Math.log10((high - low) / mostTicks));
  const step = [1, 2, 5, 10].map((n) => n * power).find((one) => (high - low) / one <= mostTicks);
  const domain = [Math.floor(low / step) * step, Math.ceil(high / step) * step];
  const text = (value) => (value >= 1000 ? `${number(value / 1000, 1)}k` : number(value, 2));
  return {
    domain,
    ticks: multiples(step, domain[0], domain[1] + step / 2).map((value) => [value, text(value)]),
  };
}
