// For admins: the accounts, and inviting someone.

import { address, api } from "../api.js";
import { count, joined, sentence } from "../format/words.js";
import { tellOfInvitation } from "../sections/share-dialog.js";
import { session } from "../session.js";
import { changesDialog } from "../ui/changes-form.js";
import { dialogButton, formDialog, removeButton } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { emailField, field, input, select, zoneSelect } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { badge, card, heading, list, row } from "../ui/parts.js";

const ROLES = {
  patient: "Patient",
  follower: "Follower (family or a friend)",
  clinician: "Clinician",
  admin: "Admin",
};

export default async function usersPage({ query, reopen }) {
  const users = await api.all("/v1/users", "users");

  async function add(account) {
    tellOfInvitation(account.email, await api.post("/v1/users", account));
  }
  const invite = () =>
    formDialog(
      "Invite someone",
      { submit: "Create account", action: add, after: reopen },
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
    fill(
      results,
      list(matches, (user) => userRow(user, reopen), h("p.fine", "Nobody matches."), 50),
    );
  }
  function search(words) {
    // In the address, it outlasts a change to one of its results.
    history.replaceState(null, "", address("#/users", { q: words }));
    show(words);
  }
  show(query.q ?? "");
  const tally = Object.keys(ROLES).map((role) =>
    count(users.filter((user) => user.role === role).length, role),
  );

  return [
    heading("Users", dialogButton("Invite someone", invite, { tone: "primary" })),
    card(
      null,
      input("q", {
        type: "search",
        value: query.q,
        placeholder: "Name, email or role",
        "aria-label": "Search the users",
        oninput: ({ target }) => search(target.value.trim()),
      }),
      h("p.fine", joined(...tally), ". An admin sees no patient's health data."),
      results,
    ),
  ];
}

function userRow(user, after) {
  const who = user.name ?? user.email;
  if (!user.has_login) return row(who, "Patient · a child's account, managed by a guardian");
  const path = `/v1/users/${user.id}`;
  const isSelf = user.id === session.user.id;
  const quiet = (verb) => ({ tone: "quiet", label: `${verb} ${user.email}` });
  const renew = async () => tellOfInvitation(user.email, await api.post(`${path}/password-link`));
  const change = () =>
    changesDialog(
      `Change ${who}`,
      { submit: "Save", action: (changes) => api.patch(path, changes), after },
      field("Name", input("name", { value: user.name, maxlength: 200 })),
      field(
        "Email",
        input("email", { type: "email", value: user.email, required: true }),
        "They log in with the new one, and their password stays the same.",
      ),
      !isSelf && field("Role", select("role", ROLES, { value: user.role })),
    );
  const setDisabled = (disabled) => () => api.patch(path, { disabled });
  const disabling =
    user.role === "patient"
      ? "They are logged out and cannot log in. Their apps stop uploading, so their alerts stop too."
      : "They are logged out and cannot log in. Any app that they set up for a patient stops.";
  const buttons = user.is_unused
    ? [
        actionButton("New link", renew, quiet("New link for")),
        removeButton(
          "Withdraw",
          `the invitation to ${user.email}`,
          "The account, which nobody has used, is deleted.",
          () => api.delete(path),
          after,
        ),
      ]
    : removeButton("Disable", user.email, `${disabling} Data is kept.`, setDisabled(true), after);
  return row(
    [
      isSelf ? `${who} (you)` : who,
      user.disabled && badge("danger", "Disabled"),
      !user.has_password && badge("warning", "No password yet"),
    ],
    joined(sentence(user.role), user.name && user.email),
    dialogButton("Change", change, quiet("Change")),
    user.disabled
      ? actionButton("Enable", () => setDisabled(false)().then(after), quiet("Enable"))
      : !isSelf && buttons,
  );
}
