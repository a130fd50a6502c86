// What is shown once, to be copied or scanned.

import { api } from "../api.js";
import { openDialog } from "./dialog.js";
import { fill, h, svg } from "./dom.js";
import { field, input } from "./fields.js";
import { actionButton } from "./form.js";

export function copyable(label, value, hint) {
  const control = input(null, { value, readonly: true, onfocus: () => control.select() });
  async function copy() {
    control.select();
    // Pages served over plain HTTP have only the older way.
    await (navigator.clipboard?.writeText(value) ?? document.execCommand("copy"));
    fill(button, "Copied");
  }
  const button = actionButton("Copy", copy, { label: `Copy: ${label}` });
  return h("div.copyable", field(label, control, hint), button);
}

/** Drawn when it arrives, so that a failure here never hides the secret beside it. */
export function qrCode(label, text) {
  const holder = h("div.qr");
  function draw({ rows }) {
    const squares = rows.flatMap((row, y) =>
      [...row].map((bit, x) => (bit === "1" ? `M${x} ${y}h1v1h-1z` : "")),
    );
    const frame = {
      viewBox: `0 0 ${rows.length} ${rows.length}`,
      role: "img",
      "aria-label": label,
    };
    fill(holder, svg("svg", frame, svg("path", { d: squares.join("") })));
  }
  api.post("/v1/qr-code", { text }).then(draw, ({ message }) => fill(holder, h("small", message)));
  return holder;
}

export function showPasswordLink(email, link) {
  openDialog(
    "Pass this link on",
    h(
      "p",
      "It lets ",
      h("b", email),
      " choose a password, once. It is not emailed, so give it to them yourself.",
    ),
    qrCode("QR code of the password link", link),
    copyable("Password link", link),
  );
}
