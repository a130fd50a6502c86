// Building elements. A string only ever becomes text, never markup.

const SVG = "http://www.w3.org/2000/svg";
const isShown = (child) => child != null && child !== false && child !== "";

function build(create, selector, parts) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  element.classList.add(...classes);
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, parts);
}

/** `h("a.button", { href }, "text", child)`. The attributes are optional, and lists are flattened. */
export const h = (selector, ...parts) =>
  build((tag) => document.createElement(tag), selector, parts);

export const svg = (selector, ...parts) =>
  build((tag) => document.createElementNS(SVG, tag), selector, parts);

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

/** Gives a function that redraws only when `key` changes, so that focus and selection survive. */
export function redrawer(element) {
  let drawn;
  return (key, draw) => {
    if (JSON.stringify(key) !== drawn) fill(element, draw());
    drawn = JSON.stringify(key);
  };
}
