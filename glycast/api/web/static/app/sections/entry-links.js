// Records that count as one event, those that may be one, and what to mend in a pump app.

import { api } from "../api.js";
import { h } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { badge, card, details, list, loaded, notice, row, toast } from "../ui/parts.js";

const NOUNS = { meals: "meal", doses: "dose" };
const STATES = {
  possible_copy: ["warning", "Both count"],
  unconfirmed: ["warning", "Counts once for now"],
  linked: ["info", "Counts once"],
};

export const decide = (patient, type, ids, same) =>
  api.post(`${patient.path}/links`, { type, ids, same });

/** Empty when there is nothing to show. With `onlyOpen`, settled links are left out. */
export function entryLinks(patient, { from, to = null, onlyOpen = false }, refresh) {
  function answer({ type, entry, other }, text, same) {
    async function send() {
      await decide(patient, type, [entry.id, other.id], same);
      toast(same ? "It counts once." : "Both count.");
      await refresh();
    }
    return actionButton(text, send, {
      tone: same ? "plain" : "quiet",
      label: `${text}: ${entry.text}; ${other.text}`,
    });
  }

  function toRow(pair) {
    const noun = NOUNS[pair.type] ?? "entry";
    const buttons = [
      pair.state !== "linked" && answer(pair, `Same ${noun}`, true),
      answer(pair, "Not the same", false),
    ];
    return row(
      [h("div", `${pair.entry.text}.`), h("div", `${pair.other.text}.`)],
      [badge(...STATES[pair.state]), " ", patient.zone.dateTime(pair.other.time)],
      patient.may("manage") && buttons,
    );
  }

  return loaded(async () => {
    const { links, notices } = await api.get(`${patient.path}/links`, { from, to });
    const open = links.filter(({ state }) => state !== "linked");
    const settled = onlyOpen ? [] : links.filter(({ state }) => state === "linked");
    return [
      notices.map(({ text }) => notice("warning", text)),
      open.length > 0 && card("Was this entered twice?", list(open, toRow, null, 5)),
      settled.length > 0 &&
        card(
          null,
          details(`Recorded twice, counted once (${settled.length})`, list(settled, toRow)),
        ),
    ];
  });
}
