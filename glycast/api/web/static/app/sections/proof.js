// Asking again who the user is, for what a browser that was left open must not be enough to do.

import { api } from "../api.js";
import { session } from "../session.js";
import { field, input } from "../ui/fields.js";

export const twoStepLogin = () => api.get("/v1/totp");

/** With the whole keyboard, because a recovery code has letters. */
export const secondStepField = () =>
  field(
    "Code from your authenticator app",
    input("code", { autocomplete: "one-time-code", autocapitalize: "none", required: true }),
    "If you have lost the app, type one of your recovery codes.",
  );

export const proofFields = (needsCode, name = "password") => [
  // Tells a password manager whose password this is.
  input(null, { value: session.user.email, autocomplete: "username", hidden: true }),
  field(
    "Your password",
    input(name, { type: "password", autocomplete: "current-password", required: true }),
  ),
  needsCode && secondStepField(),
];
