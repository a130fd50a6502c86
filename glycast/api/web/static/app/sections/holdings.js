// What has been set up for a patient: who made it, taking it over, and what ends with a share.

import { address, api } from "../api.js";
import { joined } from "../format/words.js";
import { session } from "../session.js";
import { dialogButton, formDialog, removeButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { checkbox } from "../ui/fields.js";
import { badge, notice, row } from "../ui/parts.js";

const KINDS = {
  share: "Sharing with",
  uploader: "The app",
  vendor_link: "Readings from",
  channel: "Alerts to",
};
const SAME_SECRET =
  "An app keeps its secret, so whoever has that phone can still read, and upload if it could.";

const named = ({ kind, name }) => `${KINDS[kind]} “${name}”`;

export const holdingsOf = async ({ path }) => (await api.get(`${path}/holdings`)).holdings;

export const setUpBy = ({ made_by: email }) =>
  email && email !== session.user.email && `Set up by ${email}`;

export const stateBadge = (holding) =>
  holding.in_force && !holding.is_refused
    ? holding.needs_review && badge("warning", "Check this")
    : badge("danger", "Stopped");

/** For what has stopped, is in doubt, or would end with a guardian's share. */
export function takeOverButton(patient, holding, after) {
  const isWanted = holding.needs_review || !holding.in_force || holding.grant_id;
  if (!(isWanted && holding.can_take_over)) return null;
  const verb = holding.needs_review ? "Keep" : "Take over";
  const action = () => api.put(`${patient.path}/holdings/${holding.id}/maker`);
  const ask = () =>
    formDialog(
      `${verb} ${holding.name}?`,
      { submit: verb, action, after },
      h("p", "From now on it counts as set up by you, and lasts as long as your own access."),
      holding.kind === "uploader" && notice("warning", SAME_SECRET),
    );
  return dialogButton(verb, ask, { tone: "quiet", label: `${verb} ${holding.name}` });
}

/** For an app, a vendor link or a channel. */
export function holdingRow(patient, holding, after) {
  const { kind, id } = holding;
  const path = {
    uploader: `${patient.path}/uploaders/${id}`,
    vendor_link: `${patient.path}/vendor-links/${id}`,
    channel: address(`/v1/channels/${id}`, { patient_id: patient.id }),
  }[kind];
  const does = holding.uploads ? "For uploading" : "For following";
  return row(
    [holding.name, stateBadge(holding)],
    joined(
      kind === "channel" ? "Gets alerts" : does,
      setUpBy(holding),
      `since ${patient.zone.fullDate(holding.created_at)}`,
    ),
    takeOverButton(patient, holding, after),
    removeButton(
      "Remove",
      holding.name,
      holding.uploads ? "No more readings come in by it." : "It stops working at once.",
      () => api.delete(path),
      after,
    ),
  );
}

export const endingWith = ({ path }, share) => api.get(`${path}/shares/${share.id}/holdings`);

export const whatEnds = (holdings) =>
  holdings.map((one) => named(one).replace(/^./, (first) => first.toLowerCase())).join("; ");

/** Shows what goes with the share, and lets the user keep any of it as their own. */
export async function askToStop(patient, share, after) {
  const { holdings, can_keep: canKeep } = await endingWith(patient, share);
  const isOwn = share.email === session.user.email;
  const doubted = (share.scope === "manage" ? await holdingsOf(patient) : []).filter(
    (one) => one.needs_review && one.id !== share.id,
  );
  function action(ticks) {
    const keep = Object.keys(ticks).filter((id) => ticks[id]);
    return api.delete(address(`${patient.path}/shares/${share.id}`, { keep }));
  }
  const described = (one) => joined(named(one), one.uploads && "brings readings in");
  formDialog(
    isOwn ? `Give up your access to ${patient.name}?` : `Stop sharing with ${sharedWith(share)}?`,
    { submit: "Stop", tone: "danger", action, after },
    h("p", `${isOwn ? "You" : "They"} lose access at once, on open pages too.`),
    !isOwn && !canKeep && notice("danger", "Your own access rests on this share, and ends too."),
    holdings.some((one) => one.uploads) &&
      notice("danger", "Readings will stop coming in from what is not kept, and so will alerts."),
    doubted.length > 0 &&
      !isOwn &&
      notice(
        "warning",
        `These go on working, and Glycast does not know who set them up. End any that were theirs: ${whatEnds(doubted)}.`,
      ),
    holdings.length > 0 &&
      (canKeep
        ? [
            h("p", "They set these up, so these end too. Tick any that you want to keep."),
            holdings.map((one) => checkbox(described(one), one.id)),
            holdings.some((one) => one.kind === "uploader") && h("p.fine", SAME_SECRET),
          ]
        : h("p", `These end too: ${whatEnds(holdings)}.`)),
  );
}

export const sharedWith = (share) => share.email ?? share.team_name;
