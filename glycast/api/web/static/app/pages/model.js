// How well the forecasts have done, and which model makes them.

import { api, isFinished, newKey, polled } from "../api.js";
import { accuracyChart } from "../charts/accuracy.js";
import { DAY, iso, now } from "../clock.js";
import { count, joined } from "../format/words.js";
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
} from "../ui/parts.js";

const HORIZONS = { 30: "30 min ahead", 60: "1 hour", 120: "2 hours" };

export default async function modelPage(context) {
  const { patient, query, go } = context;
  const minutes = Number(query.minutes ?? 30);
  const [{ days }, models] = await Promise.all([
    api.get(`${patient.path}/accuracy`, {
      from: iso(now() - 30 * DAY),
      unit: patient.glucose.unit,
    }),
    patient.may("all") && modelCards(context),
  ]);
  const scores = days.filter((day) => day.minutes === minutes);
  return [
    heading("Forecast accuracy"),
    card(
      null,
      h(
        "div.heading",
        h("h2", "Last 30 days"),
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
            h(
              "p.fine",
              "Each forecast is compared with the reading that followed. Lower is better. Days are in UTC.",
            ),
          ]
        : empty(
            "Nothing to score yet",
            h(
              "p",
              "Forecasts are scored once live readings have arrived for a few hours. Imported history has none.",
            ),
          ),
    ),
    models,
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
        const forecasts = own.reduce((sum, score) => sum + score.forecasts, 0);
        const error = own.reduce((sum, score) => sum + score.mae * score.forecasts, 0) / forecasts;
        return (
          forecasts > 0 &&
          stat(title, glucose.text(error), `off on average, in ${count(forecasts, "forecast")}`)
        );
      },
    ),
  );
}

async function modelCards({ patient, signal, refresh }) {
  const { path, zone } = patient;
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
    .map(({ version, created_at }) => ({
      title: `Personal model ${version}`,
      detail: `Trained ${zone.fullDate(created_at)}`,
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

  return h(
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
            joined(zone.dateTime(job.created_at), job.error ?? job.result?.reason),
          ),
        null,
        5,
      ),
      manages && !running && actionButton("Train now", train),
    ),
  );
}

function outcomeOf(job) {
  if (job.status !== "done") return job.status === "failed" ? "Failed" : "Training…";
  return job.result.promoted ? `Personal model ${job.result.version} put in use` : "Model kept";
}
