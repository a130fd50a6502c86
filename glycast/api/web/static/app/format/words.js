// The API's names and numbers, as people read them.

export const NONE = "–";

export const DOSE_KINDS = {
  bolus: "Bolus",
  long_acting: "Long-acting",
  intermediate: "Intermediate",
  premixed: "Premixed",
  unknown: "Not sure",
};

export const SCOPES = {
  glucose: "See glucose only",
  all: "See everything",
  manage: "Manage the account",
};

export const DIABETES_TYPES = {
  type_1: "Type 1",
  type_2: "Type 2",
  gestational: "Gestational",
  prediabetes: "Prediabetes",
  other: "Other",
  none: "No diabetes",
};

export const TARGET_GROUPS = {
  standard: "Standard",
  older: "Older or high-risk",
  pregnancy: "Pregnancy",
  own: "Personal",
};

export const sentence = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** With a point in any language, as the API's own texts have. */
export const number = (value, decimals = 0) =>
  value == null ? NONE : value.toLocaleString("en", { maximumFractionDigits: decimals });

export const fixed = (value, decimals) => (value == null ? NONE : value.toFixed(decimals));

/** Rounding never turns some into none, or nearly all into all. */
export function percent(value, decimals = 0) {
  if (value == null) return NONE;
  const step = 10 ** -decimals;
  if (value > 0 && value < step) return `<${number(step, decimals)}%`;
  return value < 100 && value > 100 - step
    ? `>${number(100 - step, decimals)}%`
    : `${fixed(value, decimals)}%`;
}

export function signed(value, decimals = 0) {
  if (value == null) return NONE;
  const size = fixed(Math.abs(value), decimals);
  return Number(size) === 0 ? size : `${value < 0 ? "−" : "+"}${size}`;
}

export const count = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;

export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/** Spelt out, because "4U" is misread as 40. */
export const units = (amount) => `${number(amount, 3)} ${amount === 1 ? "unit" : "units"}`;
