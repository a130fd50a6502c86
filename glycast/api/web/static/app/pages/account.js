// The user's own settings, password and devices.

import { api } from "../api.js";
import { now } from "../clock.js";
import { ago, Zone } from "../format/time.js";
import { joined, sentence } from "../format/words.js";
import { channelsCard } from "../sections/channels.js";
import { erasureCard } from "../sections/erasure.js";
import { securityCard } from "../sections/security.js";
import { logOut, session } from "../session.js";
import { changesForm } from "../ui/changes-form.js";
import { removeButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field, input, unitSelect, zoneSelect } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { badge, card, download, heading, list, row, toast } from "../ui/parts.js";

export default async function accountPage({ signal, refresh, reopen }) {
  const { user, role, account_code: code } = session;
  const [{ tokens }, channels, security] = await Promise.all([
    api.get("/v1/tokens"),
    channelsCard(signal),
    securityCard(refresh, reopen),
  ]);
  const zone = new Zone(user.timezone);

  async function save(changes) {
    await api.patch("/v1/session/user", changes);
    toast("Saved");
    await reopen();
  }
  const deviceRow = (token) =>
    row(
      [token.device, token.current && badge("info", "This device")],
      joined(
        !token.current &&
          `Last used ${ago(now() - Date.parse(token.last_used_at ?? token.created_at))}`,
        `Logged in ${zone.fullTime(token.created_at)}`,
      ),
      !token.current &&
        removeButton(
          "Log out",
          token.device,
          "It gets no more alerts, and uploads nothing, until it logs in again.",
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
          h("p.fine", `${sentence(role)}'s account`),
          h("p.fine", "Account code, for someone who shares with you: ", h("code", code)),
          changesForm(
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
        role === "patient"
          ? card(
              "Your data",
              h(
                "p",
                "Export it or erase it under ",
                h("a", { href: `#/patients/${user.id}/profile` }, "Profile and data"),
                ".",
              ),
            )
          : [
              card(
                "Export",
                h("p", "All that Glycast holds about you. Other people's glucose is not in it."),
                h("div.tools", download("Everything (zip)", "/v1/account/export")),
              ),
              erasureCard(null),
            ],
      ),
    ),
  ];
}
