// For admins: the accounts, and inviting someone.

import { api } from "../api.js";
import { count, joined, sentence } from "../format/words.js";
import { dialogButton, formDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { emailField, field, input, select, zoneSelect } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { badge, card, heading, list, row } from "../ui/parts.js";
import { showPasswordLink } from "../ui/secret.js";

const ROLES = {
  patient: "Patient",
  follower: "Follower (family or a friend)",
  clinician: "Clinician",
  admin: "Admin",
};

export default async function usersPage({ refresh }) {
  const users = await api.all("/v1/users", "users");

  async function add(account) {
    showPasswordLink(account.email, (await api.post("/v1/users", account)).password_link);
  }
  const invite = () =>
    formDialog(
      "Invite someone",
      { submit: "Create account", action: add, after: refresh },
      emailField("Email"),
      field("Name", input("name", { maxlength: 200 })),
      field("Role", select("role", ROLES)),
      field("Time zone", zoneSelect()),
    );

  const results = h("div");
  function show(words) {
    const matches = users.filter((user) =>
      joined(user.name, user.email, user.role).toLowerCase().includes(words.toLowerCase()),
    );
    fill(results, list(matches, userRow, h("p.fine", "Nobody matches."), 50));
  }
  show("");
  const tally = Object.keys(ROLES).map((role) =>
    count(users.filter((user) => user.role === role).length, role),
  );

  return [
    heading("Users", dialogButton("Invite someone", invite, { tone: "primary" })),
    card(
      null,
      input("q", {
        type: "search",
        placeholder: "Name, email or role",
        "aria-label": "Search the users",
        oninput: ({ target }) => show(target.value.trim()),
      }),
      h("p.fine", joined(...tally), ". An admin sees no patient's health data."),
      results,
    ),
  ];
}

function userRow(user) {
  const isDependant = user.email.endsWith("@dependant.invalid");
  const isInvited = !user.has_password && !isDependant;
  const renew = async () =>
    showPasswordLink(
      user.email,
      (await api.post(`/v1/users/${user.id}/password-link`)).password_link,
    );
  return row(
    [user.name ?? user.email, isInvited && badge("warning", "No password yet")],
    joined(sentence(user.role), isDependant ? "managed by a guardian" : user.name && user.email),
    isInvited &&
      actionButton("New link", renew, { tone: "quiet", label: `New link for ${user.email}` }),
  );
}
