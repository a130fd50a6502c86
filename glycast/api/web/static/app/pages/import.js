// Importing a vendor's export, moving it to another time zone, and undoing it.

import { api, isFinished, Problem, polled } from "../api.js";
import { count, joined } from "../format/words.js";
import { movingHint } from "../sections/first-steps.js";
import { added, plainly, showSummary } from "../sections/import-summary.js";
import { dialogButton, formDialog, removeButton } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { field, input, select, zoneSelect } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { badge, card, heading, list, row } from "../ui/parts.js";

const DATE_ORDERS = {
  "": "As the file shows",
  DMY: "Day first (31/12)",
  MDY: "Month first (12/31)",
  YMD: "Year first",
};
const UNITS = { "": "As the file shows", "mg/dL": "mg/dL", "mmol/L": "mmol/L" };
const STATES = {
  importing: ["neutral", "Importing…"],
  moving: ["neutral", "Moving…"],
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

  const importRow = (one) =>
    row(
      [one.file_name || "File", badge(...STATES[one.status])],
      joined(patient.zone.fullTime(one.created_at), outcome(one)),
      // A move or an undo that failed leaves its rows, and can be asked for again.
      one.summary &&
        ["done", "failed"].includes(one.status) &&
        tools(patient, one, `${path}/${one.id}`, refresh),
    );
  return [
    heading("Import"),
    h(
      "div.columns",
      card("Import a file", uploadForm(patient, path, signal, refresh)),
      card("Earlier imports", list(imports, importRow, h("p.fine", "There are none yet."))),
    ),
  ];
}

function outcome({ status, error, summary }) {
  if (error) return plainly(error);
  if (status === "undone") return `${count(summary?.removed ?? 0, "item")} removed`;
  return status === "done" && summary && added(summary);
}

function tools(patient, { file_name: name, summary }, path, refresh) {
  const move = () =>
    formDialog(
      `Change the time zone of ${name}`,
      { submit: "Move", action: (values) => api.patch(path, values), after: refresh },
      h(
        "p",
        "If everything in this file is some hours early or late, it was read in the wrong time zone. Your corrections move with it.",
      ),
      field("The device's clock was set to", zoneSelect(summary.timezone)),
    );
  return [
    dialogButton("Details", () => showSummary(patient, summary), {
      tone: "quiet",
      label: `Details of ${name}`,
    }),
    summary.timezone &&
      dialogButton("Time zone", move, { tone: "quiet", label: `Change the time zone of ${name}` }),
    removeButton(
      "Undo",
      `the import of ${name}`,
      "Everything that came only from this file is deleted.",
      () => api.delete(path),
      refresh,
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
        "Where the device's clock was set. You can change it afterwards.",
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
      "An export from Dexcom Clarity, LibreView, CareLink, Tandem Source, Glooko, Tidepool, mySugr, Nightscout or another app. Glycast works out which, and adds nothing twice.",
    ),
    options,
    movingHint(),
    progress,
  );
}
