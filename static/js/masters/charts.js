// A log's course over time: round times and backlog, and offers, declines and revives.
import { chart, timeAxis } from "../ui/chart.js";
import { seriesColor } from "../ui/colors.js";
import { card } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { seconds } from "../ui/format.js";

/**
 * @typedef {object} LogPeriod
 * @property {number} start
 * @property {number} offers
 * @property {number} declines
 * @property {number} revives
 * @property {number | null} longest_round
 * @property {number | null} longest_backlog
 *
 * @typedef {object} LogFigures
 * @property {string} start
 * @property {string} end
 * @property {number} seconds
 * @property {number} period_seconds
 * @property {LogPeriod[]} periods
 * @property {number | null} busy
 */

// A log has no year, so none is shown.
const TIME_OF_DAY = {
  type: "date",
  hoverformat: "%b %-d %H:%M:%S",
  tickformatstops: [
    { dtickrange: [null, 59_999], value: "%H:%M:%S" },
    { dtickrange: [60_000, 86_399_999], value: "%H:%M\n%b %-d" },
    { dtickrange: [86_400_000, null], value: "%b %-d" },
  ],
};

/** @param {number} start */
const clockTime = (start) => new Date(start * 1000).toISOString().slice(0, 19);

/**
 * @param {LogFigures | null} log
 * @returns {HTMLElement | null}
 */
export function logCharts(log) {
  if (!log || log.periods.length < 2) return null;
  const cards = [timesCard(log), callsCard(log)].filter(Boolean);
  return h(cards.length > 1 ? ".columns.level" : "div", cards);
}

/** @param {LogFigures} log */
function timesCard({ periods, period_seconds: width }) {
  /** @type {["longest_round" | "longest_backlog", string][]} */
  const series = [
    ["longest_round", "Round"],
    ["longest_backlog", "Wait in the allocator's queue"],
  ];
  const top = Math.max(...periods.flatMap((period) => series.map(([key]) => period[key] ?? 0)));
  if (!top) return null;
  const { scale, suffix } = timeAxis(top);
  const traces = series.map(([key, name], index) => {
    const timed = periods.filter((period) => period[key] !== null);
    return {
      name,
      mode: "markers",
      x: timed.map(({ start }) => clockTime(start)),
      y: timed.map((period) => (period[key] ?? 0) * scale),
      marker: { color: seriesColor(index), size: 6, symbol: index ? "diamond-open" : "circle" },
      hovertemplate: `%{y:.3~r}${suffix}`,
    };
  });
  const title = "Round times and backlog";
  const yaxis = { ticksuffix: suffix, range: [0, 1.1 * top * scale] };
  return chartCard(title, `The longest in each ${seconds(width)}.`, traces, yaxis);
}

/** @param {LogFigures} log */
function callsCard({ periods, period_seconds: width }) {
  const byStart = new Map(periods.map((period) => [period.start, period]));
  const first = periods[0].start;
  const length = (periods[periods.length - 1].start - first) / width + 1;
  const starts = Array.from({ length }, (_, index) => first + index * width);
  /** @type {["offers" | "declines" | "revives", string][]} */
  const series = [
    ["offers", "Offers"],
    ["declines", "Declines"],
    ["revives", "Revives"],
  ];
  const traces = series.map(([key, name], index) => ({
    name,
    mode: "lines",
    x: starts.map(clockTime),
    y: starts.map((start) => byStart.get(start)?.[key] ?? 0),
    // Declines often equal offers, and would hide them.
    line: { color: seriesColor(index), shape: "hv", width: 1.5, dash: index === 1 ? "dot" : "solid" },
  }));
  const title = "Offers, declines and revives";
  return chartCard(title, `So many in each ${seconds(width)}.`, traces, { rangemode: "tozero" });
}

/** @type {(title: string, note: string, traces: {x: string[]}[], yaxis: object) => HTMLElement} */
function chartCard(title, note, traces, yaxis) {
  const { element, draw } = chart({ label: title, height: 250 });
  const layout = { xaxis: TIME_OF_DAY, yaxis, hovermode: "x unified", showlegend: true };
  draw(
    traces.filter(({ x }) => x.length),
    layout,
  );
  return card({ title, note }, element);
}
