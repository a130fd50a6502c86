// The newest reading with its age. Only a fresh one is ever drawn as the current glucose.

import { DAY, MINUTE, now } from "../clock.js";
import { BAND_NAMES } from "../format/glucose.js";
import { ago, duration } from "../format/time.js";
import { h, redrawer } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

const SHORTEST_LIFE = 11 * MINUTE;
// Forecasts are refused from then on too.
const LONGEST_LIFE = 20 * MINUTE;
const LATENESS_ALLOWED = 5 * MINUTE;

/** Two missed readings of a 5-minute sensor, or one late one of a 15-minute sensor. */
function lifeOf(readings) {
  const times = readings.slice(-6).map(({ time }) => Date.parse(time));
  const cadence = Math.min(...times.slice(1).map((time, index) => time - times[index]));
  const isRegular = times.length > 2 && cadence <= LONGEST_LIFE;
  return isRegular
    ? Math.min(LONGEST_LIFE, Math.max(SHORTEST_LIFE, cadence + LATENESS_ALLOWED))
    : SHORTEST_LIFE;
}

export const isFresh = (reading, readings) =>
  Boolean(reading) && now() - Date.parse(reading.time) <= lifeOf(readings);

/** Gives the element, and `show(reading, readings, range)` to call each second. */
export function currentGlucose({ glucose, zone }) {
  const element = h("div.current");
  const draw = redrawer(element);

  function fresh(reading, range, age) {
    const band = glucose.band(reading.value, range);
    const trend = glucose.trend(reading.rate);
    return h(
      `div.fresh.${band}`,
      h(
        "div.figure",
        h("b.value", glucose.number(reading.value)),
        h(
          "div",
          trend && h(`span.trend.${trend.name}`, icon("arrow")),
          h("span.unit", glucose.unit),
        ),
      ),
      h(
        "div.about",
        h("div", h("span.level", BAND_NAMES[band]), trend && h("span", trend.text)),
        h("div.age", `${ago(age)}, at ${zone.clock(reading.time)}`),
      ),
    );
  }

  function stale(reading, age) {
    const when = age < DAY / 2 ? zone.clock(reading.time) : zone.fullTime(reading.time);
    return h(
      "div.stale",
      h("b", `No reading for ${duration(age)}`),
      h(
        "div",
        "The last was ",
        h("s", glucose.text(reading.value)),
        ` at ${when}. It is not current.`,
      ),
    );
  }

  function show(reading, readings, range) {
    // A phone shows a picture of the page as it was left until the page has woken.
    if (document.hidden) return draw("hidden", () => h("div.stale", h("b", "Updating…")));
    if (!reading) return draw("none", () => h("div.stale", h("b", "No recent reading")));
    const age = now() - Date.parse(reading.time);
    const isCurrent = isFresh(reading, readings);
    draw([reading, range, ago(age), isCurrent], () =>
      isCurrent ? fresh(reading, range, age) : stale(reading, age),
    );
  }
  return { element, show };
}
