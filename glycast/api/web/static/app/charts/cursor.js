// Reading a chart by pointer or keyboard, and dragging over a stretch of it.

import { fill, h, svg } from "../ui/dom.js";

const SHORTEST_DRAG_PIXELS = 12;
const [NEAR_PIXELS, MOST_LINES] = [3, 4];
const KEY_STEPS = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -12,
  PageDown: 12,
  Home: -Infinity,
  End: Infinity,
};

export class Cursor {
  #marks = svg("g.cursor");
  #readout = h("div.readout", { "aria-live": "polite" });
  #index = null;
  #dragStart = null;

  constructor(surface, stops, onSelect) {
    this.stops = [...stops].sort((a, b) => a.x - b.x);
    if (!stops.length) return;
    surface.tabIndex = 0;
    surface.setAttribute("aria-description", "The arrow keys read out its values.");
    surface.append(this.#readout);
    const pixel = (event) => event.clientX - surface.getBoundingClientRect().left;
    const on = (name, listener) => surface.addEventListener(name, listener);
    on("keydown", (event) => this.#step(event));
    on("blur", () => this.#show(null));
    on("pointerleave", (event) => event.pointerType === "mouse" && this.#show(null));
    on("pointermove", (event) => this.#point(pixel(event)));
    on("pointerdown", (event) => {
      this.#point(pixel(event));
      if (!onSelect || event.pointerType !== "mouse" || event.button) return;
      this.#dragStart = pixel(event);
      surface.setPointerCapture(event.pointerId);
    });
    on("pointerup", (event) => {
      const edges = [this.#dragStart ?? pixel(event), pixel(event)].sort((a, b) => a - b);
      this.#dragStart = null;
      if (edges[1] - edges[0] >= SHORTEST_DRAG_PIXELS) onSelect(...edges.map(this.x.invert));
    });
  }

  layer(x, y, bottom) {
    this.x = x;
    this.y = y;
    this.bottom = bottom;
    this.#show(null);
    return this.#marks;
  }

  #step(event) {
    if (!(event.key in KEY_STEPS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const step = KEY_STEPS[event.key];
    const from = this.#index ?? (step < 0 ? this.stops.length : -1);
    this.#show(Math.max(0, Math.min(this.stops.length - 1, from + step)));
  }

  #point(pixel) {
    const distance = (index) => Math.abs(this.x(this.stops[index].x) - pixel);
    this.#show(
      this.stops.reduce((best, _, index) => (distance(index) < distance(best) ? index : best), 0),
    );
    if (this.#dragStart === null) return;
    const stretch = {
      x: Math.min(pixel, this.#dragStart),
      width: Math.abs(pixel - this.#dragStart),
    };
    this.#marks.append(
      svg("rect", { ...stretch, y: this.y.end, height: this.bottom - this.y.end }),
    );
  }

  /** What was logged at nearly the same spot cannot be pointed at alone, so it is read out too. */
  #textAt(stop) {
    const isBeside = (other) =>
      other !== stop &&
      other.y == null &&
      Math.abs(this.x(other.x) - this.x(stop.x)) <= NEAR_PIXELS;
    const texts = [stop, ...this.stops.filter(isBeside)].map((one) => one.text());
    const others = texts.splice(MOST_LINES);
    return [...texts, ...(others.length ? [`and ${others.length} more`] : [])].join("\n");
  }

  #show(index) {
    this.#index = index;
    const stop = this.stops[index];
    fill(this.#readout, stop && this.#textAt(stop));
    if (!stop) return fill(this.#marks);
    const at = this.x(stop.x);
    fill(
      this.#marks,
      svg("line", { x1: at, x2: at, y1: this.y.end, y2: this.bottom }),
      stop.y != null && svg("circle", { cx: at, cy: this.y(stop.y), r: 4.5 }),
    );
    const width = this.#readout.offsetWidth;
    this.#readout.style.translate = `${Math.max(0, Math.min(this.x.end - width, at - width / 2))}px`;
  }
}
