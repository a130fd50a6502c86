// The chance of undiagnosed diabetes, from a few answers.

import { api, Problem } from "../api.js";
import { count, number, percent, sentence } from "../format/words.js";
import { fill, h } from "../ui/dom.js";
import { decimal, field, fieldRow, select, whole } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { badge, card, heading, list, notice, row, stat, stats } from "../ui/parts.js";

const [LEAST_BMI, MOST_BMI] = [12, 100];
const YES_NO = [
  ["", "Choose…"],
  ["no", "No"],
  ["yes", "Yes"],
];
const YES_NO_NAMES = [
  "hypertension",
  "family_history",
  "gestational_diabetes",
  "physically_active",
];

export default function riskPage({ patient }) {
  const result = h("div", { tabindex: -1 });
  async function action({ height_cm: height, weight_kg: weight, ...given }) {
    fill(result);
    const bmi = weight / (height / 100) ** 2;
    if (!(bmi >= LEAST_BMI && bmi <= MOST_BMI))
      throw new Problem(
        "height_cm: does not go with that weight. Is it in centimetres, and the weight in kilograms?",
        422,
      );
    if (given.systolic_mmhg && given.diastolic_mmhg >= given.systolic_mmhg)
      throw new Problem("diastolic_mmhg: must be under the upper one", 422);
    if (given.sex === "male" && given.gestational_diabetes === "yes")
      throw new Problem("sex: must be female with diabetes in a pregnancy", 422);
    for (const name of YES_NO_NAMES) given[name] &&= given[name] === "yes";
    fill(result, resultCard(await api.post(`${patient.path}/risk`, { ...given, bmi })));
    result.focus();
  }
  const required = { required: true };
  const questions = form(
    { submit: "Estimate", action },
    fieldRow(
      field("Age", whole("age", required)),
      field(
        "Sex at birth",
        select("sex", { "": "Choose…", female: "Female", male: "Male" }, required),
      ),
    ),
    fieldRow(
      field("Height, cm", decimal("height_cm", required)),
      field("Weight, kg", decimal("weight_kg", required)),
    ),
    field("Ever told that you have high blood pressure?", select("hypertension", YES_NO, required)),
    field("A parent, sibling or child with diabetes?", select("family_history", YES_NO, required)),
    h("h3", "If you know"),
    fieldRow(
      field("Waist, cm", decimal("waist_cm")),
      field("Diabetes in a pregnancy?", select("gestational_diabetes", YES_NO)),
    ),
    fieldRow(
      field("Blood pressure, upper", whole("systolic_mmhg")),
      field("Blood pressure, lower", whole("diastolic_mmhg")),
    ),
    fieldRow(
      field("Hard exercise, min a week", whole("vigorous_leisure_min_week")),
      field("Moderate, min a week", whole("moderate_leisure_min_week")),
    ),
    field("Sleep, hours a night", decimal("sleep_hours")),
    field("Physically active, work included?", select("physically_active", YES_NO)),
  );
  // An estimate must not stand beside answers that it was not made from.
  questions.addEventListener("input", () => fill(result));
  return [
    heading(patient.isOwn ? "Diabetes risk" : `Diabetes risk for ${patient.name}`),
    h(
      "div.columns",
      card(
        null,
        h("p.fine", "For adults who are not known to have diabetes. Your answers are not stored."),
        questions,
      ),
      result,
    ),
  ];
}

function resultCard({
  probability,
  average_probability: average,
  drivers,
  ada,
  similarity,
  from_profile: measured,
  notice: caveat,
  source,
}) {
  const toRow = ({ name, odds_ratio: odds }) =>
    row(
      sentence(name),
      null,
      Math.abs(Math.log(odds)) < 0.05
        ? badge("neutral", "About average")
        : badge(
            odds > 1 ? "warning" : "good",
            `${odds > 1 ? "Raises" : "Lowers"} it${Math.abs(Math.log(odds)) > Math.LN2 ? " a lot" : ""}`,
          ),
    );
  return card(
    "Your estimate",
    stats(
      stat(
        "Chance of undiagnosed diabetes",
        percent(100 * probability, 1),
        `${percent(100 * average, 1)} for the average US adult surveyed`,
      ),
      stat(
        "American Diabetes Association's test",
        count(ada.score, "point"),
        ada.at_risk ? "From 5, it advises a blood test" : "Under its threshold of 5",
      ),
    ),
    notice("info", caveat),
    h("h3", "What drives it, against the average adult"),
    list(drivers, toRow),
    measured.length > 0 &&
      h("p.fine", "Your exercise was taken from the activities that your phone recognised."),
    similarity &&
      h(
        "p.fine",
        `Similarity to ${count(similarity.cohort_size, "reference patient")}: ${number(similarity.percent)}%, ${similarity.band}. ${similarity.notice}`,
      ),
    h("p.fine", source),
  );
}
