// How a cause looks wherever it appears: its colour, its name, and bars split by cause.
import { badge } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { explained } from "../ui/terms.js";

const SHADES = { dark: "55%, var(--ink)", pale: "45%, var(--surface)" };

function painted(element, cause, causes) {
  const [hue, shade] = causes[cause].colour.split(" ");
  const colour = shade ? `color-mix(in srgb, var(--${hue}) ${SHADES[shade]})` : `var(--${hue})`;
  element.style.setProperty("--color", colour);
  element.dataset.cause = cause;
  return element;
}

export const swatch = (cause, causes) => painted(h("span.swatch"), cause, causes);

/** `causes` is the server's table of each cause's label, meaning and colour. */
export function causeChip(cause, causes) {
  const { label, meaning } = causes[cause];
  return h("span.cause-chip", swatch(cause, causes), explained(label, meaning));
}

export function conditionalBadge() {
  const meaning =
    "This rests on an assumption that the import had to make, where the dump does not say.";
  return badge(explained("conditional", meaning), "warn");
}

/** `parts` maps causes to amounts, and `describe(cause, amount)` words one of them. */
export function splitBar(parts, causes, describe) {
  const entries = Object.entries(parts);
  const segments = entries.map(([cause, amount]) => {
    const props = { title: describe(cause, amount), style: { flexGrow: amount * 1000 } };
    return painted(h("span", props), cause, causes);
  });
  const label = entries.map((entry) => describe(...entry)).join("; ");
  return h(".split-bar", { role: "img", "aria-label": label }, segments);
}
