// Recording a spoken log.

import { newKey } from "../api.js";
import { every, iso, now, SECOND, stopwatch } from "../clock.js";
import { fill, h } from "../ui/dom.js";
import { field, input } from "../ui/fields.js";
import { actionButton, form } from "../ui/form.js";
import { icon } from "../ui/icons.js";
import { notice } from "../ui/parts.js";

// The server takes two minutes.
const LONGEST = 115 * SECOND;
const REFUSALS = {
  NotAllowedError: "The microphone is blocked. Allow it in the browser's settings for this site.",
  NotFoundError: "This device has no microphone.",
};
const ONLY_OVER_HTTPS = "Browsers give the microphone only to pages served over HTTPS.";

/** `send(audio, time, key)` uploads a clip. */
export function recorder(send, signal) {
  if (!navigator.mediaDevices) return uploadInstead(send, "info", ONLY_OVER_HTTPS);
  const status = h("div.stack", { role: "status" });
  const timer = h("div.timer", { "aria-hidden": "true" });
  const button = actionButton("", () => (recording ? finish() : start()), { tone: "record" });
  const cancel = h("button.quiet", { onclick: stop }, "Cancel");
  let recording = null;

  function show() {
    fill(
      button,
      icon(recording ? "stop" : "log"),
      h("span", recording ? "Stop and send" : "Speak"),
    );
    button.classList.toggle("on", Boolean(recording));
    cancel.hidden = !recording;
    fill(timer, recording && "0:00");
  }

  async function start() {
    fill(status);
    try {
      recording = await record();
    } catch ({ name }) {
      return fill(
        status,
        uploadInstead(send, "warning", REFUSALS[name] ?? "The microphone could not be started."),
      );
    }
    // The page may have been left while the browser was asking.
    if (signal.aborted) return stop();
    show();
  }

  function stop() {
    const stopped = recording;
    recording = null;
    show();
    return stopped?.stop();
  }

  async function finish() {
    const [time, key] = [iso(now()), newKey()];
    const audio = await stop();
    async function upload() {
      fill(status, h("p.fine", "Sending…"));
      try {
        await send(audio, time, key);
      } catch (problem) {
        const mayPass = !problem.status || problem.status === 429 || problem.status >= 500;
        fill(
          status,
          notice("danger", problem.message),
          mayPass && actionButton("Send the recording again", upload),
        );
      }
    }
    await upload();
  }

  every(SECOND / 4, signal, () => {
    if (!recording) return;
    fill(timer, iso(recording.elapsed()).slice(15, 19));
    if (recording.elapsed() > LONGEST) finish();
  });
  signal.addEventListener("abort", stop);
  show();
  return h("div.recorder", button, h("div.tools", timer, cancel), status);
}

async function record() {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
  const media = new MediaRecorder(stream);
  const clip = new Promise((resolve) =>
    media.addEventListener("dataavailable", ({ data }) => resolve(data)),
  );
  media.start();
  function stop() {
    media.stop();
    for (const track of stream.getTracks()) track.stop();
    return clip;
  }
  return { stop, elapsed: stopwatch() };
}

const uploadInstead = (send, tone, why) => [
  notice(tone, `${why} You can type instead, or send a voice memo.`),
  form(
    {
      submit: "Send the memo",
      tone: "plain",
      action: ({ audio }, key) => send(audio, iso(now()), key),
    },
    field("Voice memo", input("audio", { type: "file", accept: "audio/*", required: true })),
  ),
];
