// The theme's colours as plain values, and arithmetic on them.
import { h } from "./dom.js";
import { onThemeChange } from "./theme.js";

export const SERIES_COUNT = 8;
const resolved = new Map();
onThemeChange(() => resolved.clear());

/** A CSS variable as "rgb(r, g, b)" in the current theme, for a canvas or a chart. */
export function cssColor(name) {
  if (!resolved.has(name)) {
    const probe = document.body.appendChild(h("span", { style: { color: `var(${name})` } }));
    const computed = getComputedStyle(probe).color;
    probe.remove();
    // A color-mix() computes to color(srgb ...), whose channels run from 0 to 1.
    const scale = computed.startsWith("color(") ? 255 : 1;
    resolved.set(name, rgb(channels(computed).map((channel) => channel * scale)));
  }
  return resolved.get(name);
}

const channels = (color) =>
  color
    .match(/[\d.]+/g)
    .slice(0, 3)
    .map(Number);
const rgb = (values) => `rgb(${values.map(Math.round).join(", ")})`;

export const seriesColor = (index) => cssColor(`--series-${(index % SERIES_COUNT) + 1}`);
export const translucent = (color, alpha) => `rgba(${channels(color).join(", ")}, ${alpha})`;

/** The colour that lies `part` of the way from one colour to another. */
export function mixed(from, to, part) {
  const target = channels(to);
  return rgb(channels(from).map((value, at) => value + part * (target[at] - value)));
}

/** Black or white, whichever reads better on `color`. */
export function inkOn(color) {
  const [red, green, blue] = channels(color).map((channel) => (channel / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 ? "#000" : "#fff";
}
