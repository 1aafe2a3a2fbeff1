// One colour for each package, and the colours of a change.
import { cssColor, mixed, seriesColor } from "../ui/colors.js";
import { isDark } from "../ui/theme.js";

const SLOTS = [1, 0, 2, 3, 6, 4, 7, 5];
// Our own packages look the same in every profile.
const FIXED = { "allocator.engine": 1, "allocator.simulation": 0, "allocator.resources": 2 };
const GREW = "--series-6";
const SHRANK = "--series-1";

/** `color` thinned with the card's background, so that the page's ink reads on it. */
const tint = (color, strength) => mixed(cssColor("--surface"), color, strength);

/** Packages get their colours in the order in which they are first asked for. */
export function packagePalette() {
  const slots = new Map();
  let turn = 0;
  function slotOf(name) {
    if (!slots.has(name)) {
      const taken = new Set(
        name.startsWith("allocator.") || slots.has("allocator.simulation")
          ? Object.values(FIXED)
          : [],
      );
      const free = SLOTS.filter((slot) => !taken.has(slot));
      slots.set(name, Object.hasOwn(FIXED, name) ? FIXED[name] : free[turn++ % free.length]);
    }
    return slots.get(name);
  }
  const color = (name) => (name ? seriesColor(slotOf(name)) : cssColor("--line-strong"));
  // Where no name tells of a package, each function has a colour of its own instead.
  const colorOf = ({ key, package: name }) =>
    slots.size ? color(name) : seriesColor(SLOTS[key.charCodeAt(1) % SLOTS.length]);
  return {
    color,
    /** A little lighter or darker for each function, so that neighbours stand apart. */
    fill: (fn) => tint(colorOf(fn), (isDark() ? 0.42 : 0.46) + (fn.key.charCodeAt(0) % 5) * 0.03),
  };
}

/** `change` runs from -1, vanished, to 1, new. */
export function changeFill(change) {
  if (Math.abs(change) < 0.03) return tint(cssColor("--line-strong"), 0.42);
  return tint(cssColor(change > 0 ? GREW : SHRANK), 0.14 + Math.abs(change) * 0.58);
}

export const relativeChange = ([before, after]) =>
  (after - before) / (Math.max(before, after) || 1);
