// Granting a share, or changing its terms.

import { api, Problem } from "../api.js";
import { iso, now } from "../clock.js";
import { addDays } from "../format/time.js";
import { SCOPES } from "../format/words.js";
import { formDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { checkbox, emailField, field, input, select } from "../ui/fields.js";
import { notice, toast } from "../ui/parts.js";
import { showPasswordLink } from "../ui/secret.js";
import { endingWith, sharedWith, whatEnds } from "./holdings.js";

/** Says what became of an invitation, whose link is emailed where the server can. */
export function tellOfInvitation(email, { password_link: link, emailed }) {
  if (link) showPasswordLink(email, link);
  else if (emailed) toast(`An invitation is on its way to ${email}.`);
  else toast(`${email} has an account already, and will see this after logging in.`);
}

/** `share` is one that exists, or `{}` for a person, or a `team_id` with or without its name. */
export async function shareDialog(patient, share, teams, after) {
  const { path, zone } = patient;
  const isTeam = Boolean(share.team_id);
  const who = sharedWith(share);
  const lastDay = share.ends_at && zone.isoDate(Date.parse(share.ends_at) - 1);
  const made = share.scope === "manage" ? (await endingWith(patient, share)).holdings : [];
  const proof = h("div");
  const alerts = checkbox("Tell them of alerts", "alerts", { checked: share.alerts });
  let invitation = null;

  function askForCode(problem) {
    if (problem.message.startsWith("account_code:") && !proof.firstChild)
      fill(proof, field("Their account code", input("account_code", { autocapitalize: "none" })));
    throw problem;
  }
  /** A blank form must not replace a share's terms, nor an old page bring back one that was stopped. */
  async function refuseIfOutdated({ email = "", team_id = "" }) {
    const { shares } = await api.get(`${path}/shares`);
    const same = (one) => (isTeam ? one.team_id === team_id : one.email === email.toLowerCase());
    if (shares.find(same)?.id === share.id) return;
    const message = share.id
      ? "That share has ended since this page was opened. Reload the page."
      : "They have a share already. Use the buttons beside it in the list.";
    throw new Problem(message, 409);
  }
  async function action({ last_day: chosen, invite, ...terms }) {
    const ends_at =
      chosen && (chosen === lastDay ? share.ends_at : iso(zone.midnight(addDays(chosen, 1))));
    const reader = isTeam ? { team_id: share.team_id } : { email: share.email };
    const asked = { ...reader, ...terms, ends_at };
    await refuseIfOutdated(asked);
    invitation = invite && (await api.post(`${path}/followers`, { email: asked.email }));
    return api.post(`${path}/shares`, asked).catch(askForCode);
  }
  function done(granted) {
    if (invitation) tellOfInvitation(granted.email, invitation);
    return after();
  }
  const scopes = Object.entries(SCOPES).filter(([scope]) => !isTeam || scope !== "manage");
  function onchange({ target }) {
    if (target.value === "manage") alerts.querySelector("input").checked = true;
  }

  formDialog(
    who ? `Share with ${who}` : "Share",
    { submit: "Share", action, after: done },
    !who &&
      (isTeam
        ? field(
            "Clinic",
            select(
              "team_id",
              teams.map((team) => [team.id, `${team.name} (${team.members.join(", ")})`]),
            ),
          )
        : [
            emailField("Their email"),
            proof,
            checkbox("They have no account yet: invite them", "invite"),
          ]),
    field(
      "What they may do",
      select("scope", scopes, { value: share.scope ?? "all", onchange }),
      `Everything means glucose, meals, insulin, notes, activity and sleep.${
        isTeam ? "" : " Managing is for a parent or guardian: they can do all that you can."
      }`,
    ),
    field(
      "Last day",
      input("last_day", { type: "date", value: lastDay, min: zone.isoDate(now()) }),
      "Leave it empty to share until you stop.",
    ),
    !isTeam && [
      alerts,
      h("p.fine", "Someone who manages gets them at once. Others get those that go unanswered."),
    ],
    made.length > 0 &&
      notice("warning", `When they stop managing, these stop too: ${whatEnds(made)}.`),
  );
}
