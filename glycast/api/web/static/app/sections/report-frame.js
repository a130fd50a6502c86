// What the report pages share: their tabs, and the period that they cover.

import { address, api } from "../api.js";
import { DAY, now } from "../clock.js";
import { addDays, calendar, dateRange } from "../format/time.js";
import { dialogButton, formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field, fieldRow, input } from "../ui/fields.js";
import { icon } from "../ui/icons.js";
import { card, choices, empty, heading, notice } from "../ui/parts.js";
import { waysToAddReadings } from "./first-steps.js";

const LENGTHS = [7, 14, 30, 90];
const TABS = { report: "Summary", days: "Days", logbook: "Daily log", meals: "Meals" };
const OF_GLUCOSE = ["report", "days"];
// The routes that go day by day list no more.
export const MOST_LISTED_DAYS = 366;

/** The query of every report route. */
export const periodOf = ({ patient, query }) => ({
  days: query.days ?? 14,
  to: query.to,
  unit: patient.glucose.unit,
});

/** For a page that shows at most `most` days: their query, and a notice if the period has more. */
export function lastDaysOf(context, most) {
  const asked = periodOf(context);
  const isCut = Number(asked.days) > most;
  return [
    isCut ? { ...asked, days: most } : asked,
    isCut && notice("info", `This page shows the last ${most} days of the period.`),
  ];
}

export function reportFrame(context, name, ...tools) {
  const { patient, query, go } = context;
  const days = Number(periodOf(context).days);
  const tomorrow = addDays(patient.zone.isoDate(now()), 1);
  const to = query.to ?? tomorrow;
  const [first, last] = [addDays(to, -days), addDays(to, -1)];
  const endAt = (date) => (date >= tomorrow ? null : date);

  function chooseDates() {
    const action = (dates) => {
      const [from, until] = [dates.first, dates.last].sort();
      go({ days: (Date.parse(until) - Date.parse(from)) / DAY + 1, to: endAt(addDays(until, 1)) });
    };
    const date = (own, value) =>
      input(own, { type: "date", value, required: true, max: addDays(tomorrow, -1) });
    formDialog(
      "Choose the days",
      { submit: "Show", action },
      fieldRow(field("First day", date("first", first)), field("Last day", date("last", last))),
    );
  }
  const move = (direction, label, by, disabled) =>
    h(
      "button.square",
      { "aria-label": label, disabled, onclick: () => go({ to: endAt(addDays(to, by)) }) },
      icon(direction),
    );
  const tab = ([own, title]) =>
    h(
      "a",
      { href: address(patient.link(own), query), "aria-current": own === name && "page" },
      title,
    );

  return [
    heading("Reports", tools),
    h(
      "nav.tabs",
      { "aria-label": "Reports" },
      Object.entries(TABS)
        .filter(([own]) => OF_GLUCOSE.includes(own) || patient.may("all"))
        .map(tab),
    ),
    h(
      "div.toolbar",
      choices(
        "Length of the period",
        LENGTHS.map((length) => [`${length} days`, length === days, () => go({ days: length })]),
      ),
      h(
        "div.tools.stepper",
        move("earlier", "Earlier period", -days),
        dialogButton(dateRange(calendar, first, last), chooseDates),
        move("later", "Later period", days, !query.to),
      ),
    ),
  ];
}

/** Imported history can end years ago, so this leads to where the readings are. */
export async function noReadings({ patient, go }) {
  const { patients } = await api.get("/v1/patients", { q: patient.profile.email.slice(0, 200) });
  const newest = patients.find(({ id }) => id === patient.id)?.last_reading;
  const show = () => go({ to: addDays(patient.zone.isoDate(newest), 1) });
  return card(
    null,
    empty(
      "No readings in this period",
      newest
        ? dialogButton(`Go to the newest, on ${patient.zone.fullDate(newest)}`, show, {
            tone: "primary",
          })
        : [h("p", "None has been sent yet."), waysToAddReadings(patient)],
    ),
  );
}
