// How well the forecasts have done, and which model makes them.

import { api, isFinished, newKey, polled } from "../api.js";
import { accuracyChart } from "../charts/accuracy.js";
import { DAY, iso, now } from "../clock.js";
import { count, fixed, joined } from "../format/words.js";
import { insulinSettings } from "../sections/insulin-settings.js";
import { h } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import {
  badge,
  card,
  choices,
  download,
  empty,
  heading,
  list,
  row,
  stat,
  stats,
  table,
} from "../ui/parts.js";

const MG_DL_PER_MMOL_L = 18.016;
const HORIZONS = { 30: "30 min ahead", 60: "1 hour", 120: "2 hours" };

export default async function modelPage(context) {
  const { patient, query, go } = context;
  const minutes = Number(query.minutes ?? 30);
  const asked = { from: iso(now() - 30 * DAY), unit: patient.glucose.unit };
  const [{ days }, models, insulin] = await Promise.all([
    api.get(`${patient.path}/accuracy`, asked),
    patient.may("all") && modelCards(context),
    patient.may("all") && insulinSettings(patient, context.refresh),
  ]);
  const scores = days.filter((day) => day.minutes === minutes);
  return [
    heading("Forecast accuracy"),
    models?.verdict,
    card(
      null,
      h(
        "div.heading",
        h("h2", "Live forecasts, last 30 days"),
        choices(
          "How far ahead",
          Object.entries(HORIZONS).map(([own, text]) => [
            text,
            Number(own) === minutes,
            () => go({ minutes: own }),
          ]),
        ),
      ),
      scores.length
        ? [
            averages(patient, scores),
            accuracyChart(patient, scores),
            byVersion(patient, scores),
            h(
              "p.fine",
              "Each forecast is compared with the reading that followed. Lower is better. Days are in UTC.",
            ),
          ]
        : empty(
            "No live forecast is scored yet",
            h(
              "p",
              "Forecasts are scored once live readings have arrived for a few hours. Imported history has none.",
            ),
          ),
    ),
    models?.lists,
    insulin,
  ];
}

/** Over the days that both models forecast, so that neither gets the easier ones. */
function averages({ glucose }, scores) {
  const personalDays = scores.filter(({ model }) => model === "personal").map(({ day }) => day);
  const shared = personalDays.length
    ? scores.filter(({ day }) => personalDays.includes(day))
    : scores;
  return stats(
    Object.entries({ personal: "Personal model", general: "General model" }).map(
      ([model, title]) => {
        const own = shared.filter((score) => score.model === model);
        const { forecasts, error } = pooled(own);
        return (
          forecasts > 0 &&
          stat(title, glucose.text(error), `off on average, in ${count(forecasts, "forecast")}`)
        );
      },
    ),
  );
}

function pooled(scores) {
  const forecasts = scores.reduce((sum, score) => sum + score.forecasts, 0);
  const total = scores.reduce((sum, score) => sum + score.mae * score.forecasts, 0);
  return { forecasts, error: total / forecasts };
}

/** Each personal model beside the general one on the same days. */
function byVersion({ glucose }, scores) {
  const personal = scores.filter(({ model, version }) => model === "personal" && version);
  const rows = [...new Set(personal.map(({ version }) => version))].reverse().map((version) => {
    const own = personal.filter((score) => score.version === version);
    const general = scores.filter(
      ({ model, day }) => model === "general" && own.some((score) => score.day === day),
    );
    const errors = [own, general].map((some) => fixed(pooled(some).error, glucose.decimals + 1));
    return [version, own.length, ...errors];
  });
  const titles = ["Personal model", "#Days", "#Off by", "#General, off by"];
  return rows.length > 0 && table(`Errors by version, in ${glucose.unit}`, titles, rows);
}

const nameOf = ({ kind, version }) => (kind === "general" ? "General" : `Personal ${version}`);

/** The figures are in mg/dL. Two models are often close, so they get one digit more than glucose. */
function errorText({ unit, decimals }, mgDl) {
  const error = mgDl == null || unit === "mg/dL" ? mgDl : mgDl / MG_DL_PER_MMOL_L;
  return `${fixed(error, decimals + 1)} ${unit}`;
}

