// The password and two-step login.

import { api } from "../api.js";
import { checkSession, session } from "../session.js";
import { dialogButton, formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { codeField, field, input } from "../ui/fields.js";
import { badge, card, row, toast } from "../ui/parts.js";
import { copyable, qrCode } from "../ui/secret.js";

const PATH = "/v1/totp";

export const hasTwoSteps = async () => (await api.get(PATH)).enabled;

/** For what a browser that was left open must not be enough to do. */
export const proofFields = (needsCode, name = "password") => [
  // Tells a password manager whose password this is.
  input(null, { value: session.user.email, autocomplete: "username", hidden: true }),
  field(
    "Your password",
    input(name, { type: "password", autocomplete: "current-password", required: true }),
  ),
  needsCode && codeField(),
];

export async function securityCard(refresh) {
  const isOn = await hasTwoSteps();

  const changePassword = () =>
    formDialog(
      "Change password",
      {
        submit: "Change",
        action: (change) => api.put("/v1/password", change),
        after: passwordChanged,
      },
      proofFields(isOn, "current_password"),
      field(
        "New password",
        input("password", { type: "password", autocomplete: "new-password", required: true }),
      ),
    );
  const turnOn = () =>
    formDialog(
      "Turn two-step login on",
      { submit: "Next", action: (proof) => api.post(PATH, proof), after: enrol },
      proofFields(false),
    );
  const enrol = ({ secret, uri }) =>
    formDialog(
      "Add Glycast to your authenticator",
      { submit: "Turn on", action: (first) => api.put(PATH, first), after: refresh },
      h(
        "p",
        "Scan this with an authenticator app, or paste the key into it. Keep a copy of the key somewhere safe.",
      ),
      qrCode("QR code for an authenticator app", uri),
      copyable("Key", secret),
      codeField(),
    );
  const turnOff = () =>
    formDialog(
      "Turn two-step login off",
      {
        submit: "Turn off",
        tone: "danger",
        action: (proof) => api.delete(PATH, proof),
        after: refresh,
      },
      proofFields(true),
    );

  return card(
    "Security",
    h(
      "ul.rows",
      row(
        "Password",
        "Changing it logs every browser out.",
        dialogButton("Change", changePassword, { tone: "quiet", label: "Change password" }),
      ),
      row(
        ["Two-step login", isOn ? badge("good", "On") : badge("neutral", "Off")],
        "A code from an authenticator app, as well as the password.",
        dialogButton(isOn ? "Turn off" : "Turn on", isOn ? turnOff : turnOn, { tone: "quiet" }),
      ),
    ),
  );
}

function passwordChanged() {
  toast("Password changed. Log in with the new one.");
  return checkSession();
}
