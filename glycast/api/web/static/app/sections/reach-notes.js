// What stands between an alert and the viewer: no channel, a wrong clock, a page with no sound.

import { api } from "../api.js";
import { DAY, every, now, SECOND } from "../clock.js";
import { channelHere, obstacle } from "../live/push.js";
import { canSound } from "../live/sound.js";
import { recall, remember } from "../remembered.js";
import { session } from "../session.js";
import { dialogButton } from "../ui/dialog.js";
import { fill, h, redrawer } from "../ui/dom.js";
import { card, notice } from "../ui/parts.js";
import { DEVICE, silenceWarning, turnOnButton } from "./this-device.js";

const ASK_AGAIN_AFTER = 30 * DAY;

/** It keeps itself up to date. With no patient, it is about the viewer's own channels alone. */
export function reachNotes(patient, feed, signal) {
  const [offer, notes] = [h("div.stack"), h("div.stack")];
  const draw = redrawer(notes);
  const setUp = patient?.isOwn ? patient.link("alerts") : "#/account";
  const link = () => h("a", { href: setUp }, "Set up alerts");
  let hasAsked = false;

  function show() {
    const { getsAlerts, ownWarning, clockWarning } = feed;
    const isOffering = offer.hasChildNodes();
    draw([ownWarning, clockWarning, isOffering, canSound()], () => [
      clockWarning && notice("warning", clockWarning),
      ownWarning &&
        (isOffering
          ? h("p.fine", "Telegram, SMS and others can carry them too. ", link())
          : notice("warning", ownWarning, " ", link())),
      session.role !== "clinician" &&
        !canSound() &&
        h("p.fine", "Alerts on this page are silent until you tap it once."),
    ]);
    if (getsAlerts && !hasAsked) askForThisDevice(offer).catch(() => {});
    hasAsked ||= getsAlerts;
  }
  feed.onChange(show, signal);
  every(SECOND, signal, show);
  show();
  return [offer, notes];
}

async function askForThisDevice(slot) {
  const declined = `declined alerts ${session.user.id}`;
  if (now() - recall(declined) < ASK_AGAIN_AFTER || !isSecureContext) return;
  if (await channelHere((await api.get("/v1/channels")).channels)) return;
  function decline() {
    remember(declined, now());
    fill(slot);
  }
  fill(
    slot,
    card(
      `Get alerts while this ${DEVICE} is locked`,
      !obstacle() && silenceWarning(),
      h(
        "div.tools",
        turnOnButton(() => fill(slot)),
        dialogButton("Not now", decline, { tone: "quiet" }),
      ),
    ),
  );
}
