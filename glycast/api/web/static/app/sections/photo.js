// A photo in a meal log: of a barcode, a nutrition label or the plate.

import { api } from "../api.js";
import { iso, now } from "../clock.js";
import { formDialog, removeButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field, input } from "../ui/fields.js";
import { icon } from "../ui/icons.js";

// The server reads a photo at this size, so more would only slow the upload.
const LONGEST_SIDE = 2000;

/** `submit(body, key)` sends the form. */
export function photoButton(submit) {
  const picker = h("input", {
    type: "file",
    accept: "image/*",
    hidden: true,
    "aria-label": "Photo",
    async onchange() {
      const [file] = picker.files;
      picker.value = "";
      if (file) askForWords(file, await drawn(file), submit);
    },
  });
  const button = h(
    "button.plain",
    { type: "button", onclick: () => picker.click() },
    icon("camera"),
    "Photo of a packet or plate",
  );
  return h("div.photo-button", button, picker);
}

/** Null for a format that this browser cannot show, which the server may still read. */
async function drawn(file) {
  const bitmap = await createImageBitmap(file).catch(() => null);
  if (!bitmap) return null;
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const canvas = h("canvas.photo", { width, height, role: "img", "aria-label": "Your photo" });
  const context = canvas.getContext("2d");
  Object.assign(context, { fillStyle: "white", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, width, height);
  context.drawImage(bitmap, 0, 0, width, height);
  return canvas;
}

function askForWords(file, canvas, submit) {
  const time = iso(now());
  async function action({ text }, key) {
    const body = new FormData();
    const photo = canvas && (await new Promise((done) => canvas.toBlob(done, "image/jpeg", 0.92)));
    body.append("photo", photo ?? file, "photo");
    body.append("text", text ?? "");
    body.append("time", time);
    await submit(body, key);
  }
  formDialog(
    "Log a photo",
    { submit: "Make a draft", action },
    canvas,
    field(
      "What, and how much?",
      input("text", { maxlength: 2000, placeholder: "60 g of granola, and 4 units" }),
      "For a packet, “150 g”, “two servings” or “half of it” is enough.",
    ),
  );
}

/** The log's photo, and the credit that a looked-up product needs. */
export function logPhoto(path, log, refresh) {
  const isLookedUp = log.meal?.items.some(({ source }) => source === "open_food_facts");
  const address = `${path}/photo`;
  const remove = () => api.delete(address);
  return [
    log.has_photo &&
      h(
        "figure.log-photo",
        h(
          "a",
          { href: address, target: "_blank" },
          h("img.photo", { src: address, alt: "The photo of this log" }),
        ),
        removeButton("Delete", "the photo", "The log itself stays.", remove, refresh),
      ),
    isLookedUp &&
      h(
        "p.fine",
        "The product's figures are from ",
        h(
          "a",
          { href: "https://world.openfoodfacts.org", target: "_blank", rel: "noreferrer" },
          "Open Food Facts",
        ),
        ", under the Open Database License. Volunteers enter them, so compare them with the packet.",
      ),
  ];
}
