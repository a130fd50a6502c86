// The login form.

import { api } from "./api.js";
import { secondStepField } from "./sections/proof.js";
import { logIn } from "./session.js";
import { dialogButton, formDialog } from "./ui/dialog.js";
import { fill, h } from "./ui/dom.js";
import { field, input } from "./ui/fields.js";
import { form } from "./ui/form.js";
import { brand, notice, toast } from "./ui/parts.js";

const emailInput = (value) =>
  input("email", { type: "email", value, autocomplete: "username", required: true });

export function loginPage({ email = "", message, onDone }) {
  const farewell = history.state?.farewell;
  history.replaceState(null, "");
  const [address, secondStep] = [emailInput(email), h("div.stack")];

  async function action(credentials) {
    try {
      await logIn(credentials);
    } catch (problem) {
      if (!problem.message.startsWith("code:") || credentials.code) throw problem;
      return fill(secondStep, secondStepField()).querySelector("input").focus();
    }
    onDone();
  }
  const forgotten = dialogButton("Forgotten your password?", () => askForLink(address.value), {
    tone: "quiet",
  });

  return h(
    "main.gate",
    brand(),
    h(
      "section.card",
      h("h1", "Log in"),
      farewell && notice("good", farewell),
      message && notice("warning", message),
      form(
        { submit: "Log in", action, extra: forgotten },
        field("Email", address),
        field(
          "Password",
          input("password", { type: "password", autocomplete: "current-password", required: true }),
        ),
        secondStep,
      ),
    ),
    h("p.fine", "No account? Your clinic, or whoever runs this server, can invite you."),
    h("p.fine", "Glycast informs. It is not a medical device and never recommends a dose."),
  );
}

function askForLink(email) {
  const after = () => toast("If that address has an account, a link is on its way.");
  formDialog(
    "Reset your password",
    { submit: "Email me a link", action: (reset) => api.post("/v1/password-resets", reset), after },
    field("Email", emailInput(email)),
  );
}
