// A chart of one of a run's series. It marks the slider's round, and a click moves the slider.
// Dragging zooms all of a run's charts, and asks the server for that span in more detail.
import { api, apiUrl, isAbort } from "../../ui/api.js";
import { chart } from "../../ui/chart.js";
import { translucent } from "../../ui/colors.js";
import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { timeUnit } from "../../ui/format.js";
import { failedState } from "../../ui/states.js";
import { shortened } from "../../ui/text.js";
import { url } from "../../ui/url.js";

// A run this short is read round by round, so its charts count rounds as the slider does.
const FEW_ROUNDS = 20;
const LONGEST_IN_SECONDS = 600;
// A longer name would make the legend taller than the plot.
const LONGEST_NAME = 26;

/** Up to 100% once a line reaches `from`. Below that, it would flatten every line. */
export function percentAxis(series, from) {
  const top = largest(series);
  const range = top > 0 && top < from ? undefined : [0, Math.max(1, top) * 1.04];
  return { tickformat: "~%", hoverformat: ".2~%", range };
}

export function countAxis(series) {
  const top = largest(series);
  return top < 5 ? { dtick: 1, range: [0, top + 1] } : {};
}

/** A trace that holds each value until the next, since a series lists only its changes. */
export function steps({ name, x, values }, color, { filled, scale = 1, ...line } = {}) {
  const y = values.map((value) => (value == null ? null : value * scale));
  const area = filled && { fill: "tozeroy", fillcolor: translucent(color, 0.14) };
  const mode = x.length > 1 ? "lines" : "markers";
  return {
    name: shortened(name, LONGEST_NAME),
    x,
    y,
    mode,
    marker: { color },
    line: { color, shape: "hv", width: 2, ...line },
    ...area,
  };
}

export const largest = (series) => Math.max(0, ...series.map(({ values }) => Math.max(...values)));

/** `figure(series)` gives {traces, layout}. The x axis is simulated time, unless `byRound`. */
export function seriesChart(view, { name, label, params, figure, byRound, height = 240, onPick }) {
  const { run, signal } = view;
  const path = `runs/${run.id}/series/${name}/`;
  const axis = byRound || run.rounds <= FEW_ROUNDS ? roundAxis() : clockAxis(run);
  const roundAt = (x) => Math.min(run.rounds, Math.max(1, Math.round(axis.toRound(x))));
  const pick = (x) => (onPick ?? view.setRound)(roundAt(x));
  const onZoom = (range) => url.set({ span: range?.map(roundAt).join("-") });
  const plot = chart({
    label,
    height,
    signal,
    csv: apiUrl(path, { ...params, format: "csv" }),
    onClickAt: pick,
    onZoom,
  });
  const zoomOut = button("Show the whole run", () => onZoom(null), "quiet small");
  const element = h(".series-chart");
  let latest;

  async function draw() {
    const [first, last] = chosenSpan(run);
    const request = (latest = Symbol());
    zoomOut.hidden = first === 1 && last === run.rounds;
    if (!element.contains(plot.element)) fill(element, plot.element, zoomOut);
    try {
      const reply = await api.get(path, { ...params, first, last }, { signal });
      if (request !== latest) return;
      if (!reply.series.length) return fill(element, h(".state", "There is nothing to draw."));
      const { traces, layout } = figure(
        reply.series.map((line) => ({ ...line, x: line.rounds.map(axis.fromRound) })),
      );
      const margin = byRound || first === last ? 0.5 : 0;
      const range = [first - margin, last + margin].map(axis.fromRound);
      const xaxis = { ...axis.layout(last - first), range };
      const yaxis = { rangemode: "tozero", fixedrange: true, ...layout?.yaxis };
      await plot.draw(traces, {
        hovermode: "x unified",
        hoverdistance: -1,
        showlegend: true,
        ...layout,
        xaxis,
        yaxis,
      });
    } catch (error) {
      if (!isAbort(error)) fill(element, failedState(error, draw));
    }
  }

  view.onRound((round) => plot.mark(axis.fromRound(round)));
  plot.mark(axis.fromRound(view.round));
  url.watch(["span"], draw, signal);
  draw();
  return element;
}

function chosenSpan({ rounds }) {
  const [first, last] = (url.get("span") ?? "").split("-").map(Number);
  const valid =
    Number.isInteger(first) &&
    Number.isInteger(last) &&
    first >= 1 &&
    first <= last &&
    last <= rounds;
  return valid ? [first, last] : [1, rounds];
}

function roundAxis() {
  const layout = (width) => ({
    title: { text: "round" },
    tickformat: ",d",
    dtick: width < 12 ? 1 : undefined,
  });
  return { fromRound: (round) => round, toRound: (x) => x, layout };
}

function clockAxis({ rounds, interval }) {
  const length = rounds * interval;
  const unit = timeUnit(length > LONGEST_IN_SECONDS ? length : Math.min(length, 1));
  const perRound = interval / unit.size;
  return {
    fromRound: (round) => (round - 1) * perRound,
    toRound: (x) => x / perRound + 1,
    layout: () => ({ ticksuffix: ` ${unit.name}`, hoverformat: ",.4~r", nticks: 8, tickangle: 0 }),
  };
}
