// What surrounds every page: the navigation, whose data is open, and their alerts.

import { identifiers } from "./format/people.js";
import { alertBar } from "./live/alert-bar.js";
import { linkGroups, MOST_TABS } from "./routes.js";
import { session } from "./session.js";
import { setDialogSubject } from "./ui/dialog.js";
import { fill, h } from "./ui/dom.js";
import { select } from "./ui/fields.js";
import { icon } from "./ui/icons.js";
import { brand } from "./ui/parts.js";
import { keepTyping } from "./ui/typing.js";

// The last patient stays open behind these, for their alerts, but they act on the user's own account.
const ACCOUNT_PAGES = ["account", "users", "status"];

export class Shell {
  #who = h("div.who");
  #nav = h("nav", { "aria-label": "Pages" });
  #alerts = h("div.alert-slot");
  #main = h("main", { tabindex: -1 });
  #feed = null;
  #focused = null;
  element = h(
    "div.shell",
    h("button.skip", { onclick: () => this.#main.focus() }, "Skip to the page"),
    h(
      "header",
      h("a", { href: "#/", "aria-label": "Glycast: home" }, brand()),
      this.#who,
      this.#nav,
    ),
    h("div.body", this.#alerts, this.#main),
  );

  wait(keepsContent) {
    const active = document.activeElement;
    this.#focused = this.#main.contains(active) ? identity(active) : null;
    this.#main.setAttribute("aria-busy", "true");
    if (!keepsContent) fill(this.#main, h("p.loading", "Loading…"));
  }

  /** Of `patient` it needs only what the session knows, so it need not wait for the network. */
  showNavigation(route, patient) {
    const groups = linkGroups(session, patient);
    const links = groups.flat();
    const tabs = links.length > MOST_TABS + 1 ? links.slice(0, MOST_TABS) : links;
    const current = route.page?.under ?? route.name;
    const anchor = (link, kind) =>
      h(
        `a.${kind}`,
        { href: link.href, "aria-current": link.name === current && "page" },
        icon(link.name),
        h("span", link.title),
      );
    const more =
      tabs !== links && anchor({ name: "more", title: "More", href: "#/more" }, "tab.more");
    if (more && !tabs.some(({ name }) => name === current))
      more.setAttribute("aria-current", "page");
    fill(
      this.#nav,
      groups.map((group) =>
        h(
          "div",
          group.map((link) => anchor(link, tabs.includes(link) ? "tab" : "side")),
        ),
      ),
      more,
    );
    fill(this.#who, who(route, ACCOUNT_PAGES.includes(route.name) ? null : patient));
    const isPlain = !route.patientId || (patient?.isOwn && session.patients.length < 2);
    setDialogSubject(isPlain ? null : patient?.name);
  }

  showAlerts(patient, feed) {
    if (feed !== this.#feed) fill(this.#alerts, feed && alertBar(patient, feed));
    this.#feed = feed;
  }

  showContent(content, route, isSamePage) {
    document.title = `${route.page?.title ?? "Not found"} · Glycast`;
    const scrolled = scrollY;
    fill(this.#main, content);
    keepTyping(this.#main, `${session.user.id} ${location.hash}`);
    this.#main.removeAttribute("aria-busy");
    scrollTo(0, isSamePage ? scrolled : 0);
    if (document.querySelector("dialog[open]")) return;
    const controls = isSamePage
      ? [...this.#main.querySelectorAll("a, button, input, select, textarea, [tabindex]")]
      : [];
    const again = controls.find((control) => identity(control) === this.#focused);
    (again ?? this.#main).focus({ preventScroll: true });
  }
}

/** By which a control is known again once its page has been drawn anew. */
const identity = (control) =>
  `${control.tagName} ${control.getAttribute("aria-label") ?? (control.name || control.textContent)}`;

function who(route, patient) {
  if (!patient || session.patients.length < 2 || session.role === "clinician") {
    const label = patient && !patient.isOwn ? "Viewing" : "Logged in as";
    return [
      h("small", label),
      h("b", patient?.name ?? session.user.name ?? session.user.email),
      session.role === "clinician" && patient?.profile && h("small", identifiers(patient.profile)),
    ];
  }
  const names = session.patients.map(({ id, name }) => [
    id,
    id === session.user.id ? `${name} (you)` : name,
  ]);
  const page = route.patientId && route.page?.scope === "glucose" ? route.name : "now";
  const onchange = ({ target }) => location.assign(`#/patients/${target.value}/${page}`);
  return h(
    "label",
    h("small", "Viewing"),
    select("patient", names, { value: patient.id, onchange, "aria-label": "Viewing" }),
  );
}
