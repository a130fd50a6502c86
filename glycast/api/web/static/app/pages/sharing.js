// Who may see a patient's data, and who has looked.

import { api } from "../api.js";
import { DAY, iso, MINUTE, now } from "../clock.js";
import { personNamed, visitsIn, whatWasDone } from "../format/accesses.js";
import { joined, SCOPES, sentence } from "../format/words.js";
import {
  askToStop,
  holdingRow,
  holdingsOf,
  setUpBy,
  sharedWith,
  stateBadge,
  takeOverButton,
} from "../sections/holdings.js";
import { shareDialog, tellOfInvitation } from "../sections/share-dialog.js";
import { session } from "../session.js";
import { h } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { badge, card, heading, list, notice, row } from "../ui/parts.js";

export default async function sharingPage({ patient, reopen }) {
  const { path, zone } = patient;
  const [{ shares }, { teams: inviting }, { teams }, holdings, accesses] = await Promise.all([
    api.get(`${path}/shares`),
    api.get(`${path}/invitations`),
    api.get("/v1/teams"),
    holdingsOf(patient),
    api.all(`${path}/audit`, "accesses", { from: iso(now() - 90 * DAY) }),
  ]);
  const edit = (share) => () => shareDialog(patient, share, teams, reopen);
  async function afterStopping() {
    await reopen();
    if (!session.patients.some(({ id }) => id === patient.id)) location.assign("#/");
  }

  const until = (end) =>
    zone.clock(end) === "00:00"
      ? `Last day ${zone.fullDate(end - 1)}`
      : `Until ${zone.fullTime(end)}`;

  function shareRow(share) {
    const who = sharedWith(share);
    const holding = holdings.find(({ id }) => id === share.id) ?? { in_force: true };
    const inviteAgain = async () =>
      tellOfInvitation(who, await api.post(`${path}/followers`, { email: who }));
    const quiet = (label) => ({ tone: "quiet", label });
    return row(
      [
        (share.name ?? who) + (who === session.user.email ? " (you)" : ""),
        share.is_invited && badge("neutral", "Invited"),
        stateBadge(holding),
      ],
      joined(
        share.name && who,
        share.role === "clinician" ? "Clinician" : !share.role && "Clinic team",
        SCOPES[share.scope],
        share.alerts && "Gets alerts",
        share.ends_at && until(Date.parse(share.ends_at)),
        share.made_by !== who && setUpBy(share),
      ),
      takeOverButton(patient, holding, reopen),
      share.is_invited && actionButton("New link", inviteAgain, quiet(`New link for ${who}`)),
      actionButton("Change", edit(share), quiet(`Change the share with ${who}`)),
      actionButton(
        "Stop",
        () => askToStop(patient, share, afterStopping),
        quiet(`Stop sharing with ${who}`),
      ),
    );
  }
  const invitation = (team) =>
    card(
      `${team.name} asks to see this data`,
      h("p.fine", `Its members are ${team.members.join(", ")}.`),
      h(
        "div.tools",
        actionButton("Share…", edit({ team_id: team.id, team_name: team.name }), {
          tone: "primary",
        }),
        actionButton("Decline", () => api.delete(`${path}/invitations/${team.id}`).then(reopen)),
      ),
    );
  function visitRow({ email, start, end, actions }) {
    const last = zone.isoDate(start) === zone.isoDate(end) ? zone.clock(end) : zone.dateTime(end);
    const when = zone.dateTime(start) + (end - start >= MINUTE ? ` to ${last}` : "");
    return row(
      email.includes("@") ? email : sentence(personNamed(email)),
      joined(when, whatWasDone(actions)),
    );
  }
  const others = holdings.filter(({ kind }) => kind !== "share");

  return [
    heading("Sharing"),
    inviting.map(invitation),
    holdings.some((one) => one.needs_review && one.can_take_over) &&
      notice(
        "warning",
        "Glycast cannot be sure who set up the items marked “Check this”. Keep those that you recognise, and end the others.",
      ),
    card(
      "Shared with",
      list(
        shares,
        shareRow,
        h("p.fine", "Nobody. No clinician or admin sees this data unless you share it."),
      ),
      h(
        "div.tools",
        actionButton("Share with a person", edit({}), { tone: "primary" }),
        teams.length > 0 && actionButton("Share with a clinic", edit({ team_id: teams[0].id })),
      ),
    ),
    others.length > 0 &&
      card(
        "Apps and alert channels",
        h("p.fine", "These reach the data too. What a guardian set up ends with their share."),
        list(others, (one) => holdingRow(patient, one, reopen)),
      ),
    card(
      "Who has looked",
      list(visitsIn(accesses), visitRow, h("p.fine", "Nobody else has in the last 90 days."), 10),
    ),
  ];
}
