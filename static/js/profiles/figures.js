// Costs in a profile's unit, as people read them.
import { bytes, number, percent, plural, seconds } from "../ui/format.js";
import { explained } from "../ui/terms.js";

const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

export function cost(value, unit, { bare = false } = {}) {
  if (unit === "seconds") return value ? seconds(value) : "0";
  if (unit === "bytes") return bytes(value);
  if (unit === "percent") return `${number(value, 2)}%`;
  const amount = Math.abs(value) >= 1e6 ? compact.format(value) : number(value);
  return bare ? amount : `${amount} ${value === 1 ? unit.replace(/s$/, "") : unit}`;
}

/** A cost as a share of its profile, or null where costs are percentages already. */
export const share = (value, { unit, total, format }) =>
  // A report states two decimals, and people check them against it.
  unit === "percent" ? null : percent(value / total, format === "perf report" ? 2 : 1);

/** How much a profile holds: "1.2 s in 1,204 samples". */
export function extent({ total, unit, samples }) {
  const counted = samples != null && unit !== "samples";
  return cost(total, unit) + (counted ? ` in ${plural(samples, "sample")}` : "");
}

export const selfTerm = (text = "Self") =>
  explained(text, "What was spent in the function itself, without the functions that it calls.");
export const totalTerm = (text = "Total") =>
  explained(
    text,
    "What was spent in the function and in all that it calls. Recursion counts once.",
  );
