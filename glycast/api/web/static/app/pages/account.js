// The user's own settings, password and devices.

import { api } from "../api.js";
import { joined, sentence } from "../format/words.js";
import { Zone } from "../format/time.js";
import { channelsCard } from "../sections/channels.js";
import { securityCard } from "../sections/security.js";
import { logOut, session } from "../session.js";
import { removeButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field, input, unitSelect, zoneSelect } from "../ui/fields.js";
import { actionButton, form } from "../ui/form.js";
import { card, heading, list, row, toast } from "../ui/parts.js";

export default async function accountPage({ signal, refresh, reopen }) {
  const { user, role, account_code: code } = session;
  const [{ tokens }, channels, security] = await Promise.all([
    api.get("/v1/tokens"),
    channelsCard(signal),
    securityCard(refresh),
  ]);
  const zone = new Zone(user.timezone);

  async function save(changes) {
    await api.patch("/v1/session/user", changes);
    toast("Saved");
    await reopen();
  }
  const deviceRow = (token) =>
    row(
      token.device,
      joined(
        `Since ${zone.fullTime(token.created_at)}`,
        token.expires_at && `ends ${zone.fullDate(token.expires_at)}`,
      ),
      removeButton(
        "Log out",
        token.device,
        "It will need the password again.",
        () => api.delete(`/v1/tokens/${token.id}`),
        refresh,
      ),
    );

  return [
    heading("Account", actionButton("Log out", logOut)),
    h(
      "div.columns",
      h(
        "div.stack",
        card(
          "You",
          h("p.fine", joined(user.email, sentence(role))),
          h("p.fine", "Account code, for someone who shares with you: ", h("code", code)),
          form(
            { submit: "Save", action: save },
            field(
              "Name",
              input("name", { value: user.name, maxlength: 200, autocomplete: "name" }),
            ),
            field(
              "Glucose unit",
              unitSelect(user.unit),
              "For everyone's glucose that you look at.",
            ),
            field("Time zone", zoneSelect(user.timezone)),
          ),
        ),
        security,
      ),
      h(
        "div.stack",
        channels,
        card(
          "Devices",
          list(tokens, deviceRow),
          h("p.fine", h("a", { href: "/docs" }, "The API reference"), " is for apps and scripts."),
        ),
      ),
    ),
  ];
}
