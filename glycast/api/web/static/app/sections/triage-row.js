// One patient in the triage list: who, why, their week, and the clinician's marks.

import { address, api } from "../api.js";
import { fiveBands, rangeBar } from "../charts/ranges.js";
import { now } from "../clock.js";
import { identifiers } from "../format/people.js";
import { ago, Zone } from "../format/time.js";
import { count, DIABETES_TYPES, joined, signed, TARGET_GROUPS } from "../format/words.js";
import { dialogButton, formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { checkbox, field, input } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { badge } from "../ui/parts.js";
import { aroundLink } from "./episodes.js";
import { dayLink } from "./patterns.js";

export const COLUMNS = [
  "Patient",
  "Why",
  "Last 7 days",
  "#In range",
  "#Low",
  "#Average",
  "#Worn",
  "#Review",
];
const REASONS_SHOWN = 2;
const URGENCIES = {
  urgent: ["danger", "▲ Urgent"],
  attention: ["warning", "● Attention"],
  data: ["neutral", "○ Little data"],
};

/** `knownTags` are those of the clinician's other patients. */
export function triageCells(patient, { unit, knownTags, refresh }) {
  const { week, reviewed } = patient;
  const name = patient.name ?? patient.email;
  const [path, pages] = [`/v1/patients/${patient.id}`, `#/patients/${patient.id}`];
  const toggleReview = () => api[reviewed ? "delete" : "put"](`${path}/review`).then(refresh);
  const review = actionButton(reviewed ? "✓ Reviewed" : "Mark reviewed", toggleReview, {
    tone: reviewed ? "quiet" : "plain",
    label: `Mark reviewed: ${name}`,
  });
  review.setAttribute("aria-pressed", String(Boolean(reviewed)));
  const targets =
    patient.targets !== "standard" && `${TARGET_GROUPS[patient.targets]} targets, ${patient.range}`;
  const readings = address(`${path}/readings.csv`, { from: patient.from, unit });
  return [
    [
      h("a.name", { href: `${pages}/report` }, name),
      h("small", identifiers(patient)),
      h("small", joined(DIABETES_TYPES[patient.diabetes_type], targets)),
      h(
        "div.tags",
        patient.tags.map((tag) => badge("neutral", tag)),
        dialogButton("Tags", () => editTags(patient, name, knownTags, refresh), {
          tone: "quiet",
          label: `Tags: ${name}`,
        }),
        patient.notes > 0 && h("a", { href: `${pages}/notes` }, count(patient.notes, "note")),
      ),
    ],
    [
      patient.reasons.length ? badge(...URGENCIES[patient.urgency]) : h("small", "No flags"),
      reasonsOf(patient, `${pages}/history`),
    ],
    [
      week.mean != null &&
        rangeBar(fiveBands(week), `In range ${week.text.in_range}, low ${week.text.below_range}`),
      week.mean != null &&
        h("small.on-phone", `${week.text.in_range} in range · ${week.text.below_range} low`),
      h(
        "small",
        patient.last_reading
          ? `Latest: ${ago(now() - Date.parse(patient.last_reading))}`
          : "No readings",
      ),
      week.mean != null && h("small", h("a", { href: readings, download: true }, "Readings, CSV")),
    ],
    [
      h("b", week.text.in_range),
      patient.in_target_change != null &&
        h("small", `${signed(patient.in_target_change, 1)} points`),
    ],
    week.text.below_range,
    week.text.mean,
    week.text.wear,
    [
      review,
      reviewed && h("small", { title: reviewed.by }, ago(now() - Date.parse(reviewed.time))),
    ],
  ];
}

/** The worst come first, and a whole round must fit a few screens. */
function reasonsOf({ reasons, serious_events: events, timezone }, timeline) {
  const zone = events.length && new Zone(timezone);
  const lines = reasons.map(({ text, date }) =>
    h("li", text, date && [" · ", dayLink(timeline, date)]),
  );
  const others = [
    ...lines.splice(REASONS_SHOWN),
    ...events
      .toReversed()
      .map(({ text, start }) =>
        h(
          "li",
          text,
          " · ",
          h("a.nowrap", { href: aroundLink(timeline, start) }, zone.dateTime(start)),
        ),
      ),
  ];
  return [
    lines.length > 0 && h("ul.reasons", lines),
    others.length > 0 &&
      h("details", h("summary", `${others.length} more`), h("ul.reasons", others)),
  ];
}

function editTags(patient, name, knownTags, refresh) {
  const tagged = (tag) => address(`/v1/patients/${patient.id}/tags`, { tag });
  // Only what was changed here is sent, so that a colleague's tags from meanwhile stay.
  async function action(values) {
    for (const [index, tag] of knownTags.entries()) {
      const isWanted = values[`tag${index}`];
      if (isWanted !== patient.tags.includes(tag))
        await api[isWanted ? "put" : "delete"](tagged(tag));
    }
    if (values.tag) await api.put(tagged(values.tag));
  }
  formDialog(
    `Tags for ${name}`,
    { submit: "Save", action, after: refresh },
    h("p.fine", identifiers(patient)),
    field(
      "New tag",
      input("tag", { maxlength: 40, placeholder: "pump start" }),
      "Your team sees tags, and they are part of the patient's export.",
    ),
    h(
      "div",
      knownTags.map((tag, index) =>
        checkbox(tag, `tag${index}`, { checked: patient.tags.includes(tag) }),
      ),
    ),
  );
}
