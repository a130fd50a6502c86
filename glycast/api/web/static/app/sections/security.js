// The email, the password and two-step login.

import { api } from "../api.js";
import { count } from "../format/words.js";
import { checkSession, session } from "../session.js";
import { dialogButton, formDialog, openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { codeField, field, input } from "../ui/fields.js";
import { badge, card, row, toast } from "../ui/parts.js";
import { copyable, qrCode } from "../ui/secret.js";
import { proofFields, twoStepLogin } from "./proof.js";

const PATH = "/v1/totp";

export async function securityCard(refresh, reopen) {
  const { enabled: isOn, recovery_codes_left: codesLeft } = await twoStepLogin();

  function showCodes({ recovery_codes: codes }) {
    if (codes) showRecoveryCodes(codes);
    return refresh();
  }
  const renewCodes = () =>
    formDialog(
      "Make new recovery codes",
      {
        submit: "Make them",
        action: (proof) => api.post("/v1/recovery-codes", proof),
        after: showCodes,
      },
      h("p", "Your earlier codes stop working."),
      proofFields(true),
    );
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
      { submit: "Turn on", action: (first) => api.put(PATH, first), after: showCodes },
      h("p", "Scan this with an authenticator app, or paste the key into it."),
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
      emailRow(isOn, reopen),
      row(
        "Password",
        session.email_confirmed
          ? "Changing it logs every browser out."
          : "Change it if anyone else chose it or knows it. That logs your browsers and apps out.",
        dialogButton("Change", changePassword, { tone: "quiet", label: "Change password" }),
      ),
      row(
        ["Two-step login", isOn ? badge("good", "On") : badge("neutral", "Off")],
        "A code from an authenticator app, as well as the password.",
        dialogButton(isOn ? "Turn off" : "Turn on", isOn ? turnOff : turnOn, { tone: "quiet" }),
      ),
      isOn &&
        row(
          ["Recovery codes", codesLeft < 3 && badge("warning", codesLeft ? "Few left" : "None")],
          `They let you in if you lose the app. You have ${count(codesLeft, "code")}.`,
          dialogButton("Make new", renewCodes, { tone: "quiet", label: "Make new recovery codes" }),
        ),
    ),
  );
}

function emailRow(needsCode, reopen) {
  const { user, email_confirmed: isConfirmed, sends_email: sendsEmail } = session;
  const verb = isConfirmed ? "Change" : "Confirm";
  const send = (asked) => api.post("/v1/email", asked).then(() => asked.email);
  const askForCode = (email) =>
    formDialog(
      "Type the code from the email",
      { submit: "Confirm", action: (code) => api.put("/v1/email", code), after: reopen },
      h("p", "It is on its way to ", h("b", email), ", and works for an hour."),
      field("Code", input("code", { autocapitalize: "none", required: true })),
    );
  const begin = () =>
    formDialog(
      `${verb} your email`,
      { submit: "Email me a code", action: send, after: askForCode },
      field("Email", input("email", { type: "email", value: user.email, required: true })),
      proofFields(needsCode),
    );
  return row(
    ["Email", sendsEmail && !isConfirmed && badge("warning", "Not confirmed")],
    sendsEmail ? user.email : `${user.email}. An admin can change it.`,
    sendsEmail && dialogButton(verb, begin, { tone: "quiet", label: `${verb} email` }),
  );
}

function showRecoveryCodes(codes) {
  const text = `Glycast recovery codes for ${session.user.email}\n\n${codes.join("\n")}\n`;
  const file = { href: URL.createObjectURL(new Blob([text])), download: "glycast-codes.txt" };
  openDialog(
    "Your recovery codes",
    h("p", "If you lose the app, each of these logs you in once. They are shown only now."),
    h(
      "div",
      codes.map((code) => h("div", h("code", code))),
    ),
    h("div.tools", h("a.button.primary", file, "Save them as a file")),
    h("p.fine", "Keep them somewhere other than the phone that has the app."),
  );
}

function passwordChanged() {
  toast("Password changed. Log in with the new one.");
  return checkSession();
}
