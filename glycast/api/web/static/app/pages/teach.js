// Labelled recordings of motion, and the recogniser that learns from them.

import { api, isFinished, newKey, Problem, polled } from "../api.js";
import { MINUTE } from "../clock.js";
import { activityName, timeSpent } from "../format/activities.js";
import { joined, percent } from "../format/words.js";
import { fill, h } from "../ui/dom.js";
import { field, input, select } from "../ui/fields.js";
import { actionButton, form } from "../ui/form.js";
import { card, download, empty, heading, list, notice, row, table } from "../ui/parts.js";

export default async function teachPage(context) {
  const path = `${context.patient.path}/motion`;
  const [{ recordings }, model] = await Promise.all([
    api.get(`${path}/recordings`),
    api.get(`${path}/model`),
  ]);
  return [
    heading(
      context.patient.isOwn ? "Teach an activity" : `Teach an activity for ${context.patient.name}`,
    ),
    h(
      "div.columns",
      recordingsCard(context, path, recordings, model),
      modelCard(context, path, recordings, model),
    ),
  ];
}

async function finished({ job }, signal) {
  const ended = await polled(`/v1/jobs/${job}`, isFinished, signal);
  if (ended?.error) throw new Problem(ended.error, 422);
  return ended?.result;
}

function recordingsCard({ patient, signal, refresh }, path, recordings, model) {
  async function action({ file, label }, key) {
    const motion = await file
      .text()
      .then(JSON.parse)
      .catch(() =>
        Promise.reject(new Problem("file: is not a recording of motion from an app", 422)),
      );
    await finished(await api.post(path, { ...motion, label }, key), signal);
    await refresh();
  }
  const labels = model.classes
    .filter((label) => label !== "unknown")
    .map((label) => [label, activityName(label)]);
  const toRow = ({ id, start, end, label }) =>
    row(
      activityName(label),
      joined(
        patient.zone.dateTime(start),
        timeSpent((Date.parse(end) - Date.parse(start)) / MINUTE),
      ),
      actionButton("Delete", () => api.delete(`${path}/recordings/${id}`).then(refresh), {
        tone: "quiet",
        label: `Delete ${activityName(label)}`,
      }),
    );
  return card(
    "Your recordings",
    list(
      recordings,
      toRow,
      empty(
        "None yet",
        h(
          "p",
          "Record one activity at a time, with the phone where you usually carry it. For a quiet one, also record plain sitting and standing, twice each.",
        ),
      ),
    ),
    form(
      { submit: "Add", action },
      field(
        "What you were doing",
        select("label", [["", "Choose…"], ...labels], { required: true }),
      ),
      field(
        "Recording",
        input("file", { type: "file", accept: ".json", required: true }),
        "The file that your phone's motion app saved, of 30 seconds or more. Unlike other motion, it is kept.",
      ),
    ),
  );
}

function modelCard({ signal, refresh }, path, recordings, model) {
  const outcome = h("div", { role: "status" });
  async function train() {
    fill(outcome, notice("info", "Training…"));
    const result = await finished(
      await api.post(`${path}/trainings`, undefined, newKey()),
      signal,
    ).finally(() => fill(outcome));
    if (result?.promoted) await refresh();
    else if (result)
      fill(outcome, notice("warning", `Nothing has changed. ${result.reason}`), figures(result));
  }
  const isPersonal = model.kind === "personal";
  return card(
    isPersonal ? `Your own recogniser, version ${model.version}` : "The general recogniser",
    h("p", `It knows: ${model.trained_classes.map(activityName).join(", ").toLowerCase()}.`),
    h(
      "p.fine",
      "A new one is used only if it does better on your newest recordings, which it does not learn from, and takes no time from your other activities.",
    ),
    figures(model.figures ?? {}),
    outcome,
    h(
      "div.tools",
      recordings.length > 0 && actionButton("Train now", train, { tone: "primary" }),
      isPersonal &&
        actionButton("Go back to the general one", () => api.delete(`${path}/model`).then(refresh)),
      download("The file for phones", `${path}/model.tflite`),
    ),
  );
}

const figures = ({ candidate, in_service: before }) =>
  candidate &&
  table(
    "Seconds recognised",
    ["Recognised", "#Before", "#After training"],
    Object.keys(candidate).map((label) => [
      activityName(label),
      percent(100 * before[label]),
      percent(100 * candidate[label]),
    ]),
  );
