// How a role looks wherever it appears: its one colour, and its name.
import { mixed, SERIES_COUNT, seriesColor } from "./colors.js";
import { h } from "./dom.js";

const CLEAREST = 3;
// A subrole is a lighter or darker form of its top-level role: lightness survives colour blindness.
const SHADES = [0.28, -0.22, 0.52, 0.14, -0.38, 0.68];
const TELLING_SHADE = 0.2;
const [WHITE, BLACK] = ["rgb(255, 255, 255)", "rgb(0, 0, 0)"];
const slots = new Map();

export function roleColor(path) {
  const shade = shadeOf(path);
  return mixed(seriesColor(hueOf(path)), shade > 0 ? WHITE : BLACK, Math.abs(shade));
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

export const ROLE_COLUMN = { key: "role", title: "Role", format: (role) => roleChip(role) };

/** A colour follows from a role's name. Among `paths`, siblings whose colours clash move apart. */
export function useRoles(paths) {
  const everyRole = [...new Set(paths.flatMap(lineage))].sort();
  for (const siblings of Map.groupBy(everyRole, (path) => lineage(path).at(-2)).values()) {
    const available = slotCount(siblings[0]);
    // Taking turns puts a colour's repeats as far apart as they can be.
    if (siblings.length <= available) giveEachItsOwn(siblings);
    else siblings.forEach((path, at) => slots.set(path, at % available));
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
