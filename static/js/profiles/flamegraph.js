// The flamegraph card, of one profile or of a difference: its controls, and their place in the URL.
import { api } from "../ui/api.js";
import { button, card, searchBox, segmented } from "../ui/controls.js";
import { reportFailure } from "../ui/dialog.js";
import { debounce, fill, h } from "../ui/dom.js";
import { number, percent, plural } from "../ui/format.js";
import { emptyState, load } from "../ui/states.js";
import { onThemeChange } from "../ui/theme.js";
import { FlameCanvas, WHOLE } from "./flame-canvas.js";
import {
  announceFrame,
  CAPTIONS,
  changeLegend,
  describeFrame,
  keyHelp,
  packageLegend,
  widthCaption,
} from "./flame-notes.js";
import { fetchFrames } from "./frames.js";
import { changeFill, relativeChange } from "./palette.js";
import { needsFunction, VIEWS } from "./state.js";

const VIEW_NAMES = ["Top-down", "Bottom-up", "Callers", "Callees"];

/**
 * `subject` has the profile's `id`, `params` for every request, the `unit`, the `total` cost, and the
 * key of the `hottest` function. One profile has a `palette`; a difference has none.
 */
export function flamegraph(subject, state, options) {
  return new Flamegraph(subject, state, options).element;
}

class Flamegraph {
  constructor(subject, state, { title = "Flamegraph", actions } = {}) {
    Object.assign(this, { subject, state });
    this.flame = new FlameCanvas({
      describe: (frame) => describeFrame(frame, subject),
      announce: (frame) => announceFrame(frame, subject),
      onMove: (how) => this.moved(how),
      onPick: (frame) =>
        state.set({ fn: frame && (frame.row || needsFunction(state.view)) ? frame.fn.key : null }),
      onKey: (key) => this.pressKey(key),
      signal: state.signal,
    });
    this.caption = h("span");
    this.body = h("div");
    this.legend = h(".flame-legend.small");
    this.rowsShown = h("span.small.muted.num");
    const foot = h(".flame-foot", this.legend, this.rowsShown, keyHelp());
    this.element = card(
      { title, note: this.caption, actions },
      this.buildToolbar(),
      this.body,
      foot,
    );
    this.sharpenSoon = debounce(() => this.sharpen(), 90);

    state.watch(["view", "of"], () => this.loadFrames());
    state.watch(["zoom", "row"], () => this.restorePlace({ jump: true }));
    state.watch(["q"], () => this.search());
    state.watch(["fn"], () => this.showSelection());
    onThemeChange(() => this.showLegend(), state.signal);
    this.loadFrames();
    this.search();
  }

