// What an import brought, and what it left out.

import { addDays } from "../format/time.js";
import { count, joined, number, sentence } from "../format/words.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { linkButton, list, notice, row, table } from "../ui/parts.js";

const KINDS = {
  readings: "Readings",
  meals: "Meals",
  doses: "Insulin",
  events: "Finger tests, notes and other events",
  activity: "Activity",
  sleep: "Sleep",
};
const DATE_ORDERS = { DMY: "day first", MDY: "month first", YMD: "year first" };
// The API begins a cause with the name of its field.
const FIELDS = {
  date_order: "Order of dates",
  mg_dl: "Glucose in mg/dL",
  sgv: "Glucose",
  carbs_g: "Carbs",
  units: "Insulin",
  units_per_hour: "Basal rate",
  ketones_mmol_l: "Ketones",
};

export const plainly = (cause) =>
  cause.replace(/^(\w+):/, (_, name) => `${FIELDS[name] ?? sentence(name)}:`);

export function added(summary) {
  const total = Object.keys(KINDS).reduce((sum, kind) => sum + summary[kind].accepted, 0);
  return joined(
    total ? `${number(total)} added` : "Nothing new",
    summary.rejected_count > 0 && `${count(summary.rejected_count, "row")} not read`,
  );
}

export function showSummary({ zone, link }, summary) {
  const found = Object.keys(KINDS).filter((k) => summary[k].accepted || summary[k].duplicates);
  const leftOut = Object.entries(summary.left_out).map(([what, n]) => `${what} (${number(n)})`);
  const report = () => `${link("report")}?to=${addDays(zone.isoDate(summary.last), 1)}`;
  openDialog(
    "What was imported",
    h(
      "p",
      joined(
        summary.format,
        summary.first && `${zone.fullDate(summary.first)} – ${zone.fullDate(summary.last)}`,
      ),
    ),
    table(
      "Counts",
      ["What", "#New", "#Already here"],
      found.map((kind) => [
        KINDS[kind],
        number(summary[kind].accepted),
        number(summary[kind].duplicates),
      ]),
    ),
    summary.notes.map((note) => notice("info", note)),
    summary.rejected_count > 0 && unread(summary),
    leftOut.length > 0 && h("p.fine", `Left out: ${leftOut.join("; ")}.`),
    h("p.fine", howRead(summary)),
    found.includes("readings") && h("p", linkButton("See the report", report(), "primary")),
  );
}

const unread = ({ rejected, rejected_count: total }) =>
  notice(
    "warning",
    h(
      "details",
      h("summary", `${count(total, "row")} could not be read`),
      list(rejected, ({ file, row: line, reason }) =>
        row(plainly(reason), joined(file, line && `row ${line}`)),
      ),
    ),
  );

const howRead = ({ unit, date_order: order, timezone, devices = [] }) =>
  [
    unit && `Glucose was read in ${unit}.`,
    DATE_ORDERS[order] && `Dates were read ${DATE_ORDERS[order]}.`,
    timezone && `Times were read as ${timezone.replaceAll("_", " ")} time.`,
    devices.length > 0 && `From ${devices.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
