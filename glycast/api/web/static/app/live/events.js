// Server-sent events. EventSource would hide the status, the server's time and its pings.

import { send } from "../api.js";

/** Yields {name, data} for each event, and {} for each ping. */
export async function* serverEvents(path, signal) {
  const response = await send("GET", path, { signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (unread + chunk.value).replaceAll("\r", "").split("\n\n");
    unread = blocks.pop();
    for (const lines of blocks.map((block) => block.split("\n"))) {
      const part = (name) =>
        lines.find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
      yield part("data") ? { name: part("event"), data: JSON.parse(part("data")) } : {};
    }
  }
}