  buildToolbar() {
    const views = VIEWS.map((value, index) => ({ value, label: VIEW_NAMES[index] }));
    this.views = segmented(views, this.state.view, (view) => this.showView(view), "View");
    const oninput = (q) => this.state.set({ q }, { replace: Boolean(q && this.state.get("q")) });
    this.searchBox = searchBox({ label: "Search frames", oninput });
    this.searchBox.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      oninput(this.searchBox.value);
      this.nextMatch();
    });
    this.next = Object.assign(
      button("Next match", () => this.nextMatch(), "small"),
      { hidden: true },
    );
    this.matches = h("span.flame-matches.small.muted", { role: "status" });
    this.magnification = h("span.small.muted.num");
    const zoom = (text, factor, label) => {
      const action = () => this.flame.zoomBy(factor, 0.5, { jump: true });
      return Object.assign(button(text, action, "small"), { ariaLabel: label });
    };
    this.reset = button("Reset zoom", () => this.flame.moveTo(WHOLE, { jump: true }), "small");
    this.reset.disabled = true;
    const zooming = h(
      ".actions.push",
      this.magnification,
      zoom("−", 0.5, "Zoom out"),
      zoom("+", 2, "Zoom in"),
      this.reset,
    );
    return h(".toolbar", this.views, this.searchBox, this.matches, this.next, zooming);
  }

  showView(view) {
    this.state.showView(view, this.state.get("fn") ?? this.subject.hottest);
  }

  async loadFrames() {
    const { state, subject, flame } = this;
    const { view } = state;
    this.views.value = view;
    this.caption.textContent = `${CAPTIONS[view]} ${widthCaption(subject)}`;
    this.sharpening?.abort();
    this.loading = true;
    const params = { ...subject.params, view, function: state.get("of") };
    const produce = async (signal) => {
      const frames = await fetchFrames(`profiles/${subject.id}/flame/`, params, signal);
      if (!frames.overview[0]?.width)
        return emptyState(
          "No samples here",
          "That function was never on the stack when a sample was taken.",
        );
      if (!flame.element.parentNode) fill(this.body, flame.element);
      this.frames = frames;
      this.showLegend();
      flame.look.rootSearched = needsFunction(view);
      Object.assign(flame.element.dataset, { view, root: frames.overview[0].fn.short });
      flame.show(frames, (frame) => this.fillOf(frame));
      this.loading = false;
      this.restorePlace({ jump: false });
      this.showSelection();
      return undefined;
    };
    await load(this.body, produce, {
      label: "Drawing the flamegraph",
      signal: state.signal,
      keep: true,
    });
  }

  fillOf(frame) {
    const { palette } = this.subject;
    return palette ? palette.fill(frame.fn) : changeFill(relativeChange(frame.totals));
  }

  showLegend() {
    const { palette } = this.subject;
    if (this.frames)
      fill(this.legend, palette ? packageLegend(this.frames, palette) : changeLegend());
  }

  /** To more digits the further in the zoom is. */
  get zoomText() {
    const { left, right } = this.flame.viewport;
    const digits = Math.min(15, 4 - Math.floor(Math.log10(right - left)));
    return right - left === 1 ? null : [left, right].map((edge) => edge.toFixed(digits)).join("-");
  }

  moved({ jump }) {
    if (this.loading) return;
    this.state.set({ zoom: this.zoomText, row: this.flame.topRow || null }, { replace: !jump });
    this.showZoom();
  }

  restorePlace({ jump }) {
    if (this.loading) return;
    const text = this.state.get("zoom");
    const [left, right] = (text ?? "").split("-").map(Number);
    if (text !== this.zoomText)
      this.flame.moveTo(right > left ? { left, right } : WHOLE, { jump, quiet: true });
    this.flame.topRow = Number.parseInt(this.state.get("row")) || 0;
    this.showZoom();
  }

  showZoom() {
    const width = this.flame.viewport.right - this.flame.viewport.left;
    const { topRow, rowsInView } = this.flame;
    const { rowCount } = this.frames;
    const rows = `Rows ${number(topRow + 1)}–${number(Math.min(rowCount, topRow + rowsInView))} of ${number(rowCount)}`;
    this.rowsShown.textContent = rows;
    this.rowsShown.hidden = rowCount <= rowsInView;
    this.magnification.textContent = width < 1 ? `${number(1 / width)}×` : "";
    this.reset.disabled = width === 1;
    this.sharpenSoon();
  }

  async sharpen() {
    if (this.loading) return;
    this.sharpening?.abort();
    this.sharpening = new AbortController();
    const signal = AbortSignal.any([this.sharpening.signal, this.state.signal]);
    try {
      if (await this.frames.sharpen(this.flame.viewport, this.flame.topRow, signal))
        this.flame.repaint();
    } catch (error) {
      reportFailure(error);
    }
  }

  showSelection() {
    const key = this.state.get("fn");
    const { flame, frames } = this;
    flame.draw({ selected: key });
    const picked = frames?.functions.get(key);
    flame.element.dataset.selected = picked?.name ?? "";
    // Picked elsewhere, it may be below the rows in view.
    const wasShown = this.shownSelection;
    this.shownSelection = true;
    if (!wasShown || !picked || flame.look.pointed?.fn === picked) return;
    const { left, right } = flame.viewport;
    const inView = frames
      .matching((fn) => fn === picked)
      .find((f) => f.start < right && f.start + f.width > left);
    if (inView) flame.reveal(inView);
  }

  search() {
    const { state, subject } = this;
    const text = state.get("q") ?? "";
    if (document.activeElement !== this.searchBox) this.searchBox.value = text;
    this.flame.draw({ search: text.toLowerCase() });
    const produce = async (signal) => {
      this.next.hidden ||= !text;
      if (!text) return "";
      const found = await api.get(
        `profiles/${subject.id}/matches/`,
        { ...subject.params, search: text },
        { signal },
      );
      this.next.hidden = !found.functions;
      const shares = found.shares.map((share) => percent(share)).join(" → ");
      return found.functions
        ? [h("strong", shares), ` matched, in ${plural(found.functions, "function")}`]
        : "Nothing matches";
    };
    if (!this.matches.firstChild) this.matches.append(" ");
    load(this.matches, produce, { signal: state.signal, keep: true });
  }

  /** Steps through the matches, widest first, zooming in as far as each one needs. */
  async nextMatch() {
    const { flame, frames, state } = this;
    const text = state.get("q");
    if (!text || !frames) return;
    try {
      if (this.found?.frames !== frames || this.found.text !== text)
        this.found = { frames, text, next: 0, places: frames.places(text, state.signal) };
      const { found } = this;
      const places = await found.places;
      const place = places[found.next++ % places.length];
      if (!place || found !== this.found) return;
      const middle = place.start + place.width / 2;
      const half = Math.min(0.5, place.width * 2);
      flame.moveTo({ left: middle - half, right: middle + half }, { jump: true });
      await frames.sharpen(flame.viewport, place.row, state.signal);
      flame.repaint();
      flame.reveal(place);
      flame.point(frames.at(place.row, middle));
    } catch (error) {
      this.found = null;
      reportFailure(error);
    }
  }

  pressKey(key) {
    if (key === "0" || key === "Escape") return this.flame.moveTo(WHOLE, { jump: true });
    if (key === "/") return this.searchBox.focus();
    if (key === "n") return this.nextMatch();
    return VIEWS[key - 1] ? this.showView(VIEWS[key - 1]) : false;
  }
}
