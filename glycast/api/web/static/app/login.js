// The login form.

import { logIn } from "./session.js";
import { h } from "./ui/dom.js";
import { field, input } from "./ui/fields.js";
import { form } from "./ui/form.js";
import { brand, notice } from "./ui/parts.js";

export function loginPage({ email = "", message, onDone }) {
  async function action(credentials) {
    await logIn(credentials);
    onDone();
  }
  return h("main.gate", brand(),
    h("section.card", h("h1", "Log in"), message && notice("warning", message),
      form({ submit: "Log in", action },
        field("Email", input("email", { type: "email", value: email, autocomplete: "username", required: true })),
        field("Password", input("password", { type: "password", autocomplete: "current-password", required: true })),
      ),
    ),
    h("p.fine", "No account, or a forgotten password? Whoever runs this server can send you a link."),
    h("p.fine", "Glycast informs. It is not a medical device and never recommends a dose."),
  );
}
