// A clinician's teams, with their members and invitations.

import { api } from "../api.js";
import { session } from "../session.js";
import { dialogButton, formDialog, removeButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { emailField, field, input, zoneSelect } from "../ui/fields.js";
import { card, empty, heading, list, row, toast } from "../ui/parts.js";
import { showPasswordLink } from "../ui/secret.js";

export default async function teamsPage({ reopen }) {
  const teams = (await api.get("/v1/teams")).teams.filter(({ members }) =>
    members.includes(session.user.email),
  );
  const create = () =>
    formDialog(
      "New team",
      { submit: "Create", action: (team) => api.post("/v1/teams", team), after: reopen },
      field(
        "Name",
        input("name", { required: true, maxlength: 200 }),
        "Patients see it when they choose whom to share with.",
      ),
    );
  return [
    heading(
      "Teams",
      dialogButton("New team", create, { tone: teams.length ? "plain" : "primary" }),
    ),
    teams.length
      ? await Promise.all(teams.map((team) => teamCard(team, reopen)))
      : card(
          null,
          empty(
            "You are in no team",
            h(
              "p",
              "A team invites patients, and shares its triage notes. Create one, or ask a colleague to add you.",
            ),
          ),
        ),
  ];
}

async function teamCard(team, after) {
  const path = `/v1/teams/${team.id}`;
  const { emails } = await api.get(`${path}/invitations`);

  async function sendInvitation(invitee) {
    const { password_link: link } = await api.post(`${path}/invitations`, invitee);
    if (link) showPasswordLink(invitee.email, link);
    else toast("Invited. They will see it when they next log in.");
  }
  const invite = () =>
    formDialog(
      "Invite a patient",
      { submit: "Invite", action: sendInvitation, after },
      emailField("Patient's email"),
      field("Name", input("name", { maxlength: 200 })),
      field("Time zone", zoneSelect()),
      h("p.fine", "The team sees nothing until the patient accepts."),
    );
  const addColleague = () =>
    formDialog(
      "Add a colleague",
      { submit: "Add", action: (colleague) => api.post(`${path}/members`, colleague), after },
      emailField("Colleague's email"),
      h(
        "p.fine",
        "They need a clinician's account, and will read all that is shared with the team.",
      ),
    );
  const member = (email) =>
    row(
      email,
      null,
      removeButton(
        "Remove",
        email,
        "They lose access to the team's patients at once.",
        () => api.delete(`${path}/members/${encodeURIComponent(email)}`),
        after,
      ),
    );

  return card(
    team.name,
    h(
      "div.columns.apart",
      h(
        "div.stack",
        h(
          "div.heading",
          h("h3", "Invited, not yet answered"),
          dialogButton("Invite a patient", invite, { tone: "primary" }),
        ),
        list(emails, (email) => row(email), h("p.fine", "Nobody.")),
      ),
      h(
        "div.stack",
        h("div.heading", h("h3", "Members"), dialogButton("Add a colleague", addColleague)),
        list(team.members, member),
      ),
    ),
  );
}
