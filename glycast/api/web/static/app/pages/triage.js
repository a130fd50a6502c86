// The clinician's patients, most urgent first, each with the reasons.

import { address, api } from "../api.js";
import { BAND_NAMES } from "../format/glucose.js";
import { count, number, sentence } from "../format/words.js";
import { teamsAsking } from "../sections/attention.js";
import { COLUMNS, triageCells } from "../sections/triage-row.js";
import { session } from "../session.js";
import { h } from "../ui/dom.js";
import { checkbox, input, select } from "../ui/fields.js";
import { card, download, empty, heading, linkButton, table } from "../ui/parts.js";

const PAGE_SIZE = 50;
const SEARCH_HINT = "Name or record number";
const FLAG_NAMES = {
  very_low: "Very low",
  extended_low: "A long low",
  low: "Often low",
  high: "Often high",
  low_time_in_range: "Little time in range",
  no_recent_data: "No recent readings",
  low_wear: "Sensor little worn",
};
const ORDERS = {
  urgency: "Most urgent first",
  name: "By name",
  in_range: "Least in range first",
  in_target_change: "Biggest fall first",
  below_range: "Most time low first",
  mean: "Highest average first",
  wear: "Least worn first",
  last_reading: "Longest silent first",
};
const LARGEST_FIRST = ["below_range", "mean"];

export default async function triagePage({ query, go, refresh }) {
  const { unit } = session.user;
  const { flag: chosenFlag, tag: chosenTag, reviewed, q, sort } = query;
  const filter = {
    flag: chosenFlag,
    tag: chosenTag,
    reviewed,
    q,
    sort,
    descending: LARGEST_FIRST.includes(sort) || null,
    unit,
  };
  const found = await api.get("/v1/patients", {
    ...filter,
    limit: PAGE_SIZE,
    cursor: query.cursor,
  });
  if (!session.patients.length && !found.total)
    return [heading("Triage"), teamsAsking(), noPatients()];

  const narrow = (changes) => go({ ...changes, cursor: null });
  function search(event) {
    event.preventDefault();
    narrow({ q: event.target.elements.q.value.trim() });
  }
  function turnPage(cursor) {
    scrollTo(0, 0);
    go({ cursor });
  }
  const chip = (isChosen, changes, ...text) =>
    h("button.chip", { "aria-pressed": String(isChosen), onclick: () => narrow(changes) }, text);
  const rowOptions = { unit, knownTags: Object.keys(found.tags), refresh };
  const flags = Object.entries(found.counts).filter(
    ([flag, patients]) => patients || flag === query.flag,
  );

  return [
    heading("Triage", download("CSV", address("/v1/patients.csv", filter))),
    teamsAsking(),
    h(
      "div.toolbar",
      h(
        "div.tools",
        { role: "group", "aria-label": "Reason" },
        chip(!chosenFlag && !chosenTag, { flag: null, tag: null }, "Everyone"),
        flags.map(([flag, patients]) =>
          chip(
            flag === chosenFlag,
            { flag },
            FLAG_NAMES[flag] ?? sentence(flag),
            " ",
            h("b", patients),
          ),
        ),
      ),
      rowOptions.knownTags.length > 0 &&
        h(
          "div.tools",
          { role: "group", "aria-label": "Tag" },
          h("small", "Tagged"),
          Object.entries(found.tags).map(([tag, patients]) =>
            chip(
              tag === chosenTag,
              { tag: tag === chosenTag ? null : tag },
              tag,
              " ",
              h("b", patients),
            ),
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
            placeholder: SEARCH_HINT,
            "aria-label": SEARCH_HINT,
            maxlength: 200,
          }),
          h("button", "Search"),
        ),
        h(
          "div.tools.order",
          select("sort", ORDERS, {
            value: sort ?? "urgency",
            "aria-label": "Order",
            onchange: ({ target }) => narrow({ sort: target.value }),
          }),
          checkbox("Hide reviewed", "reviewed", {
            checked: Boolean(query.reviewed),
            onchange: ({ target }) => narrow({ reviewed: target.checked ? "false" : null }),
          }),
        ),
      ),
      found.patients.length
        ? table(
            "Patients",
            COLUMNS,
            found.patients.map((patient) => triageCells(patient, rowOptions)),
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
          h("small", `${number(found.patients.length)} of ${count(found.total, "patient")}`),
          query.cursor && h("button", { onclick: () => turnPage(null) }, "First page"),
          found.next && h("button", { onclick: () => turnPage(found.next) }, "Next page"),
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
