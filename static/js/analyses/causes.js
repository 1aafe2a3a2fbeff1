// How a cause looks wherever it appears: its colour, its name, and bars split by cause.
import { badge } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { explained } from "../ui/terms.js";

export const swatch = (cause) => h("span.swatch", { dataset: { cause } });

/** `causes` is the server's table of each cause's label and meaning. */
export function causeChip(cause, causes) {
  return h("span.cause-chip", swatch(cause), explained(causes[cause].label, causes[cause].meaning));
}

export function conditionalBadge() {
  const meaning =
    "This rests on an assumption that the import had to make, where the dump does not say.";
  return badge(explained("conditional", meaning), "warn");
}

/** `parts` maps causes to amounts, and `describe(cause, amount)` words one of them. */
export function splitBar(parts, describe) {
  const entries = Object.entries(parts);
  const segments = entries.map(([cause, amount]) =>
    h("span", {
      dataset: { cause },
      title: describe(cause, amount),
      style: { flexGrow: amount * 1000 },
    }),
  );
  const label = entries.map((entry) => describe(...entry)).join("; ");
  return h(".split-bar", { role: "img", "aria-label": label }, segments);
}
