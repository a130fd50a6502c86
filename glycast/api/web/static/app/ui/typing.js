// What is being written in a text box outlives its page: a redraw, or going away and coming back.
// It is held only in memory, so that nothing of it stays on a shared computer.

const unsent = new Map();
const keys = new WeakMap();

function remember(box) {
  if (box.value.trim()) unsent.set(keys.get(box), box.value);
  else unsent.delete(keys.get(box));
}

/** For the boxes that start empty. `place` names the user and the page. */
export function keepTyping(element, place) {
  for (const box of element.querySelectorAll("textarea")) {
    if (box.value) continue;
    keys.set(box, `${place} ${box.name}`);
    box.value = unsent.get(keys.get(box)) ?? "";
    box.addEventListener("input", () => remember(box));
  }
}

/** The text is let go before `send` redraws the page, and taken back if it fails. */
export async function sendTyping(form, send) {
  const boxes = [...form.querySelectorAll("textarea")].filter((box) => keys.has(box));
  for (const box of boxes) unsent.delete(keys.get(box));
  try {
    await send();
  } catch (problem) {
    for (const box of boxes) remember(box);
    throw problem;
  }
}

addEventListener("beforeunload", (event) => unsent.size && event.preventDefault());
