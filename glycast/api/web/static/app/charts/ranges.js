// Time in ranges, as a bar and in words. The server words each share, so it is rounded once.

import { BAND_NAMES } from "../format/glucose.js";
import { h } from "../ui/dom.js";

const inWords = (bands) => bands.map(({ name, text }) => `${BAND_NAMES[name]} ${text}`).join(", ");

/** Of {name, percent, text}, from low to high. However little time a band has, it can be seen. */
export function rangeBar(bands, label = inWords(bands)) {
  function segment(band) {
    const element = h(`i.${band.name}`);
    element.style.flexGrow = band.percent;
    return element;
  }
  return h(
    "div.range-bar",
    { role: "img", "aria-label": label, title: label },
    bands.filter((band) => band.percent > 0).map(segment),
  );
}

export const fiveBands = (figures) =>
  Object.keys(BAND_NAMES).map((name) => ({ name, percent: figures[name] }));

export const rangeKey = (bands) =>
  h(
    "dl.range-key",
    bands.map((band) =>
      h(
        "div",
        h("dt", h(`i.${band.name}`), BAND_NAMES[band.name]),
        h("dd", h("b", band.text), h("small", band.label)),
      ),
    ),
  );
