// An alert's sound. Browsers allow none until the page has been touched.

let audio = null;

function allow() {
  audio ??= new AudioContext();
  audio.resume();
}
addEventListener("click", allow);
addEventListener("keydown", allow);

export const canSound = () => audio?.state === "running";

export function sound(isUrgent) {
  if (!canSound()) return;
  const beeps = isUrgent ? 8 : 3;
  for (let beep = 0; beep < beeps; beep++) {
    const tone = new OscillatorNode(audio, { type: "triangle", frequency: isUrgent ? 1040 : 780 });
    tone.connect(audio.destination);
    tone.start(audio.currentTime + beep * 0.35);
    tone.stop(audio.currentTime + beep * 0.35 + 0.2);
  }
  navigator.vibrate?.(Array(2 * beeps).fill(175));
}
