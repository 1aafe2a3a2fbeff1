// The call graph card: pruning, focus, zoom, and the selection that it shares.
import { api } from "../ui/api.js";
import { button, card, notice, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { downloadButton, downloadJson } from "../ui/download.js";
import { keepingFocus } from "../ui/focus.js";
import { number, percent, plural } from "../ui/format.js";
import { emptyState, load } from "../ui/states.js";
import { onDrag } from "./dragging.js";
import { drawGraph } from "./graph-drawing.js";

const THRESHOLDS = ["0.02", "0.2", "0.1", "0.05", "0.01", "0.005", "0.001"];
const SMALLEST_READABLE = 0.8;
const NOTES = {
  counted: "Times are the flamegraph's. Calls are counted exactly, in a separate cProfile pass.",
  summed: "Summed from the stacks, so it has costs but no call counts.",
};

const TIMES = [
  { value: "sampled", label: "Sampled" },
  { value: "cprofile", label: "cProfile's own" },
];
const OWN_TIMES =
  "These are cProfile's own times, which differ from the flamegraph's and the table's. Counting slows every call, so they are inflated, most where calls are many and short.";

export function callGraph(profile, state, palette) {
  return new CallGraph(profile, state, palette).element;
}

class CallGraph {
  constructor(profile, state, palette) {
    Object.assign(this, { profile, state, palette });
    this.pane = h(".call-pane");
    this.dragged = onDrag(this.pane, (dx, dy) => this.pane.scrollBy(-dx, -dy));
    this.pane.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    this.save = downloadButton("Call graph", () => downloadJson("call graph", this.graph), "JSON");
    this.save.hidden = true;
    this.caution = notice("warn", OWN_TIMES);
    this.note = h("span");
    this.element = card(
      { title: "Call graph", note: this.note, actions: this.save },
      this.buildToolbar(),
      this.caution,
      this.pane,
    );
    state.watch(["prune", "focus", "times"], () => this.loadGraph());
    state.watch(["fn"], () =>
      this.nodeOf(state.get("fn")) || !state.get("fn") ? this.showSelection() : this.loadGraph(),
    );
    this.loadGraph();
  }

  buildToolbar() {
    const { state } = this;
    const options = THRESHOLDS.toSorted((a, b) => b - a).map((value) => ({
      value,
      label: percent(Number(value)),
    }));
    this.threshold = select(options, null, (prune) => state.set({ prune }));
    this.times = select(TIMES, null, (times) => state.set({ times }));
    this.focusing = h("span.actions");
    this.count = h("span.small.muted");
    const zoom = (text, factor, ariaLabel) =>
      Object.assign(
        button(text, () => this.zoomBy(factor), "small"),
        { ariaLabel },
      );
    const fit = button("Fit", () => this.zoomBy(this.fitting() / this.scale), "small");
    const zooming = h(
      ".actions.push",
      zoom("−", 0.8, "Shrink the call graph"),
      zoom("+", 1.25, "Enlarge the call graph"),
      fit,
    );
    return h(
      ".toolbar",
      h("label.check.small", "Hide functions under", this.threshold),
      this.profile.counted && h("label.check.small", "Times", this.times),
      this.focusing,
      this.count,
      zooming,
    );
  }

  nodeOf(key) {
    return this.graph?.nodes.find((node) => node.key === key);
  }

  loadGraph() {
    const { state, profile, palette } = this;
    const params = {
      threshold: state.choice("prune", THRESHOLDS),
      focus: state.get("focus"),
      keep: state.get("fn"),
      times: profile.counted && state.get("times") === "cprofile" ? "cprofile" : "sampled",
    };
    this.times.value = params.times;
    this.caution.hidden = params.times === "sampled";
    const source = this.caution.hidden ? NOTES[profile.counted ? "counted" : "summed"] : "";
    this.note.textContent = `${source} Deeper colour is more self cost; dashed arrows are recursion.`;
    this.threshold.value = params.threshold;
    const produce = async (signal) => {
      const graph = (this.graph = await api.get(`profiles/${profile.id}/graph/`, params, {
        signal,
      }));
      this.count.textContent = `${number(graph.nodes.length)} of ${plural(graph.functions, "function")}`;
      this.save.hidden = false;
      this.drawn = null;
      if (!graph.nodes.length)
        return emptyState("No function costs that much", "Lower the threshold to see some.");
      const onPick = (key) => this.dragged() || state.select(key);
      this.drawn = drawGraph(graph, { unit: profile.unit, format: profile.format, palette, onPick });
      fill(this.pane, this.drawn.picture);
      this.setScale(Math.min(1, Math.max(SMALLEST_READABLE, this.fitting())));
      this.pane.scrollTo((this.pane.scrollWidth - this.pane.clientWidth) / 2, 0);
      this.centre(this.nodeOf(params.focus) ?? graph.nodes[0]);
      this.showSelection();
      return undefined;
    };
    return load(this.pane, produce, {
      label: "Laying out the call graph",
      signal: state.signal,
      keep: true,
    });
  }

  showSelection() {
    const { state, pane } = this;
    const key = state.get("fn");
    for (const box of pane.querySelectorAll(".call-node"))
      box.ariaPressed = String(box.dataset.key === key);
    for (const part of pane.querySelectorAll("[data-caller]")) {
      part.classList.toggle("chosen", [part.dataset.caller, part.dataset.callee].includes(key));
    }
    const [picked, focused] = [this.nodeOf(key), this.nodeOf(state.get("focus"))];
    const label = (words, node) => h("span.clip.call-focus", `${words} ${node.short}`);
    const buttons = [
      picked &&
        picked !== focused &&
        button(label("Focus on", picked), () => state.set({ focus: key }), "small"),
      focused && button(label("✕ Focused on", focused), () => state.set({ focus: null }), "small"),
    ];
    keepingFocus(this.focusing, () => fill(this.focusing, buttons));
    if (picked) this.centre(picked);
  }

  /** Scrolls the pane, and never the page, if the box is out of view. */
  centre({ key }) {
    const box = this.pane.querySelector(`[data-key="${key}"]`).getBoundingClientRect();
    const pane = this.pane.getBoundingClientRect();
    const gap = (low, high) =>
      box[low] < pane[low] || box[high] > pane[high]
        ? (box[low] + box[high] - pane[low] - pane[high]) / 2
        : 0;
    this.pane.scrollBy(gap("left", "right"), gap("top", "bottom"));
  }

  fitting() {
    const tallest = Number.parseFloat(getComputedStyle(this.pane).maxHeight) - 20;
    return this.drawn
      ? Math.min(1, this.pane.clientWidth / this.drawn.width, tallest / this.drawn.height)
      : 1;
  }

  setScale(scale) {
    this.scale = Math.min(2, Math.max(0.02, scale));
    this.drawn.picture.style.width = `${Math.floor(this.drawn.width * this.scale)}px`;
  }

  /** Keeps the point at (x, y) in the pane where it is. */
  zoomBy(factor, x = this.pane.clientWidth / 2, y = this.pane.clientHeight / 2) {
    if (!this.drawn) return;
    const { scale, pane } = this;
    const [left, top] = [pane.scrollLeft + x, pane.scrollTop + y];
    this.setScale(scale * factor);
    pane.scrollTo((left * this.scale) / scale - x, (top * this.scale) / scale - y);
  }

  turnWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { left, top } = this.pane.getBoundingClientRect();
    this.zoomBy(
      Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 100),
      event.clientX - left,
      event.clientY - top,
    );
  }
}
