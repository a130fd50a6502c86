// Recognised activities, as people read them.

import { MINUTE } from "../clock.js";
import { duration } from "./time.js";
import { sentence } from "./words.js";

/** Those that share a colour in a chart, most active first. */
export const ACTIVITY_GROUPS = {
  exercise: { title: "Jogging, cycling", labels: ["jogging", "cycling"] },
  walking: {
    title: "Walking, stairs",
    labels: ["walking", "walking_upstairs", "walking_downstairs"],
  },
  standing: { title: "Standing", labels: ["standing"] },
  resting: { title: "Sitting, lying", labels: ["sitting", "eating", "drinking", "lying"] },
  other: {
    title: "Other or unknown",
    labels: ["toilet", "itching", "falling", "irrelevant", "unknown"],
  },
};

const NAMES = {
  walking_upstairs: "Stairs up",
  walking_downstairs: "Stairs down",
  irrelevant: "Phone put down",
};

export const activityName = (label) => NAMES[label] ?? sentence(label);

export const groupOf = (label) =>
  Object.keys(ACTIVITY_GROUPS).find((group) => ACTIVITY_GROUPS[group].labels.includes(label));

export const timeSpent = (minutes) =>
  minutes < 1 ? `${Math.round(minutes * 60)} s` : duration(Math.round(minutes) * MINUTE);
