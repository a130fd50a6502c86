// Labelled inputs, and reading their values.

import { h } from "./dom.js";

// Not type=number: a browser set to English drops the comma of "4,5" and gives 45.
// Three decimals after a comma would be a thousands separator, so they are refused too.
const DECIMAL = String.raw`\s*(\d+|\d*\.\d+|\d*,\d{1,2})\s*`;
let hints = 0;

export function field(label, control, hint) {
  if (!hint) return h("div.field", h("label", h("span", label), control));
  const id = `hint-${++hints}`;
  control.setAttribute("aria-describedby", id);
  return h("div.field", h("label", h("span", label), control), h("small", { id }, hint));
}

export const fieldRow = (...fields) => h("div.field-row", fields);

export const input = (name, attributes = {}) =>
  h("input", { name, autocomplete: "off", ...attributes });

export const decimal = (name, attributes = {}) =>
  input(name, {
    inputmode: "decimal",
    pattern: DECIMAL,
    title: "A number, such as 4.5",
    ...attributes,
  });

export const whole = (name, attributes = {}) =>
  input(name, {
    inputmode: "numeric",
    pattern: String.raw`\s*\d+\s*`,
    title: "A whole number",
    ...attributes,
  });

export const checkbox = (label, name, attributes = {}) =>
  h("label.check", input(name, { type: "checkbox", ...attributes }), h("span", label));

export const emailField = (label) =>
  field(label, input("email", { type: "email", required: true }));

export const unitSelect = (value) =>
  select("unit", { "mg/dL": "mg/dL", "mmol/L": "mmol/L" }, { value });

export const codeField = () =>
  field(
    "Code from your authenticator app",
    input("code", { inputmode: "numeric", autocomplete: "one-time-code", required: true }),
  );

/** `options` is an object or a list of [value, text]. */
export function select(name, options, attributes = {}) {
  const { value, ...others } = attributes;
  const pairs = Array.isArray(options) ? options : Object.entries(options);
  return h(
    "select",
    { name, ...others },
    pairs.map(([own, text]) => h("option", { value: own, selected: own === (value ?? "") }, text)),
  );
}

export function zoneSelect(value = Intl.DateTimeFormat().resolvedOptions().timeZone) {
  const names = [...new Set([value, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  return select(
    "timezone",
    names.map((name) => [name, name.replaceAll("_", " ")]),
    { value },
  );
}

/** Null when it is empty, or holds no number where it should. */
export function valueIn(control) {
  if (control.type === "checkbox") return control.checked;
  if (control.type === "file") return control.files[0] ?? null;
  if (control.type === "password") return control.value;
  const text = control.value.trim();
  if (!text || control.validity.patternMismatch) return null;
  const isNumber = ["decimal", "numeric"].includes(control.inputMode) && control.name !== "code";
  return isNumber ? Number(text.replace(",", ".")) : text;
}

export function valuesIn(element) {
  const controls = [...element.querySelectorAll("[name]")];
  return Object.fromEntries(controls.map((control) => [control.name, valueIn(control)]));
}

/** A time on the patient's clock. `.instant()` keeps an untouched one exact, in a repeated hour too. */
export function timeInput(name, zone, time) {
  const control = input(name, { type: "datetime-local", value: zone.wall(time), required: true });
  control.instant = () =>
    new Date(
      control.value === control.defaultValue ? time : zone.instant(control.value),
    ).toISOString();
  return control;
}
