// The access log, which names operations of the API, in a patient's words.

import { MINUTE } from "../clock.js";

const VISIT = 10 * MINUTE;
const OWN_SENTENCES = {
  use_uploader: "An app that they set up was in use",
  use_channel: "A message went to a channel that they set up",
  discharge_patient: "Ended their team's access",
  give_up_share: "Gave up their access",
  export_everything: "Asked for an export of everything",
  erase_patient: "Asked to erase the account",
  list_patients: "Looked at a summary in their list of patients",
  propose_targets: "Sent a proposal for other targets",
  manage_channels: "Opened the alert channels",
};
const IS_READING = /^(get|list|search|read|download|stream|compare|make_cgm)/;
// The first that fits an operation's name says what it is about.
/** @type {[RegExp, string][]} */
const TOPICS = [
  [/share|holding|invit|follower|access/, "sharing"],
  [/uploader|upload|vendor/, "connected apps"],
  [/note|review|tag/, "the clinic's notes, tags or reviews"],
  [/alert|recipient/, "alerts"],
  [/target|proposal/, "targets"],
  [/activit|sleep|motion|recording|recogniser|risk|cohort/, "activity and sleep"],
  [/forecast|model|manifest|training|accuracy|insulin_settings/, "forecasts"],
  [/report|episode|days|pattern|glucose_profile|bundle|daily/, "reports"],
  [/meal|dose|log|food|event|timeline|changes|totals|photo/, "meals, insulin and other entries"],
  [/loop/, "the pump and loop"],
  [/import/, "imports"],
  [/reading|stream|coverage|observation|sensor/, "glucose"],
  [/patient/, "the profile"],
];

/** The log keeps a number in place of the email of someone who has been erased. */
export const personNamed = (email) =>
  /^erased-\d+$/.test(email) ? "someone whose account was erased" : email;

/** One person's entries that lie close together become one visit. Newest first. */
export function visitsIn(accesses) {
  const [visits, latest] = [[], new Map()];
  for (const access of accesses.toSorted((a, b) => a.first_at.localeCompare(b.first_at))) {
    const [start, end] = [Date.parse(access.first_at), Date.parse(access.last_at)];
    let visit = latest.get(access.email);
    if (!visit || start - visit.end > VISIT) {
      visit = { email: access.email, start, end, actions: new Set() };
      visits.push(visit);
      latest.set(access.email, visit);
    }
    visit.end = Math.max(visit.end, end);
    visit.actions.add(access.action);
  }
  return visits.sort((a, b) => b.end - a.end);
}

/** A change is logged when it is sent, so the log cannot say that it was taken. */
export function whatWasDone(actions) {
  const others = [...actions].filter((action) => !OWN_SENTENCES[action]);
  function about(verb, isReading) {
    const topics = others
      .filter((action) => IS_READING.test(action) === isReading)
      .map((action) => TOPICS.find(([pattern]) => pattern.test(action))?.[1] ?? "other data");
    return topics.length > 0 && `${verb} ${[...new Set(topics)].join("; ")}`;
  }
  const own = [...actions].map((action) => OWN_SENTENCES[action]);
  return [about("Sent changes to", false), about("Looked at", true), ...own]
    .filter(Boolean)
    .map((sentence) => `${sentence}.`)
    .join(" ");
}