/** What decided the newest training that had enough data to judge a model. */
function verdict({ glucose, zone }, trainings) {
  const job = trainings.find(({ result }) => result?.candidate);
  if (!job) return null;
  const { candidate, in_service: rival, in_service_model: rivalModel, ...result } = job.result;
  const both = (title, shown) => [title, shown(candidate), shown(rival)];
  return card(
    `Training of ${zone.dateTime(job.created_at)}`,
    h("p", h("b", `${outcomeOf(job)}. `), result.reason),
    table(
      "The errors that decided it",
      [
        "",
        `#${result.promoted ? nameOf({ kind: "personal", version: result.version }) : "New"}`,
        `#${rivalModel ? nameOf(rivalModel) : "In use"}`,
      ],
      [
        both("Error at 30 min", (marks) => errorText(glucose, marks.rmse_30)),
        both("Error at 1 hour", (marks) => errorText(glucose, marks.rmse_60)),
        both("Lows warned of", (marks) => `${marks.lows_warned} of ${marks.lows}`),
        both("False alarms", (marks) => marks.false_alarms),
      ],
    ),
    h(
      "p.fine",
      `Trained on ${count(result.training_days, "day")}, and judged on the readings from ${zone.dateTime(result.held_out_from)}, which neither model had seen. Errors are root mean squares.`,
    ),
  );
}

const decidedBy = (glucose, { candidate, in_service: rival }) =>
  candidate &&
  `Error at 30 min: ${errorText(glucose, candidate.rmse_30)}, against ${errorText(glucose, rival.rmse_30)}`;

async function modelCards({ patient, signal, refresh }) {
  const { path, zone, glucose } = patient;
  const manages = patient.may("manage");
  const [{ in_service: serving, models }, { trainings }] = await Promise.all([
    api.get(`${path}/models`),
    api.get(`${path}/trainings`),
  ]);
  const running = trainings.find((job) => !isFinished(job));
  const followed = (latest) => latest.trainings.every(isFinished);
  if (running) polled(`${path}/trainings`, followed, signal).then(refresh, refresh);

  const modelRow = ({ title, detail, choice, isServing }) =>
    row(
      [title, isServing && badge("good", "In use")],
      detail,
      manages &&
        !isServing &&
        actionButton("Use", () => api.put(`${path}/model`, choice).then(refresh), {
          tone: "quiet",
          label: `Use ${title}`,
        }),
    );
  const personal = models
    .sort((a, b) => b.version - a.version)
    .map(({ version, created_at, figures }) => ({
      title: `Personal model ${version}`,
      detail: joined(`Trained ${zone.fullDate(created_at)}`, decidedBy(glucose, figures)),
      choice: { kind: "personal", version },
      isServing: serving.kind === "personal" && serving.version === version,
    }));
  const general = {
    title: "General model",
    detail: "Trained on many people",
    choice: { kind: "general" },
    isServing: serving.kind === "general",
  };
  const train = () => api.post(`${path}/trainings`, undefined, newKey()).then(refresh);

  const lists = h(
    "div.columns",
    card(
      "Models",
      list([...personal, general], modelRow, null, 5),
      download("The file for phones", `${path}/model.tflite`),
    ),
    card(
      "Training",
      h(
        "p.fine",
        "Each night a personal model is trained on the new data. It is used only if it beats the one in use on days that it has not seen.",
      ),
      list(
        trainings,
        (job) =>
          row(
            outcomeOf(job),
            joined(
              zone.dateTime(job.created_at),
              job.error ?? job.result?.reason,
              job.result && decidedBy(glucose, job.result),
            ),
          ),
        null,
        5,
      ),
      manages && !running && actionButton("Train now", train),
    ),
  );
  return { verdict: verdict(patient, trainings), lists };
}

function outcomeOf(job) {
  if (job.status !== "done") return job.status === "failed" ? "Failed" : "Training…";
  if (!job.result.held_out_from) return "Not enough data to train";
  return job.result.promoted ? `Personal model ${job.result.version} put in use` : "Model kept";
}
