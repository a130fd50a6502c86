// Who may see a patient's data, and who has looked.

import { api } from "../api.js";
import { DAY, iso, now } from "../clock.js";
import { addDays } from "../format/time.js";
import { count, joined, SCOPES, sentence } from "../format/words.js";
import { dialogButton, formDialog, removeButton } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { checkbox, emailField, field, input, select } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { card, heading, list, row } from "../ui/parts.js";
import { showPasswordLink } from "../ui/secret.js";

export default async function sharingPage({ patient, reopen }) {
  const { path, zone } = patient;
  const [{ shares }, { teams: inviting }, { teams }, accesses] = await Promise.all([
    api.get(`${path}/shares`),
    api.get(`${path}/invitations`),
    api.get("/v1/teams"),
    api.all(`${path}/audit`, "accesses", { from: iso(now() - 90 * DAY) }),
  ]);
  const edit = (share) => () => shareDialog(patient, share, teams, reopen);

  function shareRow(share) {
    const who = share.email ?? share.team_name;
    return row(
      who,
      joined(
        share.role ? sentence(share.role) : "Clinic team",
        SCOPES[share.scope],
        share.alerts && "gets alerts",
        share.ends_at && `until ${zone.fullTime(share.ends_at)}`,
      ),
      dialogButton("Change", edit(share), { tone: "quiet", label: `Change the share with ${who}` }),
      removeButton(
        "Stop",
        `sharing with ${who}`,
        "They lose access at once, on open pages too.",
        () => api.delete(`${path}/shares/${share.id}`),
        reopen,
      ),
    );
  }
  const invitation = (team) =>
    card(
      `${team.name} asks to see this data`,
      h("p.fine", `Its members are ${team.members.join(", ")}.`),
      h(
        "div.tools",
        dialogButton("Share…", edit({ team_id: team.id, team_name: team.name }), {
          tone: "primary",
        }),
        actionButton("Decline", () => api.delete(`${path}/invitations/${team.id}`).then(reopen)),
      ),
    );
  const accessRow = (access) =>
    row(
      access.email,
      joined(
        zone.dateTime(access.last_at),
        sentence(access.action.replace(/^(get|list)_/, "viewed_")),
        access.times > 1 && count(access.times, "time"),
      ),
    );

  return [
    heading("Sharing"),
    inviting.map(invitation),
    card(
      "Shared with",
      list(
        shares,
        shareRow,
        h("p.fine", "Nobody. No clinician or admin sees this data unless you share it."),
      ),
      h(
        "div.tools",
        dialogButton("Share with a person", edit({}), { tone: "primary" }),
        teams.length > 0 && dialogButton("Share with a clinic", edit({ team_id: teams[0].id })),
      ),
    ),
    card(
      "Who has looked",
      list(accesses.reverse(), accessRow, h("p.fine", "Nobody else has in the last 90 days."), 10),
    ),
  ];
}

function shareDialog({ path, zone }, share, teams, after) {
  const isTeam = Boolean(share.team_id);
  const who = share.email ?? share.team_name;
  const lastDay = share.ends_at && zone.isoDate(Date.parse(share.ends_at) - 1);
  const proof = h("div");

  function askForCode(problem) {
    if (problem.message.startsWith("account_code:") && !proof.firstChild)
      fill(proof, field("Their account code", input("account_code", { autocapitalize: "none" })));
    throw problem;
  }
  async function action({ last_day: chosen, invite, ...terms }) {
    const ends_at =
      chosen && (chosen === lastDay ? share.ends_at : iso(zone.midnight(addDays(chosen, 1))));
    const link =
      invite && (await api.post(`${path}/followers`, { email: terms.email })).password_link;
    if (link) showPasswordLink(terms.email, link);
    await api
      .post(`${path}/shares`, {
        ...(isTeam ? { team_id: share.team_id } : { email: share.email }),
        ...terms,
        ends_at,
      })
      .catch(askForCode);
  }
  formDialog(
    who ? `Share with ${who}` : "Share",
    { submit: "Share", action, after },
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
            checkbox("They have no account yet: make one", "invite"),
          ]),
    field(
      "What they may do",
      select(
        "scope",
        Object.entries(SCOPES).filter(([scope]) => !isTeam || scope !== "manage"),
        { value: share.scope ?? "all" },
      ),
      !isTeam && "Managing is for a parent or guardian: they can do all that you can.",
    ),
    field(
      "Last day",
      input("last_day", { type: "date", value: lastDay, min: zone.isoDate(now()) }),
      "Leave it empty to share until you stop.",
    ),
    !isTeam &&
      checkbox("Pass on alerts that go unacknowledged", "alerts", { checked: share.alerts }),
  );
}
