// What a forecast comes to: the dangers that Now leads with, and whether it may draw a recovery.

import { MINUTE } from "../clock.js";

// A sixth of the way across the target range is more than two paths differ by chance.
const PARTED_SHARE = 1 / 6;

export const timed = (forecast, points) =>
  (points ?? []).map((point) => ({
    ...point,
    time: Date.parse(forecast.based_on) + point.minutes * MINUTE,
  }));

/**
 * `lowAt` is when the path with no food goes low, if it does. The expected path was learnt from
 * people who eat when they must, so `showsExpected` is false wherever it would count on that.
 */
export function judge({ glucose }, reading, forecast) {
  const [low, high] = glucose.range;
  const goesLow = ({ value }) => glucose.band(value).endsWith("low");
  const isLow = Boolean(reading) && goesLow(reading);
  if (!forecast) return { isLow, showsExpected: false };
  const path = timed(forecast, forecast.if_nothing_eaten);
  const lowAt = path.find(goesLow)?.time;
  const gap = Math.max(...forecast.points.map(({ value }, n) => value - path[n]?.value));
  // For someone who seldom logs carbs, the paths part after every meal.
  const isParted =
    lowAt != null && forecast.logs_carbs !== false && gap > (high - low) * PARTED_SHARE;
  return {
    isLow,
    lowAt,
    isParted,
    showsExpected: !(isLow || isParted || forecast.insulin_warning),
  };
}
