// Web Push: this browser as one of the user's channels.

import { api, Problem } from "../api.js";
import { isApple, isInstalled, worker } from "../installing.js";
import { recall, remember } from "../remembered.js";
import { session } from "../session.js";

const BLOCKED =
  "Notifications from Glycast are blocked on this device. Allow them in the browser's or the phone's settings, and try again.";
const NO_SERVICE =
  "This browser could not reach its push service. Private windows have none, and some browsers switch it off in their settings.";

const channelKey = () => `channel ${session.user.id}`;
export const thisDevicesChannelId = () => recall(channelKey());

/** Why this device cannot take alerts, as a sentence. Null if it can. */
export function obstacle() {
  if (!isSecureContext)
    return "Browsers take alerts only from sites on HTTPS, and this one is not. Ask whoever runs it, or add another channel.";
  if (isApple && !isInstalled())
    return "An iPhone or iPad takes alerts only from apps on its Home Screen. Tap Share, then Add to Home Screen, and open Glycast from there.";
  if (!("PushManager" in window))
    return "This browser cannot take alerts while it is closed. Use another, or add another channel.";
  return null;
}

/** This device's among the user's channels, if alerts are on here. */
export async function channelHere(channels) {
  const channel = channels.find(({ id }) => id === thisDevicesChannelId());
  if (!channel || obstacle() || Notification.permission !== "granted") return null;
  return (await (await worker)?.pushManager.getSubscription()) ? channel : null;
}

/** Call it straight from a tap, as Safari asks for permission only then. */
export async function turnOn() {
  if ((await Notification.requestPermission()) !== "granted") throw new Problem(BLOCKED);
  await subscribe({ anew: true });
}

/**
 * Browsers replace subscriptions without saying so, and the channel must know the login that ends
 * it. A channel that the user has removed stays removed.
 */
export async function renew() {
  if (!thisDevicesChannelId() || obstacle()) return;
  const { channels } = await api.get("/v1/channels");
  const channel = channels.find(({ id }) => id === thisDevicesChannelId());
  if (!channel) return remember(channelKey(), null);
  // The server would go on calling it a channel that works.
  if (Notification.permission !== "granted") return api.delete(`/v1/channels/${channel.id}`);
  await subscribe({ anew: channel.is_gone });
}

/** Once an alert is acknowledged on the page, its notification has no more to say. */
export async function withdrawNotification(tag) {
  const all = (await (await worker)?.getNotifications?.()) ?? [];
  for (const shown of all) if (shown.data?.tag === tag) shown.close();
}

async function subscribe({ anew }) {
  const { public_key: applicationServerKey } = await api.post("/v1/channels/web-push/key");
  const manager = (await worker)?.pushManager;
  if (!manager) throw new Problem(NO_SERVICE);
  // The one that is there may be dead, or another user's.
  if (anew) await (await manager.getSubscription())?.unsubscribe();
  const subscription = await manager
    .subscribe({ userVisibleOnly: true, applicationServerKey })
    .catch(() => Promise.reject(new Problem(NO_SERVICE)));
  const { endpoint, keys } = subscription.toJSON();
  const browser = { endpoint, keys, name: deviceName(), replaces: thisDevicesChannelId() };
  remember(channelKey(), (await api.post("/v1/channels/web-push", browser)).id);
}

function deviceName() {
  const agent = navigator.userAgent.replace("Linux; ", "");
  const system = /iPhone|iPad|Android|Windows|Mac|Linux/.exec(agent)?.[0] ?? "a device";
  return `${isInstalled() ? "Glycast" : "Browser"} on ${system}`;
}
