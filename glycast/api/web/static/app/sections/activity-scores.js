// The gradient analysis's scores, each beside what chance gives.

import { fixed, signed } from "../format/words.js";
import { h } from "../ui/dom.js";
import { choices } from "../ui/parts.js";

const LENGTHS = [14, 30, 90];
const SCORES = {
  accuracy: "Accuracy, %",
  precision: "Precision, %",
  sensitivity: "Sensitivity, %",
  specificity: "Specificity, %",
  f1: "F1",
  mcc: "Agreement (MCC)",
};

export const HYPOTHESES = { h1: "A fall continues or steepens", h2: "A rise slows or reverses" };

export const SCORE_TITLES = Object.values(SCORES).map((title) => `#${title}`);

export const SHUFFLED_NOTE =
  "In brackets: the same score with activity shuffled between days. Only the difference is evidence.";

export const scoreCell = (name, scores, shuffled) => {
  const decimals = SCORES[name].endsWith("%") ? 0 : 2;
  const text = (value) => signed(value, decimals).replace("+", "");
  return [text(scores[name]), h("small", ` (${text(shuffled[name])})`)];
};

export const scoreCells = (scores, shuffled) =>
  Object.keys(SCORES).map((name) => scoreCell(name, scores, shuffled));

export const pValue = (p) => (p != null && p < 0.001 ? "<0.001" : fixed(p, 3));

const BEYOND_CHANCE = 0.05;

export const isBeyondChance = (p) => p != null && p < BEYOND_CHANCE;

/** Of the two hypotheses' p-values against shuffled days. */
export function verdict(falling, rising) {
  const found = [
    isBeyondChance(falling) && "falling glucose kept falling",
    isBeyondChance(rising) && "rising glucose slowed down",
  ].filter(Boolean);
  return found.length
    ? `After a burst of activity, ${found.join(", and ")} more often than chance would have it.`
    : "After a burst of activity, glucose turned down no more often than chance would have it.";
}

export const daysOf = (query) => Number(query.days ?? 90);

export const lengthChoices = ({ query, go }) =>
  choices(
    "Length of the period",
    LENGTHS.map((days) => [
      `${days} days`,
      days === daysOf(query),
      () => go({ days, cursor: null }),
    ]),
  );
