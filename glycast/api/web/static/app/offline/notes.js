// Says which entries have not reached the timeline, until they have.

import { every, now, SECOND } from "../clock.js";
import { ago } from "../format/time.js";
import { dialogButton, formDialog, openDialog } from "../ui/dialog.js";
import { h, redrawer } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { badge, notice, row } from "../ui/parts.js";
import { discard, isWaiting, onOutboxChange, outbox, tryAgain } from "./outbox.js";

export function outboxNotes(signal) {
  return following(signal, (entries) => {
    if (!entries.length) return null;
    const unsent = entries.filter((entry) => !entry.doubt).length;
    const count = unsent === 1 ? "1 entry is" : `${unsent} entries are`;
    const [news, more] = unsent
      ? [`${count} not on the timeline.`, " Forecasts and alerts count only what is."]
      : ["Check what you logged offline.", " It is saved, but looks unusual."];
    const label = "Show entries made offline";
    return notice(
      "warning",
      h("div", h("b", news), more),
      dialogButton(entries.every(isWaiting) ? "Show" : "Check", openList, { label }),
    );
  });
}

function openList() {
  const open = new AbortController();
  const rows = following(open.signal, (entries) =>
    entries.length ? h("ul.rows", entries.map(toRow)) : h("p", "Nothing is waiting."),
  );
  forAnyone(openDialog("Entries made offline", rows)).addEventListener("close", () => open.abort());
}

function toRow(entry) {
  const { what, patientId, patientName, madeAt, refusal, draftId, doubt } = entry;
  const about = `For ${patientName}, ${ago(now() - madeAt)}. ${refusal ?? doubt ?? ""}`;
  if (doubt) {
    const href = `#/patients/${patientId}/log`;
    function onclick({ target }) {
      target.closest("dialog").close();
      discard(entry);
    }
    return row(
      [what, badge("warning", "Saved")],
      about,
      h("a.button", { href, onclick }, "Correct it"),
      actionButton("It is right", () => discard(entry), { tone: "quiet" }),
    );
  }
  if (draftId) {
    const href = `#/patients/${patientId}/draft?id=${draftId}`;
    const link = h("a.button", { href, onclick: () => discard(entry) }, "Open the draft");
    return row([what, badge("warning", "To confirm")], about, link);
  }
  return row(
    [what, refusal ? badge("danger", "Refused") : badge("neutral", "Waiting")],
    about,
    refusal && actionButton("Try again", () => tryAgain(entry), { tone: "quiet" }),
    dialogButton("Discard", () => askToDiscard(entry), { tone: "quiet", label: `Discard ${what}` }),
  );
}

function askToDiscard(entry) {
  const options = { submit: "Discard", tone: "danger", action: () => discard(entry) };
  const consequence = h("p", `${entry.what}, for ${entry.patientName}, will not be sent.`);
  forAnyone(formDialog("Discard this entry?", options, consequence));
}

/** An entry may be for someone other than the patient whose page is open. */
function forAnyone(dialog) {
  dialog.querySelector(".subject")?.remove();
  return dialog;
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
