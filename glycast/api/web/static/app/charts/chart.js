// Lanes stacked over one x axis, drawn at the width that they are given.

import { fill, h, svg } from "../ui/dom.js";
import { Cursor } from "./cursor.js";

const [LEFT, RIGHT, TITLE, AXIS] = [34, 8, 32, 24];
// The first lane has none above it to keep clear of.
const TOP = -10;
let ids = 0;

export const uniqueId = () => `chart-${++ids}`;

function scale([from, to], [start, end]) {
  const convert = (value) =>
    Math.round(10 * (start + ((value - from) / (to - from)) * (end - start))) / 10;
  convert.invert = (pixel) => from + ((pixel - start) / (end - start)) * (to - from);
  return Object.assign(convert, { start, end, domain: [from, to] });
}

/**
 * A lane is {title, height, domain, ticks, draw(x, y)}, and a tick is [value, text].
 * `stops` are what the pointer and the arrow keys read out: {x, y, text()}, `y` in the first lane.
 */
export function chart({ label, domain, ticks, lanes, stops = [], legend = null, onSelect = null }) {
  const height = lanes.reduce((sum, lane) => sum + TITLE + lane.height, AXIS + TOP);
  const picture = svg("svg", { height, "aria-hidden": "true" });
  const surface = h("div.surface", { role: "group", "aria-label": label }, picture);
  const cursor = new Cursor(surface, stops, onSelect);

  function draw(width) {
    const x = scale(domain, [LEFT, width - RIGHT]);
    const marks = ticks(x.end - x.start);
    let bottom = TOP;
    // A printer gives no time to draw again, and scales the picture instead.
    picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
    const ys = lanes.map((lane) => {
      bottom += TITLE + lane.height;
      return scale(lane.domain, [bottom, bottom - lane.height]);
    });
    const anchorOf = (value) => (x(value) > width - 22 ? "end" : "middle");
    fill(
      picture,
      lanes.map((lane, index) => drawLane(lane, x, ys[index], marks)),
      marks.map(([value, text]) =>
        svg("text", { x: x(value), y: height - 6, "text-anchor": anchorOf(value) }, text),
      ),
      cursor.layer(x, ys[0], bottom),
    );
  }

  new ResizeObserver(([{ contentRect }]) => contentRect.width && draw(contentRect.width)).observe(
    surface,
  );
  return h("figure.chart", surface, legend && h("figcaption", legend));
}

function drawLane(lane, x, y, marks) {
  const id = uniqueId();
  const box = { x: x.start, y: y.end - 2, width: x.end - x.start, height: y.start - y.end + 4 };
  return [
    svg("text.lane-title", { x: 0, y: y.end - 10 }, lane.title),
    marks.map(([value]) =>
      svg("line.grid", { x1: x(value), x2: x(value), y1: y.start, y2: y.end }),
    ),
    lane.ticks.map(([value, text]) => [
      svg("line.grid", { x1: x.start, x2: x.end, y1: y(value), y2: y(value) }),
      svg("text", { x: x.start - 6, y: y(value) + 4, "text-anchor": "end" }, text),
    ]),
    svg("line.axis", { x1: x.start, x2: x.end, y1: y.start, y2: y.start }),
    svg("clipPath", { id }, svg("rect", box)),
    svg("g", { "clip-path": `url(#${id})` }, lane.draw(x, y)),
  ];
}

export const key = (kind, text) => h("span.key", h(`i.key-${kind}`), text);
