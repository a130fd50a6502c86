// Connecting the apps that upload to, or follow, a Nightscout site.

import { api } from "../api.js";
import { DAY, iso, now } from "../clock.js";
import { ago, duration } from "../format/time.js";
import { count, joined, number, percent } from "../format/words.js";
import { movingHint } from "../sections/first-steps.js";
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

export default async function connectPage({ patient, refresh }) {
  const { zone } = patient;
  const path = `${patient.path}/uploaders`;
  const [{ uploaders }, coverage, { refused }] = await Promise.all([
    api.get(path),
    api.get(`${patient.path}/coverage`, { days: 7 }),
    api.get(`${path}/refused`, { from: iso(now() - 7 * DAY), limit: 1000 }),
  ]);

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
      formDialog(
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

  return [
    heading("Connect an app"),
    h(
      "div.columns",
      h(
        "div.stack",
        card(
          "Which app?",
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
        card("Connected", list(uploaders, uploaderRow, h("p.fine", "No app is connected yet."))),
      ),
      h(
        "div.stack",
        coverage.received > 0 &&
          card(
            "Last 7 days",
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
              (one) => row(one.reason, joined(zone.dateTime(one.received_at), one.collection)),
              null,
              4,
            ),
          ),
      ),
    ),
  ];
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
