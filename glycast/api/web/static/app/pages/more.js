// On a phone, the pages that the bar has no room for.

import { linkGroups, MOST_TABS } from "../routes.js";
import { logOut, session } from "../session.js";
import { h } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { icon } from "../ui/icons.js";
import { card, heading } from "../ui/parts.js";

export default function morePage({ patient }) {
  const groups = linkGroups(session, patient);
  const others = groups.flat().slice(MOST_TABS);
  const entry = ({ name, title, href }) =>
    h("a", { href }, icon(name), h("span", title), icon("later"));
  return [
    heading("More"),
    groups
      .map((group) => group.filter((link) => others.includes(link)))
      .map((group) => group.length > 0 && card(null, h("div.menu", group.map(entry)))),
    actionButton("Log out", logOut),
  ];
}
