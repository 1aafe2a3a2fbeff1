// Time, offers and filters, round by round.
import { timeAxis } from "../../ui/chart.js";
import { seriesColor } from "../../ui/colors.js";
import { number, seconds } from "../../ui/format.js";
import { stackOf } from "./pointer.js";
import { countAxis, seriesChart, steps } from "./series-chart.js";

const MOST_BARS = 240;
// Past about one round a pixel, only an outline keeps a spike from vanishing.
const OUTLINED_FROM = 450;
const USUAL_RANK = 0.98;
const OUTLIER_RATIO = 5;

export const stageName = (name) => name.replaceAll("_", " ");
const sum = (values) => values.reduce((total, value) => total + value, 0);

export function timingChart(view, onPick) {
  function figure(series) {
    const x = series[0].x;
    const totals = stackOf(series).values;
    const top = ceiling(totals);
    const { scale, suffix } = timeAxis(top ?? Math.max(...totals));
    const costs = series.map(({ values }) => sum(values));
    // The whole stack has one outline, in the colour of the stage that costs most.
    const outline = seriesColor(costs.indexOf(Math.max(...costs)));
    const trace = ({ name, values }, index) => {
      const line = { name: stageName(name), x, values: values.map((time) => time * scale) };
      return stacked(line, seriesColor(index), index === series.length - 1 && outline);
    };
    const yaxis = { ticksuffix: suffix, range: top && [0, top * scale] };
    const annotations = top && [peakLabel(x, totals, seconds)];
    const layout = { barmode: "stack", showlegend: series.length > 1, yaxis, annotations };
    return { traces: series.map(trace), layout };
  }
  const options = { name: "stages", label: "Time per round, by stage", byRound: true, height: 280 };
  return seriesChart(view, { ...options, figure, format: seconds, onPick });
}

export function countChart(view, name, label, onPick) {
  function figure([line]) {
    const top = ceiling(line.values);
    const color = seriesColor(name === "evicted" ? 5 : 0);
    const trace =
      name === "filters" ? steps(line, seriesColor(6), { filled: true }) : stacked(line, color, color);
    const yaxis = top ? { range: [0, top] } : countAxis([line]);
    const annotations = top && [peakLabel(line.x, line.values, number)];
    return { traces: [trace], layout: { showlegend: false, yaxis, annotations } };
  }
  return seriesChart(view, { name, label, figure, byRound: true, height: 190, onPick });
}

/** Where to cut the axis if a few rounds, often the first, would flatten all the others. */
function ceiling(values) {
  const sorted = values.filter(Boolean).sort((a, b) => a - b);
  const usual = sorted[Math.floor(USUAL_RANK * sorted.length)];
  return sorted.at(-1) > OUTLIER_RATIO * usual ? 2 * usual : undefined;
}

function peakLabel(x, values, format) {
  const peak = values.indexOf(Math.max(...values));
  return {
    text: `↑ ${format(values[peak])} in round ${number(x[peak])}`,
    x: x[peak],
    xanchor: x[peak] - x[0] < x.at(-1) - x[peak] ? "left" : "right",
    y: 1,
    yref: "paper",
    yanchor: "top",
    showarrow: false,
    bgcolor: "var(--surface)",
    font: { color: "var(--ink)" },
  };
}

/** Bars while they are wide enough to see, and stacked areas after that. */
function stacked({ name, x, values: y }, color, outline) {
  const span = x.at(-1) - x[0];
  if (span <= MOST_BARS) {
    return { type: "bar", name, x, y, width: 0.8, marker: { color, line: { width: 0 } } };
  }
  const width = outline && span >= OUTLINED_FROM ? 0.6 : 0;
  const line = { color: outline || color, width, shape: "hvh" };
  return { name, x, y, mode: "lines", stackgroup: "all", fillcolor: color, marker: { color }, line };
}
