// A period's lows and highs: how many, and when each low was.

import { address } from "../api.js";
import { HOUR, iso, MINUTE } from "../clock.js";
import { duration } from "../format/time.js";
import { NONE } from "../format/words.js";
import { h } from "../ui/dom.js";
import { card, details, list, row, table } from "../ui/parts.js";

const KINDS = {
  low: "Low",
  very_low: "Very low",
  extended_low: "Low for over 2 h",
  high: "High",
  very_high: "Very high",
  extended_high: "Very high for 90 min",
};

/** The timeline around a moment, or around a stretch of time. */
export function aroundLink(link, start, end = start) {
  const [from, to] = [Date.parse(start) - 4 * HOUR, Date.parse(end) + 4 * HOUR];
  return address(link, { minutes: Math.round((to - from) / MINUTE), to: iso(to) });
}

export function episodesCard({ glucose, zone, link }, current, previous, episodes) {
  const toRow = ({ start, end, minutes, extreme, kind }) =>
    row(
      h("a", { href: aroundLink(link("history"), start, end) }, zone.fullTime(start)),
      `${duration(Math.round(minutes) * MINUTE)}, ${kind === "low" ? "down" : "up"} to ${glucose.text(extreme)}`,
    );
  const each = (kind, title) => {
    const found = episodes.filter((episode) => episode.kind === kind).reverse();
    return found.length > 0 && details(title, list(found, toRow, null, 8));
  };
  return card(
    "Lows and highs of 15 minutes or more",
    table(
      "Episodes",
      ["Kind", "#Now", "#Average length", "#Before"],
      Object.entries(KINDS).map(([kind, name]) => [
        name,
        h("b", current.episodes[kind].count),
        current.episodes[kind].mean_length,
        previous.readings ? previous.episodes[kind].count : NONE,
      ]),
    ),
    h("div", each("low", "When each low was"), each("very_high", "When it was very high")),
  );
}
