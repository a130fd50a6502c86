// Importing a vendor's export, and undoing it.

import { api, isFinished, polled, Problem } from "../api.js";
import { addDays } from "../format/time.js";
import { count, joined, number, sentence } from "../format/words.js";
import { movingHint } from "../sections/first-steps.js";
import { dialogButton, openDialog, removeButton } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { field, input, select, zoneSelect } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { badge, card, heading, list, notice, row, table } from "../ui/parts.js";

const DATE_ORDERS = {
  "": "As the file shows",
  DMY: "Day, month, year",
  MDY: "Month, day, year",
  YMD: "Year, month, day",
};
const UNITS = { "": "As the file shows", "mg/dL": "mg/dL", "mmol/L": "mmol/L" };
const KINDS = ["readings", "meals", "doses", "events", "activity", "sleep"];
const STATES = {
  importing: ["neutral", "Importing…"],
  undoing: ["neutral", "Undoing…"],
  done: ["good", "Imported"],
  failed: ["danger", "Failed"],
  undone: ["neutral", "Undone"],
};
const isSettled = ({ status }) => !status.endsWith("ing");

export default async function importPage({ patient, signal, refresh }) {
  const path = `${patient.path}/imports`;
  const { imports } = await api.get(path);
  if (!imports.every(isSettled))
    polled(path, (latest) => latest.imports.every(isSettled), signal).then(refresh, refresh);

  function importRow(one) {
    const undo = () => api.delete(`${path}/${one.id}`);
    return row(
      [one.file_name ?? "File", badge(...STATES[one.status])],
      joined(
        patient.zone.fullTime(one.created_at),
        one.error ??
          (one.summary &&
            `${number(KINDS.reduce((sum, kind) => sum + one.summary[kind].accepted, 0))} added`),
      ),
      one.status === "done" && [
        dialogButton("Details", () => showSummary(patient, one.summary), {
          tone: "quiet",
          label: `Details of ${one.file_name}`,
        }),
        removeButton(
          "Undo",
          `the import of ${one.file_name}`,
          "All that only this file brought is deleted.",
          undo,
          refresh,
        ),
      ],
    );
  }
  return [
    heading("Import"),
    h(
      "div.columns",
      card("Import a file", uploadForm(patient, path, signal, refresh)),
      card("Earlier imports", list(imports, importRow, h("p.fine", "There are none yet."))),
    ),
  ];
}

function uploadForm(patient, path, signal, refresh) {
  const progress = h("div", { role: "status" });
  const options = h(
    "details",
    h("summary", "Dates, unit and time zone"),
    h(
      "div.stack",
      field("Order of dates", select("date_order", DATE_ORDERS)),
      field("Glucose unit", select("unit", UNITS)),
      field(
        "Time zone",
        zoneSelect(patient.zone.name),
        "For times that the file gives without one.",
      ),
    ),
  );
  const report = (text, value) =>
    fill(progress, h("label", h("small", text), h("progress", { value })));

  async function action(values, key) {
    const body = new FormData();
    for (const [name, value] of Object.entries(values)) if (value) body.append(name, value);
    try {
      report("Uploading. Keep this page open.");
      const { job: id } = await api.post(path, body, key);
      const job = await polled(`/v1/jobs/${id}`, isFinished, signal, (waiting) =>
        report("Reading the file. You may leave this page.", waiting.progress || null),
      );
      if (!job) return;
      // A file that can be read in two ways is refused with the name of the choice that settles it.
      options.open ||= /^(date_order|unit|timezone):/.test(job.error);
      if (job.error) throw new Problem(job.error, 422);
      showSummary(patient, job.result);
      await refresh();
    } finally {
      fill(progress);
    }
  }
  return form(
    { submit: "Import", action },
    field(
      "File",
      input("file", { type: "file", required: true }),
      "An export from Dexcom Clarity, LibreView, CareLink, Tidepool, Nightscout or another app. Glycast works out which, and adds nothing twice.",
    ),
    options,
    movingHint(),
    progress,
  );
}

function showSummary({ zone, link }, summary) {
  const found = KINDS.filter((kind) => summary[kind].accepted || summary[kind].duplicates);
  const leftOut = Object.entries(summary.left_out).map(([what, n]) => `${what} (${number(n)})`);
  openDialog(
    "What was imported",
    h(
      "p",
      joined(
        summary.format,
        summary.first && `${zone.fullDate(summary.first)} – ${zone.fullDate(summary.last)}`,
        summary.unit,
        summary.timezone,
      ),
    ),
    table(
      "Counts",
      ["What", "#New", "#Already here"],
      found.map((kind) => [
        sentence(kind),
        number(summary[kind].accepted),
        number(summary[kind].duplicates),
      ]),
    ),
    summary.notes.map((note) => notice("info", note)),
    leftOut.length > 0 && h("p.fine", `Left out: ${leftOut.join(", ")}.`),
    summary.rejected_count > 0 &&
      h(
        "details",
        h("summary", `${count(summary.rejected_count, "row")} could not be read`),
        list(summary.rejected, ({ file, row: line, reason }) =>
          row(reason, joined(file, line && `row ${line}`)),
        ),
      ),
    found.includes("readings") &&
      h(
        "p",
        h(
          "a.button.primary",
          { href: `${link("report")}?to=${addDays(zone.isoDate(summary.last), 1)}` },
          "See the report",
        ),
      ),
  );
}
