// What waits for the user under Sharing, Connect an app or Teams, for the pages that they start on.

import { api } from "../api.js";
import { every, MINUTE } from "../clock.js";
import { checkSession, session } from "../session.js";
import { h, redrawer } from "../ui/dom.js";
import { loaded, notice } from "../ui/parts.js";

const linked = (tone, href, text) => notice(tone, h("a", { href }, text));

/** They load themselves, and keep themselves up to date. */
export const attentionNotes = (patient, signal) =>
  patient.may("manage") && [troubles(patient, signal), clinicsAsking(patient)];

function troubles(patient, signal) {
  const element = h("div.stack");
  const draw = redrawer(element);
  function show() {
    const grant = session?.patients.find(({ id }) => id === patient.id);
    draw([grant], () => [
      grant?.uploads_stopped &&
        linked("danger", patient.link("connect"), "A source of readings has stopped: see why"),
      grant?.needs_review &&
        linked("warning", patient.link("sharing"), "Check who and what can reach this data"),
    ]);
  }
  const update = () => document.hidden || checkSession().then(show, () => {});
  every(MINUTE, signal, update);
  show();
  return element;
}

const clinicsAsking = (patient) =>
  loaded(async () => {
    const whose = patient.isOwn ? "your" : "this";
    const { teams } = await api.get(`${patient.path}/invitations`);
    return teams.map(({ name }) =>
      linked("info", patient.link("sharing"), `${name} asks to see ${whose} data`),
    );
  });

/** Loads itself. It is for clinicians. */
export const teamsAsking = () =>
  loaded(async () => {
    const { teams } = await api.get("/v1/team-invitations");
    return teams.map(({ name }) => linked("info", "#/teams", `${name} asks you to join`));
  });
