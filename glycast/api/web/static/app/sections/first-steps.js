// What to do when there are no readings to show.

import { api } from "../api.js";
import { h } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { empty, linkButton } from "../ui/parts.js";

export const waysToAddReadings = (patient) =>
  patient.may("manage") &&
  h(
    "div.tools",
    linkButton("Connect an app", patient.link("connect"), "primary"),
    linkButton("Import a file", patient.link("import")),
  );

export const firstSteps = (patient, reopen) =>
  empty(
    "Readings will appear here",
    h(
      "p",
      patient.may("manage")
        ? "Connect the app that reads the sensor, or import your history."
        : "None has been sent in the last day.",
    ),
    waysToAddReadings(patient),
    otherUnit(patient, reopen),
  );

function otherUnit({ glucose }, reopen) {
  const unit = glucose.unit === "mg/dL" ? "mmol/L" : "mg/dL";
  const use = () => api.patch("/v1/session/user", { unit }).then(reopen);
  return h(
    "p",
    `Glucose is shown in ${glucose.unit}. `,
    actionButton(`Use ${unit}`, use, { tone: "quiet" }),
  );
}

export const movingHint = () =>
  h(
    "p.fine",
    "Moving from a Nightscout site? Connect your apps, then ask whoever runs this server to copy its history.",
  );
