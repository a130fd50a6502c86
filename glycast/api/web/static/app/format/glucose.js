// Glucose in the viewer's unit. The server converts; here it is only rounded and named.

import { fixed, signed } from "./words.js";

const UNITS = {
  "mg/dL": {
    decimals: 0,
    veryLow: 54,
    range: [70, 180],
    veryHigh: 250,
    axis: [40, 260],
    highTicks: [250, 300, 350, 400, 500, 600],
  },
  "mmol/L": {
    decimals: 1,
    veryLow: 3,
    range: [3.9, 10],
    veryHigh: 13.9,
    axis: [2.2, 14.4],
    highTicks: [13.9, 17, 20, 23, 28, 34],
  },
};

export const BAND_NAMES = {
  very_low: "Very low",
  low: "Low",
  in_range: "In range",
  high: "High",
  very_high: "Very high",
};

export class Glucose {
  constructor(unit) {
    const { decimals, veryLow, range, veryHigh, axis, highTicks } = UNITS[unit];
    this.unit = unit;
    this.decimals = decimals;
    this.veryLow = veryLow;
    this.range = range;
    this.veryHigh = veryHigh;
    this.axis = axis;
    this.highTicks = highTicks;
  }

  number = (value) => fixed(value, this.decimals);
  change = (value) => signed(value, this.decimals);
  text = (value) => (value == null ? this.number(value) : `${this.number(value)} ${this.unit}`);

  /** By the digits shown, so that a number and its name never disagree. */
  band(value, range = this.range) {
    const [shown, low, high] = [value, ...range].map((level) => Number(this.number(level)));
    if (shown < low) return shown < this.veryLow ? "very_low" : "low";
    if (shown > high) return shown > this.veryHigh ? "very_high" : "high";
    return "in_range";
  }

  /** The steps are 1 and 2 mg/dL a minute, as on CGM receivers. Null when it is not known. */
  trend(rate) {
    if (rate == null) return null;
    const steps = Math.min(2, Math.floor(Math.abs(rate) * (this.unit === "mg/dL" ? 1 : 18)));
    if (!steps) return { name: "steady", text: "Steady" };
    const [name, text] = rate > 0 ? ["rising", "Rising"] : ["falling", "Falling"];
    return steps === 1 ? { name, text } : { name: `${name}-fast`, text: `${text} fast` };
  }
}
