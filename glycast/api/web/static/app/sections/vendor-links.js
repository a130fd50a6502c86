// Getting readings from Dexcom Share or LibreLinkUp, with no other app.

import { address, api } from "../api.js";
import { now } from "../clock.js";
import { ago } from "../format/time.js";
import { joined } from "../format/words.js";
import { dialogButton, formDialog, removeButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field, input, select } from "../ui/fields.js";
import { badge, notice, row } from "../ui/parts.js";
import { setUpBy, takeOverButton } from "./holdings.js";

const DEXCOM_REGIONS = { us: "United States", jp: "Japan", ous: "Any other country" };
const VENDORS = {
  dexcom: {
    button: "Dexcom",
    service: "Dexcom Share",
    steps:
      "In the Dexcom app, turn Share on and invite at least one follower. Then sign in here with the wearer's own Dexcom login, not a follower's.",
    username: "Dexcom username, email or phone",
    noReadings: "Check that Share is on, and that this is the wearer's own login.",
  },
  libre: {
    button: "FreeStyle Libre",
    service: "LibreLinkUp",
    steps:
      "In the Libre app, open Connected Apps, then LibreLinkUp, and invite an email. Accept in the LibreLinkUp app. Then sign in here with that LibreLinkUp login.",
    username: "LibreLinkUp email",
    noReadings: "Check that the Libre app is running and online.",
  },
};

export const vendorButtons = (patient, links, after) =>
  Object.entries(VENDORS).map(([vendor, { button }]) =>
    dialogButton(button, () => signIn(patient, vendor, links, after), { tone: "primary" }),
  );

export function vendorLinkRow(patient, link, holding, after) {
  const since = (time) => ago(now() - Date.parse(time));
  const newest = link.newest_reading_at && `Newest reading ${since(link.newest_reading_at)}`;
  const state = {
    stopped: badge("danger", "Stopped"),
    retrying: badge("warning", "Trying again"),
  };
  return row(
    [link.name, state[link.status]],
    [
      link.message && h("div", link.message),
      joined(
        newest ?? (link.pulled_at ? "It has had no readings yet" : "Waiting for the first answer"),
        holding && setUpBy(holding),
      ),
    ],
    holding && !holding.in_force && takeOverButton(patient, holding, after),
    link.status !== "working" &&
      dialogButton("Sign in", () => signIn(patient, link.vendor, [link], after), {
        tone: "quiet",
        label: `Sign in to ${link.name}`,
      }),
    removeButton(
      "Remove",
      link.name,
      "Glycast forgets the login, and gets no more readings from it. Those that it has stay.",
      () => api.delete(`${patient.path}/vendor-links/${link.id}`),
      after,
    ),
  );
}

function signIn(patient, vendor, links, after) {
  const { service, steps, username } = VENDORS[vendor];
  const country = patient.profile.country?.toLowerCase();
  const path = address(`${patient.path}/vendor-sign-ins`, { unit: patient.glucose.unit });
  const earlier = links.find((link) => link.vendor === vendor);
  formDialog(
    `Sign in to ${service}`,
    {
      submit: "Sign in",
      action: (login) => api.post(path, { ...login, vendor }),
      after: (found) => choosePerson(patient, vendor, found, earlier, after),
    },
    h("p", steps),
    field(username, input("username", { autocapitalize: "none", required: true, maxlength: 200 })),
    // A password manager would otherwise fill in the password for Glycast.
    field(
      "Password",
      input("password", { type: "password", autocomplete: "new-password", required: true }),
    ),
    vendor === "dexcom" &&
      field(
        "Where the account was opened",
        select("region", DEXCOM_REGIONS, { value: country in DEXCOM_REGIONS ? country : "ous" }),
      ),
    h(
      "p.fine",
      `Glycast keeps the login, encrypted. ${service} is not meant for other programs and can stop without warning, so leave the alarms in the sensor's own app on.`,
    ),
  );
}

/** It is asked even of one person: a parent's account may follow another of their children. */
function choosePerson(patient, vendor, { people, ticket }, earlier, after) {
  const { glucose } = patient;
  const { service, noReadings } = VENDORS[vendor];
  function described({ name, latest_at: time, latest_value: value }) {
    const latest = time && `${glucose.text(value)}, ${ago(now() - Date.parse(time))}`;
    return joined(name ?? "This account's wearer", latest ?? "no recent reading");
  }
  const options = people.map((person) => [person.id, described(person)]);
  formDialog(
    patient.isOwn ? "Which of these is you?" : `Which of these is ${patient.name}?`,
    {
      submit: "Get these readings",
      action: (chosen) => api.post(`${patient.path}/vendor-links`, { ...chosen, ticket }),
      after,
    },
    field(
      `On ${service}`,
      select("person_id", people.length > 1 ? [["", "Choose…"], ...options] : options, {
        required: true,
      }),
      "Compare the reading with the one in the sensor's app.",
    ),
    people.every((person) => !person.latest_at) && notice("warning", noReadings),
    earlier && h("p.fine", `This replaces ${earlier.name}.`),
  );
}
