// Where a field's values stand on a chart's axis, and the unit of its figure.
import { timeAxis } from "../ui/chart.js";
import { shortened } from "../ui/text.js";
import { valueText } from "./grid.js";

const MOST_TICKS = 24;

/** Numbers stand at their size, unless that would crowd them. Other values are evenly spaced. */
export function scaleOf({ field, values }, { even }) {
  const numeric = values.every((value) => typeof value === "number");
  const crowded = numeric && values.length <= 12 && isCrowded(values);
  const positions = numeric && !even && !crowded ? values : ranks(values, numeric);
  const axis = { title: title(field), type: "linear" };
  if (positions === values && values.length > 12) return { positions, axis };
  const kept = (_, place) => place % Math.ceil(values.length / MOST_TICKS) === 0;
  const ticktext = values.map((value) => shortened(valueText(value), 28)).filter(kept);
  return { positions, axis: { ...axis, tickvals: positions.filter(kept), ticktext } };
}

/** Numbers go from small to large, however they were typed. */
function ranks(values, numeric) {
  const order = [...values.keys()];
  if (numeric) order.sort((one, other) => values[one] - values[other]);
  const ranked = [];
  order.forEach((place, rank) => (ranked[place] = rank));
  return ranked;
}

function isCrowded(values) {
  const sorted = [...values].sort((one, other) => one - other);
  const gaps = sorted.slice(1).map((value, place) => value - sorted[place]);
  return Math.min(...gaps) < (sorted.at(-1) - sorted[0]) / 25;
}

export function unitOf(figure, settings) {
  const largest = Math.max(0, ...settings.map((setting) => setting.most ?? 0));
  const units = { seconds: timeAxis(largest || 1), fraction: { scale: 100, suffix: "%" } };
  const { scale, suffix } = units[figure.unit] ?? { scale: 1, suffix: "" };
  return { suffix, scaled: (value) => (value == null ? null : value * scale) };
}

export const title = (text) => ({ text: shortened(text) });
