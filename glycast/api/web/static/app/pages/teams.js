// A clinician's teams, with their members and invitations.

import { api } from "../api.js";
import { count } from "../format/words.js";
import { tellOfInvitation } from "../sections/share-dialog.js";
import { session } from "../session.js";
import { dialogButton, formDialog, removeButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { emailField, field, input, zoneSelect } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { badge, card, empty, heading, list, notice, row } from "../ui/parts.js";

const memberPath = (team, email) => `/v1/teams/${team.id}/members/${encodeURIComponent(email)}`;

export default async function teamsPage({ reopen }) {
  const [all, asking] = await Promise.all([api.get("/v1/teams"), api.get("/v1/team-invitations")]);
  const teams = all.teams.filter(({ members }) => members.includes(session.user.email));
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
    asking.teams.map((team) => offerCard(team, reopen)),
    teams.length
      ? await Promise.all(teams.map((team) => teamCard(team, reopen)))
      : card(
          null,
          empty(
            "You are in no team",
            h(
              "p",
              "A team invites patients, and shares its triage notes. Create one, or ask a colleague to invite you.",
            ),
          ),
        ),
  ];
}

const offerCard = (team, after) =>
  card(
    `${team.name} asks you to join`,
    h("p", `Its members are ${team.members.join(", ")}.`),
    h(
      "p.fine",
      "You would see its patients and notes. It gets none of your patients or earlier notes.",
    ),
    h(
      "div.tools",
      actionButton("Join", () => api.put(`/v1/teams/${team.id}/membership`).then(after), {
        tone: "primary",
      }),
      actionButton("Decline", () => api.delete(memberPath(team, session.user.email)).then(after)),
    ),
  );

async function teamCard(team, after) {
  const path = `/v1/teams/${team.id}`;
  const { emails, colleagues, patients } = await api.get(`${path}/invitations`);

  const sendInvitation = async (invitee) =>
    tellOfInvitation(invitee.email, await api.post(`${path}/invitations`, invitee));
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
      "Invite a colleague",
      { submit: "Invite", action: (colleague) => api.post(`${path}/members`, colleague), after },
      emailField("Colleague's email"),
      h(
        "p.fine",
        "They need a clinician's account. Once they accept, they read all that is shared with the team.",
      ),
    );
  const close = () =>
    formDialog(
      `Close ${team.name}?`,
      { submit: "Close the team", tone: "danger", action: (n) => api.delete(path, n), after },
      notice(
        "danger",
        `You are its last member. It loses access to ${count(patients, "patient")}, who would each have to share again. To keep it, first invite a colleague.`,
      ),
      field("Type the team's name", input("name", { required: true })),
    );
  const withdrawButton = (email, from) =>
    removeButton(
      "Withdraw",
      `the invitation to ${email}`,
      "It can no longer be accepted.",
      () => api.delete(from),
      after,
    );
  const invitedPatient = (email) =>
    row(
      email,
      null,
      actionButton("Send again", () => sendInvitation({ email }), {
        tone: "quiet",
        label: `Invite ${email} again`,
      }),
      withdrawButton(email, `${path}/invitations/${encodeURIComponent(email)}`),
    );
  function member(email) {
    const remove = () => api.delete(memberPath(team, email));
    const lost = "lose access to the team's patients at once. The team keeps its notes.";
    if (colleagues.includes(email))
      return row(
        [email, badge("neutral", "Invited")],
        null,
        withdrawButton(email, memberPath(team, email)),
      );
    if (email !== session.user.email)
      return row(email, null, removeButton("Remove", email, `They ${lost}`, remove, after));
    return row(
      `${email} (you)`,
      null,
      team.members.length > 1
        ? removeButton("Leave", team.name, `You ${lost}`, remove, after)
        : dialogButton("Close team", close, { tone: "quiet", label: `Close ${team.name}` }),
    );
  }

  return card(
    team.name,
    h("p.fine", `It sees ${count(patients, "patient")}. Discharge one from their Notes page.`),
    h(
      "div.columns.apart",
      h(
        "div.stack",
        h(
          "div.heading",
          h("h3", "Invited, not yet answered"),
          dialogButton("Invite a patient", invite, { tone: "primary" }),
        ),
        list(emails, invitedPatient, h("p.fine", "Nobody.")),
      ),
      h(
        "div.stack",
        h("div.heading", h("h3", "Members"), dialogButton("Invite a colleague", addColleague)),
        list([...team.members, ...colleagues], member),
      ),
    ),
  );
}
