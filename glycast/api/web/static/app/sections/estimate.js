// The forecast in words and figures: its dangers, what is on board, and what to expect.

import { judge } from "../format/outlook.js";
import { fixed, number, percent } from "../format/words.js";
import { h } from "../ui/dom.js";
import { notice, stat, stats } from "../ui/parts.js";

const MINUTES_AHEAD = { 30: "In 30 min", 60: "In 1 hour", 120: "In 2 hours" };
const UNITS_WORTH_TELLING_APART = 1;

/** Most pressing first. `reading` is null unless it is current. */
export function dangers(patient, reading, forecast) {
  const { glucose, zone, isOwn, link } = patient;
  const { isLow, lowAt, isParted } = judge(patient, reading, forecast);
  const low = glucose.text(glucose.range[0]);
  const when =
    lowAt && !isLow && `If nothing is eaten, glucose may be under ${low} by ${zone.clock(lowAt)}. `;
  const check = (text) => patient.may("all") && h("a", { href: link("history") }, text);
  return [
    isLow &&
      notice(
        "danger",
        h("b", isOwn ? "You are low. " : "Glucose is low. "),
        "Follow the usual plan for a low. No recovery is drawn unless logged food explains it.",
      ),
    forecast?.insulin_warning &&
      notice(
        "danger",
        h("b", "More insulin is acting than the logged food covers. "),
        forecast.insulin_seen && `${forecast.insulin_seen} `,
        when,
        patient.may("manage") && [
          h("a", { href: link("log") }, "Log a meal"),
          " that is missing, or ",
          check("correct a dose"),
          " that is wrong.",
        ],
      ),
    !isLow &&
      forecast?.low_warning &&
      notice("danger", h("b", "A low may be coming. "), chance(patient, forecast)),
    isParted &&
      !(isLow || forecast.insulin_warning || forecast.low_warning) &&
      notice("warning", h("b", when), "Food that is not logged is not counted."),
    forecast?.notes.map((note) => notice("warning", note, " ", check("See the timeline"))),
  ];
}

export function estimate(patient, reading, forecast, reason) {
  const { glucose, zone, link } = patient;
  if (!forecast)
    return [h("h2", "No estimate"), h("p.fine", reason ?? "There is none from a current reading.")];
  const { isLow, showsExpected } = judge(patient, reading, forecast);
  const points = showsExpected ? forecast.points : forecast.if_nothing_eaten;
  const ahead = ({ minutes, value, lower, upper }) =>
    glucose.band(value) === "very_low"
      ? stat(MINUTES_AHEAD[minutes], `< ${glucose.number(glucose.veryLow)}`, "Very low")
      : stat(
          MINUTES_AHEAD[minutes],
          `≈ ${glucose.number(value)}`,
          lower != null && `${glucose.number(lower)} to ${glucose.number(upper)}`,
        );
  const title = showsExpected ? "Estimate" : "If nothing is eaten";
  return [
    h("h2", points ? `${title}, ${glucose.unit}` : "No estimate"),
    points
      ? h(
          `div.estimates${showsExpected ? "" : ".fasting"}`,
          stats(points.filter(({ minutes }) => minutes in MINUTES_AHEAD).map(ahead)),
        )
      : h("p", "Any estimate now would count on food that nobody has logged."),
    showsExpected && !isLow && !forecast.low_warning && h("p.chance", chance(patient, forecast)),
    forecast.on_board && onBoard(patient, forecast),
    forecast.if_nothing_eaten &&
      forecast.sensitivity_source === "typical" &&
      notice(
        "info",
        "Until more doses are logged, insulin is taken to act as in a typical adult. In a child it does far more. ",
        h("a", { href: link("model") }, "Set the sensitivity"),
      ),
    forecast.if_nothing_eaten &&
      forecast.logs_carbs === false &&
      h(
        "p.fine",
        "Few meals are logged, so the line for “if nothing is eaten” may leave out food.",
      ),
    forecast.no_path_reason &&
      h("p.fine", `There is no line for “if nothing is eaten”. ${forecast.no_path_reason}`),
    h(
      "p.fine",
      `From the ${zone.clock(forecast.based_on)} reading, by the `,
      h("a", { href: link("model") }, `${forecast.model.kind} model`),
      showsExpected ? ". The range is meant to hold 8 times in 10" : "",
      ". Do not dose from an estimate.",
    ),
  ];
}

function chance({ glucose }, forecast) {
  const share = percent(Math.min(99.5, Math.max(0.5, 100 * forecast.low_probability)));
  return `Chance of going under ${glucose.text(glucose.range[0])} within 30 min: ${share}`;
}

function onBoard({ zone }, { on_board: shown, explanation }) {
  const { reported_by: loop, own_estimate: own } = shown;
  const whose = loop && `from ${loop} at ${zone.clock(shown.reported_at)}`;
  const amount = fixed(shown.insulin_units, 1).replace("-0.0", "0.0").replace("-", "−");
  const differs = Math.abs(shown.insulin_units - own.insulin_units) >= UNITS_WORTH_TELLING_APART;
  return h(
    "div.on-board",
    stats(
      stat("Insulin on board", `${amount} units`, whose),
      stat("Carbs on board", `${number(shown.carbs_g)} g`, shown.carbs_g !== own.carbs_g && whose),
    ),
    h(
      "p",
      loop && (differs ? h("b", "Glycast counts differently. ") : "By Glycast's count: "),
      explanation,
    ),
  );
}
