// From a sweep's results, which are lists by point, to its settings: one for each combination.
import { number, percent, seconds } from "../ui/format.js";
import { shortened } from "../ui/text.js";

const FORMATS = { seconds, fraction: percent, ratio: (value) => number(value, 3), count: number };

export const valueText = (value) => {
  if (value === null) return "default";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
};
export const figureText = (figure, value) => FORMATS[figure.unit](value);

/** Fields that are only held at one value are left out, unless there are no others. */
export function settingText(axes, { places }) {
  const parts = axes.map(
    ({ field, values }, n) => `${shortened(field)} = ${shortened(valueText(values[places[n]]))}`,
  );
  const varied = parts.filter((_, n) => axes[n].values.length > 1);
  return (varied.length ? varied : parts).join(", ");
}

/** A setting's `places` say which value of each axis it has. In a search, the `best` is the least enough. */
export function settingsOf({ axes, seeds, status }, results) {
  const { sizing, statuses } = results;
  const [rivals, met] = [new Set(results.rivals), new Set(sizing?.met)];
  const firsts = [...statuses.keys()].filter(
    (point) => point % seeds.length === 0 && statuses[point] !== "skipped",
  );
  return firsts.map((first, index) => {
    const points = seeds.map((seed, n) => ({
      seed,
      value: results.values[first + n],
      run: results.runs[first + n],
      status: statuses[first + n],
    }));
    const known = points.map((point) => point.value).filter((value) => value != null);
    const standing = sizing
      ? { best: first === sizing.smallest, met: met.has(first), settled: status === "done" }
      : { best: !results.tied && first === results.best, rival: !results.tied && rivals.has(first) };
    return {
      places: placesOf(first / seeds.length, axes),
      points,
      totals: Object.fromEntries(
        Object.entries(results.totals).map(([resource, amounts]) => [resource, amounts[index]]),
      ),
      run: (points.find((point) => point.status === "done") ?? points[0]).run,
      mean: known.length ? known.reduce((sum, value) => sum + value) / known.length : null,
      least: known.length ? Math.min(...known) : null,
      most: known.length ? Math.max(...known) : null,
      ...standing,
    };
  });
}

function placesOf(index, axes) {
  const places = [];
  for (const { values } of [...axes].reverse()) {
    places.unshift(index % values.length);
    index = Math.floor(index / values.length);
  }
  return places;
}
