// Says which entries have not reached the timeline, until they have.

import { every, now, SECOND } from "../clock.js";
import { ago } from "../format/time.js";
import { dialogButton, openDialog, removeButton } from "../ui/dialog.js";
import { h, redrawer } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { badge, notice, row } from "../ui/parts.js";
import { discard, onOutboxChange, outbox, tryAgain } from "./outbox.js";

export function outboxNotes(signal) {
  return following(signal, (entries) => {
    if (!entries.length) return null;
    const count = entries.length === 1 ? "1 entry is" : `${entries.length} entries are`;
    const needsUser = entries.some((entry) => entry.refusal || entry.draftId);
    return notice(
      "warning",
      h("div", h("b", `${count} not on the timeline.`), " Forecasts and alerts leave that out."),
      dialogButton(needsUser ? "Check" : "Show", openList, { label: "Show unsent entries" }),
    );
  });
}

function openList() {
  const open = new AbortController();
  const rows = following(open.signal, (entries) =>
    entries.length ? h("ul.rows", entries.map(toRow)) : h("p", "Nothing is waiting."),
  );
  openDialog("Not on the timeline", rows).addEventListener("close", () => open.abort());
}

function toRow(entry) {
  const { what, patientId, patientName, madeAt, refusal, draftId } = entry;
  const about = `For ${patientName}, ${ago(now() - madeAt)}. ${refusal ?? ""}`;
  if (draftId) {
    const href = `#/patients/${patientId}/draft?id=${draftId}`;
    const link = h("a.button", { href, onclick: () => discard(entry) }, "Open the draft");
    return row([what, badge("warning", "To confirm")], about, link);
  }
  return row(
    [what, refusal ? badge("danger", "Refused") : badge("neutral", "Waiting for a connection")],
    about,
    refusal && actionButton("Try again", () => tryAgain(entry), { tone: "quiet" }),
    removeButton("Discard", what, "It will not be sent.", () => discard(entry)),
  );
}

function following(signal, shown) {
  const element = h("div", { role: "status" });
  const draw = redrawer(element);
  async function update() {
    const entries = await outbox();
    draw(entries, () => shown(entries));
  }
  onOutboxChange(update, signal);
  // Another tab may have sent them.
  every(10 * SECOND, signal, update);
  update();
  return element;
}
