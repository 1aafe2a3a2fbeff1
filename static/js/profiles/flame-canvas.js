// The flamegraph's surface: a viewport over the frames, with an overview strip and a tooltip.
import { fill, h } from "../ui/dom.js";
import { onThemeChange } from "../ui/theme.js";
import { bindInput } from "./flame-input.js";
import { paintFrames, paintOverview, ROW_HEIGHT } from "./flame-paint.js";

export const WHOLE = { left: 0, right: 1 };
const NARROWEST_VIEWPORT = 1e-10;
const GLIDE_MS = 160;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export class FlameCanvas {
  /** `onMove({jump})` follows every change of the viewport, and `onPick` a click on a frame. */
  constructor({ describe, announce, onMove, onPick, onKey, signal }) {
    Object.assign(this, { describe, announce, onMove, onPick, onKey });
    this.viewport = this.shown = WHOLE;
    this.look = { search: "", selected: null, pointed: null };
    this.canvas = h("canvas", { "aria-hidden": true });
    this.sheet = h("div", this.canvas);
    const role = {
      role: "application",
      "aria-label": "Flamegraph. Arrow keys move, Enter zooms, Space selects.",
    };
    this.scroller = h(".flame-scroller", { tabindex: 0, ...role }, this.sheet);
    this.overview = h("canvas");
    this.lens = h(".flame-lens");
    this.strip = h(".flame-strip", { "aria-hidden": true }, this.overview, this.lens);
    this.tooltip = h(".flame-tooltip", { hidden: true });
    this.voice = h(".visually-hidden", { "aria-live": "polite" });
    this.element = h(".flame", this.strip, this.scroller, this.tooltip, this.voice);
    bindInput(this);
    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.repaint()));
    observer.observe(this.scroller);
    signal.addEventListener("abort", () => observer.disconnect());
    onThemeChange(() => this.repaint(), signal);
  }

  show(frames, fillOf) {
    Object.assign(this, { frames, fillOf });
    this.point(null);
    this.repaint();
  }

  get topRow() {
    return Math.floor(this.scroller.scrollTop / ROW_HEIGHT);
  }

  set topRow(row) {
    if (row !== this.topRow) this.scroller.scrollTop = row * ROW_HEIGHT;
  }

  get rowsInView() {
    return Math.round(this.scroller.clientHeight / ROW_HEIGHT);
  }

  /** After a change of frames, size or theme. */
  repaint() {
    if (!this.frames) return;
    const fills = new WeakMap();
    this.look.fill = (frame) => fills.get(frame) ?? fills.set(frame, this.fillOf(frame)).get(frame);
    this.sheet.style.height = `${Math.max(6, this.frames.rowCount) * ROW_HEIGHT + 4}px`;
    this.canvas.style.height = `${this.scroller.clientHeight}px`;
    this.strip.style.width = `${this.scroller.clientWidth}px`;
    this.element.dataset.rows = this.frames.rows.length;
    paintOverview(this.overview, this.frames, this.look.fill);
    this.draw();
  }

  draw(changes = {}) {
    Object.assign(this.look, changes);
    this.drawing ??= requestAnimationFrame(() => {
      this.drawing = null;
      if (!this.frames) return;
      const { left, right } = (this.shown = this.glided());
      paintFrames(this.canvas, this.frames, {
        ...this.look,
        viewport: this.shown,
        scroll: this.scroller.scrollTop,
      });
      Object.assign(this.lens.style, { left: `${left * 100}%`, width: `${(right - left) * 100}%` });
      this.lens.hidden = right - left === 1;
      if (this.shown !== this.viewport) this.draw();
    });
  }

  glided() {
    const part = this.glide ? (performance.now() - this.glide.since) / GLIDE_MS : 1;
    if (part >= 1) return this.viewport;
    const between = (edge) =>
      this.glide.from[edge] + (this.viewport[edge] - this.glide.from[edge]) * (1 - (1 - part) ** 3);
    return { left: between("left"), right: between("right") };
  }

  /** A jump glides there and is a step for Back; a drag or a turn of the wheel is neither. */
  moveTo({ left, right }, { jump = false, quiet = false } = {}) {
    const width = Math.min(1, Math.max(NARROWEST_VIEWPORT, right - left));
    const start = Math.min(1 - width, Math.max(0, left));
    this.viewport = { left: start, right: start + width };
    this.glide = jump && !calm.matches ? { from: this.shown, since: performance.now() } : null;
    this.tooltip.hidden = true;
    this.draw();
    if (!quiet) this.onMove({ jump });
  }

  /** Keeps the point at `anchor`, a fraction of the viewport, where it is. */
  zoomBy(factor, anchor = 0.5, options = {}) {
    const { left, right } = this.viewport;
    const width = Math.max(NARROWEST_VIEWPORT, (right - left) / factor);
    const start = left + (right - left - width) * anchor;
    this.moveTo({ left: start, right: start + width }, options);
  }

  panBy(fraction) {
    const { left, right } = this.viewport;
    const shift = (right - left) * fraction;
    this.moveTo({ left: left + shift, right: right + shift });
  }

  zoomTo(frame) {
    this.moveTo({ left: frame.start, right: frame.start + frame.width }, { jump: true });
  }

  /** How far across the canvas a pointer is, from 0 to 1. */
  across(event) {
    const box = this.canvas.getBoundingClientRect();
    return (event.clientX - box.left) / box.width;
  }

  frameUnder(event) {
    const { left, right } = this.viewport;
    const y = event.clientY - this.canvas.getBoundingClientRect().top + this.scroller.scrollTop;
    return (
      this.frames?.at(Math.floor(y / ROW_HEIGHT), left + this.across(event) * (right - left)) ??
      null
    );
  }

  /** Marks a frame and shows its figures, beside the pointer or, with none, beside the frame. */
  point(frame, pointer) {
    this.draw({ pointed: frame, byKeyboard: !pointer });
    this.tooltip.hidden = !frame;
    if (!frame) return;
    fill(this.tooltip, this.describe(frame));
    const box = this.canvas.getBoundingClientRect();
    const { left, right } = this.viewport;
    const x =
      pointer?.clientX ?? box.left + Math.max(0, (frame.start - left) / (right - left)) * box.width;
    const y =
      pointer?.clientY ?? box.top + (frame.row + 0.5) * ROW_HEIGHT - this.scroller.scrollTop;
    const { offsetWidth, offsetHeight } = this.tooltip;
    this.tooltip.style.left = `${Math.max(4, Math.min(x + 12, box.right - offsetWidth))}px`;
    this.tooltip.style.top = `${y + offsetHeight + 24 > innerHeight ? y - offsetHeight - 14 : y + 18}px`;
    if (!pointer) this.voice.textContent = this.announce(frame);
  }

  /** Scrolls and pans no further than it must to bring a frame into view. */
  reveal(frame) {
    const { scrollTop, clientHeight } = this.scroller;
    const y = frame.row * ROW_HEIGHT;
    this.scroller.scrollTop = Math.min(
      Math.max(0, y - ROW_HEIGHT),
      Math.max(scrollTop, y + 2 * ROW_HEIGHT - clientHeight),
    );
    const { left, right } = this.viewport;
    if (frame.start >= right || frame.start + frame.width <= left) {
      this.moveTo({ left: frame.start, right: frame.start + right - left });
    }
  }
}
