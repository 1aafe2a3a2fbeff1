// The theme, and one colour for each role.
import { h } from "./dom.js";

const SERIES_COUNT = 8;
const CLEAREST = 3;
// A subrole is a lighter or darker form of its top-level role: lightness survives colour blindness.
const SHADES = [0.28, -0.22, 0.52, 0.14, -0.38, 0.68];
const TELLING_SHADE = 0.2;
const slots = new Map();
const resolved = new Map();
const themeChanges = new EventTarget();
const systemDark = matchMedia("(prefers-color-scheme: dark)");

export function isDark() {
  const chosen = document.documentElement.dataset.theme;
  return chosen ? chosen === "dark" : systemDark.matches;
}

export function switchTheme() {
  const theme = isDark() ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  // Choosing the system's theme goes back to following the system.
  if ((theme === "dark") === systemDark.matches) localStorage.removeItem("theme");
  else localStorage.theme = theme;
  announceTheme();
}

export function onThemeChange(listener, signal) {
  themeChanges.addEventListener("change", () => listener(), { signal });
}

function announceTheme() {
  resolved.clear();
  themeChanges.dispatchEvent(new Event("change"));
}
systemDark.addEventListener("change", announceTheme);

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

/** Black or white, whichever reads better on `color`. */
export function inkOn(color) {
  const [red, green, blue] = channels(color).map((channel) => (channel / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 ? "#000" : "#fff";
}

export function roleColor(path) {
  const shade = shadeOf(path);
  const shaded = (value) => value + shade * (shade > 0 ? 255 - value : value);
  return rgb(channels(seriesColor(hueOf(path))).map(shaded));
}

/** Few colours survive colour blindness, so roles must share them. A view tells such roles apart. */
export function lookAlike(one, other) {
  return hueOf(one) === hueOf(other) && Math.abs(shadeOf(one) - shadeOf(other)) < TELLING_SHADE;
}

/** A lone asterisk is easy to miss, and tells a newcomer nothing. */
export const roleLabel = (name) => (name === "*" ? "* (default)" : name);

export function roleChip(path, text = path) {
  const swatch = h("span.swatch", { style: { "--color": roleColor(path) } });
  // Subroles differ at the end of their paths, so it is the start that gives way.
  const clip = text.includes("/") ? "span.clip.start" : "span.clip";
  const name = h(clip, { dir: "auto" }, h("span", roleLabel(text)));
  return h("span.role-chip", { title: path }, swatch, name);
}

/** A colour follows from a role's name. Among `paths`, siblings whose colours clash move apart. */
export function useRoles(paths) {
  const everyRole = [...new Set(paths.flatMap(lineage))].sort();
  for (const siblings of Map.groupBy(everyRole, (path) => lineage(path).at(-2)).values()) {
    const available = slotCount(siblings[0]);
    // Taking turns puts a colour's repeats as far apart as they can be.
    if (siblings.length > available) siblings.forEach((path, at) => slots.set(path, at % available));
    else giveEachItsOwn(siblings);
  }
}

function giveEachItsOwn(siblings) {
  // The first colours are the easiest to tell apart, so a small family keeps to them.
  const count = Math.max(CLEAREST, siblings.length);
  const taken = new Set();
  for (const path of siblings) {
    let slot = hash(path) % count;
    while (taken.has(slot)) slot = (slot + 1) % count;
    taken.add(slot);
    slots.set(path, slot);
  }
}

/** "a/b/c" gives a, a/b and a/b/c. */
export function lineage(path) {
  return path.split("/").map((_, depth, parts) => parts.slice(0, depth + 1).join("/"));
}

const slotCount = (path) => (path.includes("/") ? SHADES.length : SERIES_COUNT);
const slotOf = (path) => slots.get(path) ?? hash(path) % slotCount(path);
const hueOf = (path) => slotOf(path.split("/")[0]);
const shadeOf = (path) => (path.includes("/") ? SHADES[slotOf(path)] : 0);

function hash(text) {
  let value = 0;
  for (const character of text) value = (value * 31 + character.codePointAt(0)) % 1000003;
  return value;
}
