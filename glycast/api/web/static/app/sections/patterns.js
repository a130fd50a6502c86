// Lows and highs that recur, each leading to its days.

import { address, api } from "../api.js";
import { calendar } from "../format/time.js";
import { h } from "../ui/dom.js";
import { checkbox } from "../ui/fields.js";
import { badge, card, list, loaded, toast } from "../ui/parts.js";

const [MOST_DAY_LINKS, ENOUGH_DAYS] = [10, 7];

export const dayLink = (link, date, text = calendar.day(date)) =>
  h("a.nowrap", { href: address(link, { date }) }, text);

export function patternsCard(patient, patterns, report) {
  const none =
    report.days_with_data < ENOUGH_DAYS
      ? `A pattern needs about ${ENOUGH_DAYS} days of readings or more to show.`
      : "No low or high came back more often than chance would have it.";
  const toRow = ({ title, text, direction, days }) =>
    h(
      "li.pattern",
      h("div.title", title, badge(direction, direction === "low" ? "▼ Low" : "▲ High")),
      h("p", text),
      h(
        "p.day-links",
        days.length > MOST_DAY_LINKS && h("span.fine", "The latest:"),
        days.slice(-MOST_DAY_LINKS).map((date) => dayLink(patient.link("history"), date)),
      ),
    );
  return card(
    "Patterns",
    list(patterns, toRow, h("p", none), 3),
    patterns.length > 0 &&
      h(
        "p.fine",
        "These came back more often than chance would have it. They say what happened, and not why, nor what to take.",
      ),
    !patient.may("all") &&
      h("p.fine", "Patterns after meals, insulin or exercise are not shared with you."),
    patient.may("manage") && weeklyChoice(patient),
  );
}

const weeklyChoice = (patient) =>
  loaded(async () => {
    const path = `${patient.path}/weekly-summary`;
    const { enabled, channels } = await api.get(path);
    const nowhere = h(
      "p.fine",
      { hidden: !enabled || channels > 0 },
      "There is nowhere to send them yet. ",
      h("a", { href: patient.link("alerts") }, "Add a way to be told"),
    );
    async function onchange({ target }) {
      try {
        const saved = await api.put(path, { enabled: target.checked });
        nowhere.hidden = !saved.enabled || saved.channels > 0;
      } catch (problem) {
        target.checked = !target.checked;
        toast(problem.message, "danger");
      }
    }
    return [
      checkbox("Send them each Monday, where alerts go", "weekly", { checked: enabled, onchange }),
      nowhere,
    ];
  });
