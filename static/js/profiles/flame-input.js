// The flamegraph's mouse, touch and keyboard.
import { onDrag } from "./dragging.js";

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export function bindInput(flame) {
  const { canvas, scroller, strip } = flame;
  const dragged = onDrag(canvas, (dx, dy) => {
    scroller.scrollTop -= dy;
    flame.panBy(-dx / canvas.clientWidth);
  });
  canvas.addEventListener(
    "pointermove",
    (event) => event.buttons || flame.point(flame.frameUnder(event), event),
  );
  canvas.addEventListener("pointerleave", () => flame.point(null));
  canvas.addEventListener(
    "click",
    (event) => dragged() || event.detail > 1 || flame.onPick(flame.frameUnder(event)),
  );
  canvas.addEventListener("dblclick", (event) => {
    const frame = flame.frameUnder(event);
    if (frame) flame.zoomTo(frame);
  });
  canvas.addEventListener("wheel", (event) => turnWheel(flame, event), { passive: false });
  scroller.addEventListener("scroll", () => {
    if (!flame.look.byKeyboard) flame.point(null);
    flame.draw();
    flame.onMove({ jump: false });
  });
  scroller.addEventListener("keydown", (event) => {
    const plain = !event.ctrlKey && !event.metaKey && !event.altKey;
    if (plain && flame.frames && pressKey(flame, event) !== false) event.preventDefault();
  });
  scroller.addEventListener("blur", () => flame.point(null));

  const centre = (event) => {
    const half = (flame.viewport.right - flame.viewport.left) / 2;
    flame.moveTo({ left: flame.across(event) - half, right: flame.across(event) + half });
  };
  strip.addEventListener("pointerdown", centre);
  onDrag(strip, (dx, dy, event) => centre(event));
}

// A pinch on a trackpad arrives as a wheel with Ctrl. A plain wheel is left to scroll.
function turnWheel(flame, event) {
  const pixels = event.deltaMode ? 20 : 1;
  const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
  if (event.ctrlKey || event.metaKey) {
    const turn = Math.max(-50, Math.min(50, event.deltaY * pixels));
    flame.zoomBy(Math.exp(-turn / 100), flame.across(event));
  } else if (sideways)
    flame.panBy(((event.deltaX || event.deltaY) * pixels) / flame.canvas.clientWidth);
  else return;
  event.preventDefault();
}

/** Gives false for a key that is not ours. */
function pressKey(flame, { key, shiftKey }) {
  const { pointed } = flame.look;
  const step = STEPS[key];
  if (step && shiftKey) return flame.panBy(step[1] / 5);
  if (step) return moveCursor(flame, step);
  if (key === "Enter") return pointed ? flame.zoomTo(pointed) : false;
  if (key === " ") return pointed ? flame.onPick(pointed) : false;
  if (key === "+" || key === "=") return flame.zoomBy(2, 0.5, { jump: true });
  if (key === "-") return flame.zoomBy(0.5, 0.5, { jump: true });
  return flame.onKey(key);
}

function moveCursor(flame, [rows, columns]) {
  const { frames, viewport, look } = flame;
  const first = () => frames.at(flame.topRow, viewport.left) ?? frames.row(0)[0];
  const frame = look.pointed
    ? (frames.neighbour(look.pointed, rows, columns) ?? look.pointed)
    : first();
  flame.reveal(frame);
  flame.point(frame);
}
