// The pieces that pages are made of.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

export const brand = () =>
  h("span.brand", h("img", { src: "/static/icon.svg", alt: "" }), "Glycast");

export const heading = (title, ...tools) => h("div.heading", h("h1", title), h("div.tools", tools));

export const card = (title, ...content) => h("section.card", title && h("h2", title), content);

/** `tone` is info, good, warning or danger. */
export const notice = (tone, ...content) => h(`div.notice.${tone}`, content);

export const badge = (tone, text) => h(`span.badge.${tone}`, text);

export const empty = (title, ...help) => h("div.empty", h("b", title), help);

export const linkButton = (text, href, kind = "plain") => h(`a.button.${kind}`, { href }, text);

export const download = (text, href) =>
  h("a.button", { href, download: true }, icon("download"), text);

export const stat = (label, value, detail) =>
  h("div.stat", h("dt", label), h("dd", h("b", value), detail && h("small", detail)));

export const stats = (...items) => h("dl.stats", items);

export const row = (title, detail, ...tools) =>
  h("li", h("div", h("div.title", title), detail && h("small", detail)), h("div.tools", tools));

/** The rows for `items`, a screenful at a time, or `whenEmpty`. */
export function list(items, toRow, whenEmpty, step = 25) {
  if (!items.length) return whenEmpty;
  const rows = h("ul.rows");
  const more = h("button.quiet", { type: "button", onclick: extend }, "Show more");
  function extend() {
    rows.append(...items.slice(rows.children.length, rows.children.length + step).map(toRow));
    more.hidden = rows.children.length === items.length;
  }
  extend();
  return [rows, more];
}

/** A column whose title begins with # holds numbers. */
export function table(label, titles, rows) {
  const kind = (column) => (titles[column].startsWith("#") ? ".number" : "");
  const head = titles.map((title, column) =>
    h(`th${kind(column)}`, { scope: "col" }, title.replace("#", "")),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      cells.map((cell, column) => h(`td${kind(column)}`, cell)),
    ),
  );
  return h(
    "div.scrolls",
    { role: "group", "aria-label": label, tabindex: 0 },
    h("table", h("thead", h("tr", head)), h("tbody", body)),
  );
}

/** One of several, as [text, isChosen, choose]. */
export const choices = (label, options) =>
  h(
    "div.choices",
    { role: "group", "aria-label": label },
    options.map(([text, isChosen, onclick]) =>
      h("button", { type: "button", "aria-pressed": String(isChosen), onclick }, text),
    ),
  );

export function failure(error) {
  if (error.status == null) reportError(error);
  const isRefusal = error.status >= 400 && error.status < 500;
  return h(
    "section.card.empty",
    { role: "alert" },
    h("h1", isRefusal ? "This cannot be shown" : "This did not load"),
    h("p", error.message),
    isRefusal
      ? linkButton("Go to the start page", "#/")
      : h("button", { onclick: () => location.reload() }, "Try again"),
  );
}

export function toast(text, tone = "good") {
  const message = h(`div.${tone}`, text);
  fill(document.getElementById("toast"), message);
  setTimeout(() => message.remove(), tone === "good" ? 4000 : 12000);
}

/** An element that fills itself when `load` has its content; `.reload()` does it again. */
export function loaded(load) {
  const holder = h("div.stack");
  const show = (content) => fill(holder, content);
  const explain = (problem) => {
    if (problem.status == null) reportError(problem);
    show(notice("warning", problem.message));
  };
  holder.reload = () => load().then(show, explain);
  holder.reload();
  return holder;
}

/** For the few who want it, under a plain sentence for everyone. */
export const details = (summary, ...content) =>
  h("details", h("summary", summary), h("div.stack", content));
