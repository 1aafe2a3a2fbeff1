// A chart of one of a run's series. It marks the slider's round, and a click moves the slider.
// Dragging zooms all of a run's charts, and asks the server for that span in more detail.
import { api, apiUrl, isAbort } from "../../ui/api.js";
import { chart } from "../../ui/chart.js";
import { translucent } from "../../ui/colors.js";
import { button } from "../../ui/controls.js";
import { reportFailure } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { clock, number, plural, seconds, timeUnit } from "../../ui/format.js";
import { failedState } from "../../ui/states.js";
import { shortened } from "../../ui/text.js";
import { url } from "../../ui/url.js";
import { meanAt, withMeans } from "./means.js";
import { spikeNear, stackOf, valueAt, valueIn } from "./pointer.js";

// A run this short is read round by round, so its charts count rounds as the slider does.
const FEW_ROUNDS = 20;
const PIXELS_TO_AIM_AT = 3;
const PHONE_WIDTH = 760;
const LONGEST_IN_SECONDS = 600;
// A longer name would make the legend taller than the plot.
const LONGEST_NAME = 26;

/** Up to 100% once a line reaches `from`. Below that, it would flatten every line. */
export function percentAxis(series, from) {
  const top = largest(series);
  const range = top > 0 && top < from ? undefined : [0, Math.max(1, top) * 1.04];
  return { tickformat: "~%", range };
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
    meta: scale,
    legendgroup: name,
    marker: { color },
    line: { color, shape: "hv", width: 2, ...line },
    ...area,
  };
}

export const largest = (series) => Math.max(0, ...series.map(({ values }) => Math.max(...values)));

/**
 * `figure(series)` gives {traces, layout}, with a trace for each line. `format` words a
 * value. The x axis is simulated time, unless `byRound`.
 */
export function seriesChart(view, options) {
  const { name, label, params, figure, format = number, byRound, height = 240, onPick } = options;
  const { run, signal } = view;
  const path = `runs/${run.id}/series/${name}/`;
  const short = run.direct ? !run.duration : run.rounds <= FEW_ROUNDS;
  const axis = byRound || short ? roundAxis(run) : clockAxis(run, signal);
  let drawn = { lines: [], traces: [] };

  /** What the pointer means: a spike beside it, or else the place under it. */
  function aim(x, pixel) {
    const { lines } = drawn;
    const dense = axis.isDense(pixel);
    return (dense && spikeNear(byRound ? [stackOf(lines)] : lines, x, pixel)) || axis.at(x, byRound);
  }

  function readout(pointer, pixel) {
    const { x, round } = aim(pointer, pixel);
    const entry = (line, index) => {
      const value = round ? valueIn(line, round) : valueAt(line, x);
      const { name: title, marker } = drawn.traces[index];
      const swatch = h("span.swatch", { style: { "--color": marker.color } });
      const mean = line.means && h("span.muted", `mean ${format(meanAt(line, x))}`);
      return value != null && h("p", swatch, h("span", title), h("b", format(value)), mean);
    };
    return { x, content: [h("strong", axis.title(x)), drawn.lines.map(entry)] };
  }

  async function pick(pointer, pixel) {
    const { x, round } = aim(pointer, pixel);
    (onPick ?? view.setRound)(round ?? (await axis.roundAt(x)));
  }

  async function zoom(range) {
    url.set({ span: range && (await Promise.all(range.map(axis.roundAt))).join("-") });
  }

  const plot = chart({
    label,
    height,
    signal,
    csv: apiUrl(path, { ...params, format: "csv" }),
    readout,
    onClickAt: (x, pixel) => pick(x, pixel).catch(reportFailure),
    onZoom: (range) => zoom(range).catch(reportFailure),
  });
  const zoomOut = button("Show the whole run", () => zoom(null), "quiet small");
  const caption = h("p.note", { hidden: true });
  const element = h(".series-chart");
  let latest;

  async function draw() {
    const [first, last] = chosenSpan(run);
    const request = (latest = Symbol());
    zoomOut.hidden = first === 1 && last === run.rounds;
    if (!element.contains(plot.element)) fill(element, plot.element, caption, zoomOut);
    try {
      const reply = await api.get(path, { ...params, first, last }, { signal });
      if (request !== latest) return;
      if (!reply.series.length) return fill(element, h(".state", "There is nothing to draw."));
      fill(caption, captionOf(reply)).hidden = !caption.textContent;
      const lines = reply.series.map(axis.place);
      const { traces, layout } = figure(lines);
      drawn = { lines, traces };
      const [left, right] = [lines[0].x[0], lines[0].x.at(-1)];
      const margin = byRound || left === right ? 0.5 : 0;
      const range = [left - margin, right + margin];
      const xaxis = { ...axis.layout(last - first), range };
      const yaxis = { rangemode: "tozero", fixedrange: true, ...layout?.yaxis };
      const present = traces
        .flatMap((trace, index) => withMeans(trace, lines[index]))
        .filter((trace) => trace.y.some((value) => value != null));
      await plot.draw(present, { hovermode: false, showlegend: true, ...layout, xaxis, yaxis });
    } catch (error) {
      if (!isAbort(error)) fill(element, failedState(error, draw));
    }
  }

  axis.follow(view, plot.mark);
  url.watch(["span"], draw, signal);
  draw();
  return element;
}

