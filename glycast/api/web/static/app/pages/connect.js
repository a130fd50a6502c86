// Connecting a sensor maker's service, or an app that uploads to or follows a Nightscout site.

import { api } from "../api.js";
import { DAY, every, iso, now, SECOND } from "../clock.js";
import { ago, duration } from "../format/time.js";
import { count, joined, number, percent } from "../format/words.js";
import { movingHint } from "../sections/first-steps.js";
import { holdingRow, holdingsOf, setUpBy } from "../sections/holdings.js";
import { vendorButtons, vendorLinkRow } from "../sections/vendor-links.js";
import { changesDialog } from "../ui/changes-form.js";
import { dialogButton, formDialog, openDialog, removeButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { checkbox, field, input } from "../ui/fields.js";
import { card, heading, list, notice, row, stat, stats } from "../ui/parts.js";
import { copyable, qrCode } from "../ui/secret.js";

const addressAndSecret = (issued) => [
  h("p", "In the app's Nightscout settings, enter these."),
  copyable("Address", issued.url),
  copyable("API secret or access token", issued.secret),
];

const APPS = {
  "xDrip+": {
    steps: (issued) => [
      h(
        "p",
        "In xDrip+, open Settings, then Auto Configure, and scan this. It replaces the Nightscout site that xDrip+ uploads to.",
      ),
      qrCode("QR code for xDrip+", JSON.stringify({ rest: { endpoint: [issued.xdrip_url] } })),
      copyable(
        "Base URL",
        issued.xdrip_url,
        "If xDrip+ is on this phone: Settings, Cloud Upload, Nightscout Sync (REST-API).",
      ),
    ],
  },
  Juggluco: { steps: addressAndSecret },
  AAPS: {
    steps: (issued) => [
      h("p", "In the Config Builder choose NSClientV3, which needs HTTPS. V1 does not work here."),
      addressAndSecret(issued),
    ],
  },
  Loop: { steps: addressAndSecret },
  Trio: { steps: addressAndSecret },
  "Another app": { steps: addressAndSecret },
  "A follower app": {
    isReadOnly: true,
    steps: (issued) => [
      h("p", "For Nightguard, LoopFollow, a watch face and the like. It can read, but not upload."),
      qrCode("QR code of the address with its token", issued.follower_url),
      copyable("Address with token", issued.follower_url),
      copyable("Token alone", issued.secret),
    ],
  },
};

export default async function connectPage({ patient, signal, refresh, reopen }) {
  const { zone } = patient;
  const path = `${patient.path}/uploaders`;
  const sources = () => Promise.all([api.get(path), api.get(`${patient.path}/vendor-links`)]);
  const [shown, holdings, { refused }] = await Promise.all([
    sources(),
    holdingsOf(patient),
    api.get(`${path}/refused`, { from: iso(now() - 7 * DAY), limit: 1000 }),
  ]);
  const [{ uploaders }, { vendor_links: links }] = shown;
  const coverage = await coverageSinceConnecting(patient, holdings);
  const holdingOf = ({ id }) => holdings.find((one) => one.id === id);
  const stopped = holdings.filter((one) => one.kind === "uploader" && !one.in_force);
  // Someone who has just set an app up is watching for its first reading.
  every(5 * SECOND, signal, async () => {
    if (document.hidden || document.querySelector("dialog[open]")) return;
    const current = await sources().catch(() => shown);
    if (JSON.stringify(current) !== JSON.stringify(shown)) await reopen();
  });

  function connect(app) {
    async function action(values, key) {
      showSecret(
        app,
        await api.post(path, { ...values, read_only: Boolean(APPS[app].isReadOnly) }, key),
      );
    }
    formDialog(
      `Connect ${app.replace(/^A(?= |nother)/, "a")}`,
      { submit: "Make its secret", action, after: refresh },
      settingsOf({ name: app }),
    );
  }
  function uploaderRow(uploader) {
    const own = `${path}/${uploader.id}`;
    const change = () =>
      changesDialog(
        uploader.name,
        { submit: "Save", action: (values) => api.patch(own, values), after: refresh },
        settingsOf(uploader),
      );
    return row(
      uploader.name,
      joined(
        uploader.last_seen_at
          ? `Last seen ${ago(now() - Date.parse(uploader.last_seen_at))}`
          : "Has not connected yet",
        uploader.read_only && "reads only",
        uploader.share_treatments && "gets logged meals and doses",
        setUpBy(holdingOf(uploader) ?? {}),
      ),
      dialogButton("Change", change, { tone: "quiet", label: `Change ${uploader.name}` }),
      removeButton(
        "Revoke",
        uploader.name,
        "It stops working at once. What it has uploaded stays.",
        () => api.delete(own),
        refresh,
      ),
    );
  }
  const gapRow = ({ start, end, missed }) =>
    row(
      `Gap of ${duration(Date.parse(end) - Date.parse(start))}`,
      `From ${zone.dateTime(start)} · ${count(missed, "reading")} missed`,
    );

  const connected = [
    ...stopped.map((one) => holdingRow(patient, one, reopen)),
    ...links.map((link) => vendorLinkRow(patient, link, holdingOf(link), reopen)),
    ...uploaders.map(uploaderRow),
  ];

  return [
    heading("Connect an app"),
    stopped.length > 0 &&
      notice(
        "danger",
        "An app has stopped because whoever set it up no longer has access. Take it over, or remove it and connect it anew.",
      ),
    h(
      "div.columns",
      h(
        "div.stack",
        connected.length > 0 && card("Connected", h("ul.rows", connected)),
        card(
          "With only the sensor's own app",
          h("p", "Glycast fetches the readings that the Dexcom or Libre app shares online."),
          h("div.tools", vendorButtons(patient, links, reopen)),
        ),
        card(
          "With an app that uploads",
          h(
            "p",
            "Any app that uploads to Nightscout can upload here. Each gets a secret of its own.",
          ),
          h(
            "div.tools",
            Object.keys(APPS).map((app) => dialogButton(app, () => connect(app))),
          ),
          movingHint(),
        ),
      ),
      h(
        "div.stack",
        coverage?.received > 0 &&
          card(
            `Since ${zone.dateTime(coverage.from)}`,
            stats(
              stat("Time covered", percent(coverage.percent)),
              stat(
                "Readings",
                number(coverage.received),
                `of ${number(coverage.expected)} expected`,
              ),
            ),
            list(coverage.gaps.reverse(), gapRow, null, 4),
          ),
        refused.length > 0 &&
          card(
            "Uploads that did not count",
            list(
              refused.reverse(),
              (one) => row(one.reason, zone.dateTime(one.received_at)),
              null,
              4,
            ),
          ),
      ),
    ),
  ];
}

/** Of the last week at most. Before the first reading and the first app, nothing was missed. */
async function coverageSinceConnecting({ path }, holdings) {
  const [first] = (await api.get(`${path}/readings`, { limit: 1 })).readings;
  if (!first) return null;
  const connected = holdings.filter((one) => one.uploads).map((one) => Date.parse(one.created_at));
  const since = [now() - 7 * DAY, Date.parse(first.time)];
  if (connected.length) since.push(Math.min(...connected));
  const from = Math.min(Math.max(...since), now() - SECOND);
  return api.get(`${path}/coverage`, { from: iso(from) });
}

const settingsOf = (uploader) => [
  field("Name", input("name", { value: uploader.name, required: true, maxlength: 200 })),
  h(
    "details",
    { open: uploader.share_treatments },
    h("summary", "Meals and doses"),
    notice(
      "warning",
      "An app that drives a pump may give insulin for the meals that it is sent. Leave this off unless you are sure.",
    ),
    checkbox("Give it the meals and doses that are logged or imported here", "share_treatments", {
      checked: uploader.share_treatments,
    }),
  ),
];

function showSecret(app, issued) {
  const { protocol, hostname } = new URL(issued.url);
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(hostname);
  openDialog(
    `Set up ${issued.name}`,
    isLocal &&
      notice(
        "warning",
        "This address works only on the server itself. For a phone, Glycast needs an HTTPS address that the phone can reach.",
      ),
    !isLocal &&
      protocol === "http:" &&
      notice(
        "warning",
        "This address is not HTTPS: the secret travels in the clear, and some apps refuse it.",
      ),
    APPS[app].steps(issued),
    h("p.fine", "This is shown only once. Keep it as private as a password."),
  );
}
