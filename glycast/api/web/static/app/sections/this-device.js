// Turning on alerts for the device that shows the page, and what it will not sound.

import { canInstall, install, isApple, isInstalled, isPhone } from "../installing.js";
import { obstacle, turnOn } from "../live/push.js";
import { h } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { notice, toast } from "../ui/parts.js";

export const DEVICE = isPhone ? "phone" : "device";

export const silenceWarning = () =>
  h(
    "p",
    h("b", `A silenced ${DEVICE} will not sound these alerts, not even an urgent low. `),
    isApple
      ? "Leave the ringer on at night, and allow Glycast in each Focus, Sleep too."
      : isPhone
        ? "Leave the sound on at night, and let Glycast's notifications override Do Not Disturb."
        : "A computer also shows none while it sleeps, or while its browser is closed.",
    " Keep the sensor's own alarms on.",
  );

/** The button, or the reason why there can be none. */
export function turnOnButton(after) {
  if (obstacle()) return notice("info", obstacle());
  async function action() {
    await turnOn();
    toast("A greeting is on its way. Check that you hear it.");
    await after();
  }
  return actionButton(`Turn on alerts for this ${DEVICE}`, action, { tone: "primary" });
}

export const installButton = () =>
  canInstall() && !isInstalled() && actionButton("Install as an app", install);