function captionOf({ series, left_out: leftOut }) {
  const { times, means } = series.find((line) => line.means) ?? {};
  const stretch = means && seconds((times.at(-1) - times[0]) / means.length);
  return [
    means && `Means over ${stretch}, with the extremes behind them. Drag to zoom in. `,
    leftOut > 0 && `The download also has ${plural(leftOut, "more line")}.`,
  ];
}

export function chosenSpan({ rounds }) {
  const [first, last] = (url.get("span") ?? "").split("-").map(Number);
  const valid =
    Number.isInteger(first) &&
    Number.isInteger(last) &&
    first >= 1 &&
    first <= last &&
    last <= rounds;
  return valid ? [first, last] : [1, rounds];
}

function roundAxis({ rounds }) {
  const roundAt = (x) => Math.min(rounds, Math.max(1, Math.round(x)));
  return {
    place: (line) => ({ ...line, x: line.rounds }),
    roundAt,
    // A bar stands on both sides of its round, and a step lies to the right of it.
    at(x, centred) {
      const round = roundAt(centred ? x : x - 0.5);
      return { x: round, round };
    },
    isDense: (pixel) => pixel > 1 / PIXELS_TO_AIM_AT,
    title: (x) => `Round ${number(x)}`,
    layout: (width) => ({
      title: { text: "round" },
      tickformat: ",d",
      dtick: width < 12 ? 1 : undefined,
    }),
    follow(view, mark) {
      view.onRound(mark);
      mark(view.round);
    },
  };
}

function clockAxis({ id, duration, rounds, direct }, signal) {
  const unit = timeUnit(duration > LONGEST_IN_SECONDS ? duration : Math.min(duration, 1));
  const timeAt = (x) => Math.max(0, x * unit.size);
  return {
    place(line) {
      const x = line.times.map((time) => time / unit.size);
      // The last round of a direct run may come long before its end, and its state holds till then.
      if (!direct || line.means || line.rounds.at(-1) < rounds) return { ...line, x };
      const held = (values) => [...values, values.at(-1)];
      const end = duration / unit.size;
      return { ...line, x: [...x, end], rounds: held(line.rounds), values: held(line.values) };
    },
    roundAt: async (x) =>
      (await api.get(`runs/${id}/moment/`, { time: timeAt(x) }, { signal })).round,
    at: (x) => ({ x: Math.max(0, x) }),
    isDense: () => true,
    title: (x) => clock(timeAt(x)),
    layout: () => ({ ticksuffix: ` ${unit.name}`, nticks: innerWidth < PHONE_WIDTH ? 4 : 6, tickangle: 0 }),
    follow: (view, mark) => view.onTime((time) => mark(time / unit.size)),
  };
}
