// What is said about a flamegraph: its tooltips, its legend and its keys.
import { h } from "../ui/dom.js";
import { signed } from "../ui/format.js";
import { cost, share } from "./figures.js";
import { splitName } from "./names.js";
import { changeFill } from "./palette.js";

const LEGEND_PACKAGES = 8;

export const CAPTIONS = {
  "top-down": "Each function sits above those that it calls.",
  "bottom-up": "The second row is where the cost is spent. Below each function are its callers.",
  callers: "The chosen function is on top. Below it is who calls it, and who calls them.",
  callees: "The chosen function is on top, with all its calls merged. Below it is what it calls.",
};

export function widthCaption({ params }) {
  if (!params?.width) return "Width is cost.";
  return params.width === "both"
    ? "Width is the cost on both sides together."
    : "Width is the cost on one side.";
}

export function describeFrame(frame, profile) {
  const [symbol, file] = splitName(frame.fn.name);
  const line = (title, values) =>
    h(
      "tr",
      h("th", title),
      figures(values, profile).map((text) => h("td.num", text)),
    );
  const [before, after] = frame.totals;
  const heading =
    after !== undefined &&
    h(
      "tr",
      ["", "Before", "After", "Change"].map((text) => h("th.num", text)),
    );
  return [
    h("strong.mono", symbol),
    h(
      "p",
      [file || frame.fn.package, after === 0 && "Vanished", before === 0 && "New"]
        .filter(Boolean)
        .join(" · "),
    ),
    h("table", heading, line("Total", frame.totals), line("Self", frame.selves)),
  ];
}

export function announceFrame(frame, profile) {
  const say = (values) => figures(values, profile).join(", ");
  return `${frame.fn.short}. Total ${say(frame.totals)}. Self ${say(frame.selves)}.`;
}

function figures([first, second], profile) {
  const amount = (value) => cost(value, profile.unit);
  if (second === undefined) return [amount(first), share(first, profile)].filter(Boolean);
  return [amount(first), amount(second), signed(second - first, amount)];
}

const entry = (color, text, style = "") =>
  h(
    "span.role-chip",
    h(`span.swatch${style}`, { style: { "--color": color } }),
    h("span.clip", text),
  );

export function packageLegend(frames, palette) {
  const areas = new Map();
  for (const { fn, width, row } of frames.overview) {
    if (row) areas.set(fn.package, (areas.get(fn.package) ?? 0) + width);
  }
  const names = [...areas.keys()].sort((a, b) => areas.get(b) - areas.get(a));
  // Asking in this order gives the largest packages colours of their own.
  const entries = names.map((name) => entry(palette.color(name), name || "no package"));
  return names.some(Boolean) ? entries.slice(0, LEGEND_PACKAGES) : [];
}

export function changeLegend() {
  const steps = [
    [-1, "Vanished", ".hatched"],
    [-0.5, "Shrank"],
    [0, "Same"],
    [0.5, "Grew"],
    [1, "New"],
  ];
  return steps.map(([change, text, style]) => entry(changeFill(change), text, style));
}

export function keyHelp() {
  const rows = [
    ["Click, Space", "Select a function"],
    ["Double-click, Enter", "Zoom to a frame"],
    ["Ctrl + wheel, pinch, + and −", "Zoom in and out"],
    ["Drag, Shift + ← →", "Pan"],
    ["↑ ↓ ← →", "Move from frame to frame"],
    ["0, Esc", "Reset the zoom"],
    ["/ and n", "Search, and go to the next match"],
    ["1 to 4", "Switch the view"],
  ];
  const list = h(
    "dl.flame-keys",
    rows.map(([keys, effect]) => [h("dt", keys), h("dd", effect)]),
  );
  return h(
    "details.fold.small",
    h("summary", "Click to select, double-click to zoom, drag to pan, or use the keys"),
    list,
  );
}
