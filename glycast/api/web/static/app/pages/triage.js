// The clinician's patients, most urgent first, each with the reasons.

import { address, api } from "../api.js";
import { fiveBands, rangeBar } from "../charts/ranges.js";
import { now } from "../clock.js";
import { BAND_NAMES, Glucose } from "../format/glucose.js";
import { ago } from "../format/time.js";
import {
  count,
  DIABETES_TYPES,
  joined,
  number,
  percent,
  sentence,
  signed,
  TARGET_GROUPS,
} from "../format/words.js";
import { session } from "../session.js";
import { h } from "../ui/dom.js";
import { checkbox, input } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { badge, card, download, empty, heading, linkButton, table } from "../ui/parts.js";

const PAGE_SIZE = 50;
const REASONS_SHOWN = 2;
const URGENCIES = {
  urgent: ["danger", "▲ Urgent"],
  attention: ["warning", "● Attention"],
  data: ["neutral", "○ Little data"],
};
const FLAG_NAMES = {
  very_low: "Very low",
  low: "Often low",
  high: "Often high",
  low_time_in_range: "Little time in range",
};

export default async function triagePage({ query, go, refresh }) {
  const glucose = new Glucose(session.user.unit);
  const filter = { flag: query.flag, reviewed: query.reviewed, q: query.q, unit: glucose.unit };
  const found = await api.get("/v1/patients", {
    ...filter,
    limit: PAGE_SIZE,
    cursor: query.cursor,
  });
  if (!session.patients.length && !found.total) return [heading("Triage"), noPatients()];

  const narrow = (changes) => go({ ...changes, cursor: null });
  function search(event) {
    event.preventDefault();
    narrow({ q: event.target.elements.q.value.trim() });
  }
  const chip = (flag, text) =>
    h(
      "button.chip",
      { "aria-pressed": String(flag === query.flag), onclick: () => narrow({ flag }) },
      text,
    );
  const flags = Object.entries(found.counts).filter(
    ([flag, patients]) => patients || flag === query.flag,
  );

  return [
    heading("Triage", download("CSV", address("/v1/patients.csv", filter))),
    h(
      "div.toolbar",
      h(
        "div.tools",
        { role: "group", "aria-label": "Reason" },
        chip(undefined, "Everyone"),
        flags.map(([flag, patients]) =>
          chip(flag, [FLAG_NAMES[flag] ?? sentence(flag), " ", h("b", patients)]),
        ),
      ),
    ),
    card(
      null,
      h(
        "div.heading",
        h(
          "form.search",
          { role: "search", onsubmit: search },
          input("q", {
            type: "search",
            value: query.q,
            placeholder: "Name or email",
            "aria-label": "Name or email",
            maxlength: 200,
          }),
          h("button", "Search"),
        ),
        checkbox("Hide reviewed", "reviewed", {
          checked: Boolean(query.reviewed),
          onchange: ({ target }) => narrow({ reviewed: target.checked ? "false" : null }),
        }),
      ),
      found.patients.length
        ? table(
            "Patients",
            ["Patient", "Why", "Last 7 days", "#In range", "#Low", "#Mean", "#Worn", "#Review"],
            found.patients.map((patient) => cells(patient, glucose, refresh)),
          )
        : empty("Nobody matches", linkButton("Show everyone", "#/triage")),
      h(
        "div.heading",
        h(
          "p.legend",
          Object.entries(BAND_NAMES).map(([band, name]) =>
            h("span.key", h(`i.swatch.${band}`), name),
          ),
        ),
        h(
          "div.tools",
          h(
            "small",
            `${number(found.patients.length)} of ${count(found.total, "patient")}; mean in ${glucose.unit}`,
          ),
          query.cursor && h("button", { onclick: () => narrow({}) }, "First page"),
          found.next && h("button", { onclick: () => go({ cursor: found.next }) }, "Next page"),
        ),
      ),
    ),
  ];
}

const noPatients = () =>
  card(
    null,
    empty(
      "No patient has shared with you yet",
      h("p", `A patient can share with ${session.user.email}, or you can invite them to a team.`),
      linkButton("Invite a patient", "#/teams", "primary"),
    ),
  );

/** The worst come first, and a whole round must fit a few screens. */
function reasonsOf({ reasons }) {
  const lines = reasons.map(({ text }) => h("li", text));
  const others = lines.splice(REASONS_SHOWN);
  return [
    h("ul.reasons", lines),
    others.length > 0 &&
      h("details", h("summary", `${others.length} more`), h("ul.reasons", others)),
  ];
}

function cells(patient, glucose, refresh) {
  const { week, reviewed } = patient;
  const name = patient.name ?? patient.email;
  const [path, pages] = [`/v1/patients/${patient.id}/review`, `#/patients/${patient.id}`];
  const toggleReview = () => (reviewed ? api.delete(path) : api.put(path)).then(refresh);
  const review = actionButton(reviewed ? "✓ Reviewed" : "Mark reviewed", toggleReview, {
    tone: reviewed ? "quiet" : "plain",
    label: `Mark reviewed: ${name}`,
  });
  review.setAttribute("aria-pressed", Boolean(reviewed));
  const targets = patient.targets !== "standard" && TARGET_GROUPS[patient.targets];
  return [
    [
      h("a.name", { href: `${pages}/report` }, name),
      h("small", joined(DIABETES_TYPES[patient.diabetes_type], targets)),
      patient.notes > 0 &&
        h("small", h("a", { href: `${pages}/notes` }, count(patient.notes, "note"))),
    ],
    patient.reasons.length
      ? [badge(...URGENCIES[patient.urgency]), reasonsOf(patient)]
      : h("small", "No flags"),
    [
      week.mean != null && rangeBar(fiveBands(week)),
      h(
        "small",
        patient.last_reading
          ? `Latest: ${ago(now() - Date.parse(patient.last_reading))}`
          : "No readings",
      ),
    ],
    [
      h("b", percent(week.in_target)),
      patient.in_target_change != null && h("small", `${signed(patient.in_target_change)} pt`),
    ],
    percent(week.mean == null ? null : week.very_low + week.low, 1),
    glucose.number(week.mean),
    percent(week.wear),
    [
      review,
      reviewed && h("small", { title: reviewed.by }, ago(now() - Date.parse(reviewed.time))),
    ],
  ];
}
