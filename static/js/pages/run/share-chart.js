// Roles' dominant shares over time, with lines that can be told apart.
import { percent } from "../../ui/format.js";
import { lookAlike, roleColor, roleLabel } from "../../ui/roles.js";
import { valueIn } from "./pointer.js";
import { percentAxis, seriesChart, steps } from "./series-chart.js";

// One for each line that the server may send.
const DASHES = [
  "solid",
  "7px,7px",
  "2px,4px",
  "10px,3px,2px,3px",
  "16px,4px",
  "2px,2px,2px,9px",
  "8px,3px,2px,3px,2px,3px",
];
const SAMPLES = 20;

/** The largest roles directly under `role`, and that role itself. */
export function shareChart(view, role) {
  function figure(series) {
    const dashes = dashesFor(series);
    const trace = (line, index) =>
      steps({ ...line, name: roleLabel(line.name) }, roleColor(line.name), { dash: dashes[index] });
    return { traces: series.map(trace), layout: { yaxis: percentAxis(series, 0.9) } };
  }
  const label = "Dominant share by role";
  return seriesChart(view, { name: "shares", label, params: { role }, figure, format: percent });
}

/** Each line takes the plainest dash that no earlier line has which it could be mistaken for. */
function dashesFor(series) {
  const dashes = [];
  for (const line of series) {
    const rivals = series.map((other) => lookAlike(line.name, other.name) || hides(line, other));
    const taken = dashes.filter((_, index) => rivals[index]);
    dashes.push(DASHES.find((dash) => !taken.includes(dash)));
  }
  return dashes;
}

/** Equal shares are what fairness aims at, so lines often lie on each other. */
function hides(line, other) {
  const [first, last] = [line.rounds[0], line.rounds.at(-1)];
  const overlaps = Array.from({ length: SAMPLES }, (_, index) => {
    const round = first + (index * (last - first)) / (SAMPLES - 1);
    const value = valueIn(line, round);
    return Math.abs(value - valueIn(other, round)) < value / 50;
  });
  return overlaps.filter(Boolean).length >= SAMPLES / 2;
}
