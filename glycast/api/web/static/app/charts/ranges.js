// Time in ranges, as a bar and in words.

import { BAND_NAMES } from "../format/glucose.js";
import { percent } from "../format/words.js";
import { h } from "../ui/dom.js";

/** Of {name, percent}, from low to high. However little time a band has, it can be seen. */
export function rangeBar(bands) {
  const label = bands.map((band) => `${BAND_NAMES[band.name]} ${percent(band.percent)}`).join(", ");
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

export const rangeKey = (bands, decimals = 0) =>
  h(
    "dl.range-key",
    bands.map((band) =>
      h(
        "div",
        h("dt", h(`i.${band.name}`), BAND_NAMES[band.name]),
        h("dd", h("b", percent(band.percent, decimals)), h("small", band.label)),
      ),
    ),
  );
