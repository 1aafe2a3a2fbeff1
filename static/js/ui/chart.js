// Plotly charts in the page's theme. Plotly is large, so it loads when the first chart is drawn.
import { loadScript } from "./assets.js";
import { cssColor, seriesColor } from "./colors.js";
import { fill, h } from "./dom.js";
import { downloadButton, downloadCsv } from "./download.js";
import { timeUnit } from "./format.js";
import { failedState, loadingState } from "./states.js";
import { onThemeChange } from "./theme.js";

const CONFIG = { displayModeBar: false, showTips: false, doubleClick: "reset" };
// Plotly reads a subset of HTML in these, and they may hold users' text.
const LABEL_KEYS = new Set([
  "name",
  "text",
  "hovertext",
  "labels",
  "ticktext",
  "x",
  "y",
  "categoryarray",
]);

function escapeLabel(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Multiply seconds by `scale`, and give the axis `suffix` as its ticksuffix. */
export function timeAxis(largestSeconds) {
  const unit = timeUnit(largestSeconds);
  return { scale: 1 / unit.size, suffix: ` ${unit.name}` };
}

/**
 * `onClick` gets the nearest point. For a chart that reads its own values, `onClickAt` and `readout`
 * get the x under the pointer and the width of a pixel in x; `readout` gives {x, content} to show.
 * `onZoom` gets the new x range, or null on a reset. `csv` is the full series' address, where the
 * chart shows a sample.
 */
export function chart({ label, height = 280, onClick, onClickAt, readout, onZoom, signal, csv }) {
  const plot = h("div", { role: "img", "aria-label": label, style: { height: `${height}px` } });
  const cursor = h(".chart-cursor", { hidden: true });
  const guide = h(".chart-guide", { hidden: true }, h(".readout"));
  const save = downloadButton(label, csv ?? (() => figure && downloadSeries(label, figure.traces)));
  const element = h(onClick || onClickAt ? ".chart.clickable" : ".chart", plot, cursor, save);
  let state = element.appendChild(loadingState("Drawing"));
  let figure = null;
  let marked = null;

  async function draw(traces, layout = {}) {
    figure = { traces, layout };
    try {
      await loadScript("plotly/plotly.min.js");
    } catch (error) {
      state.remove();
      state = element.appendChild(failedState(error, () => draw(traces, layout)));
      return;
    }
    state.remove();
    await render();
  }

  async function render() {
    if (!figure || !window.Plotly || signal?.aborted || !plot.clientWidth) return;
    const first = !plot.on;
    const layout = themed(figure.layout, { width: plot.clientWidth, height });
    await Plotly.react(plot, prepared(figure.traces), prepared(layout), CONFIG);
    if (first) listen();
    mark(marked);
  }

  function listen() {
    plot.on("plotly_afterplot", () => mark(marked));
    plot.on("plotly_click", (click) => onClick?.(click.points[0], click));
    plot.addEventListener("click", (event) => {
      const place = placeOf(event);
      if (place) onClickAt?.(...place);
    });
    if (readout) {
      element.append(guide);
      plot.addEventListener("pointermove", (event) => showReadout(placeOf(event)));
      plot.addEventListener("pointerleave", () => showReadout(null));
    }
    plot.on("plotly_doubleclick", () => onZoom?.(null));
    plot.on("plotly_relayout", (change) => {
      if ("xaxis.range[0]" in change) onZoom?.(plot._fullLayout.xaxis.range);
    });
  }

  function placeOf({ target, clientX }) {
    if (!target.matches(".nsewdrag")) return null;
    const { xaxis, _size: area } = plot._fullLayout;
    const offset = clientX - plot.getBoundingClientRect().left - area.l;
    return [xaxis.p2d(offset), xaxis.p2d(1) - xaxis.p2d(0)];
  }

  function showReadout(place) {
    guide.hidden = !place;
    if (!place) return;
    const { x, content } = readout(...place);
    fill(guide.firstChild, content);
    standAt(guide, x);
    guide.classList.toggle("leftward", guide.offsetLeft > plot.clientWidth / 2);
  }

  function mark(x) {
    marked = x;
    standAt(cursor, x);
  }

  // An element over the plot, because a Plotly shape would redraw the chart on every move.
  function standAt(line, x) {
    const { xaxis, _size: area } = plot._fullLayout ?? {};
    const offset = x != null && xaxis ? xaxis.d2p(x) : NaN;
    line.hidden = !(offset >= -1 && offset <= area.w + 1);
    if (line.hidden) return;
    Object.assign(line.style, {
      left: `${area.l + offset}px`,
      top: `${area.t}px`,
      height: `${area.h}px`,
    });
  }

  const sizes = new ResizeObserver(() => plot._fullLayout?.width !== plot.clientWidth && render());
  sizes.observe(plot);
  onThemeChange(render, signal);
  signal?.addEventListener("abort", () => {
    sizes.disconnect();
    // Plotly may still be finishing a draw, which a purge would break.
    setTimeout(() => window.Plotly?.purge(plot), 1000);
  });
  return { element, draw, mark };
}

function themed(layout, size) {
  const axis = {
    gridcolor: "var(--line)",
    linecolor: "var(--line-strong)",
    zeroline: false,
    automargin: true,
    separatethousands: true,
    exponentformat: "none",
    ticklabelstandoff: 6,
    spikecolor: "var(--line-strong)",
    spikethickness: -1,
    spikedash: "solid",
    title: { font: { size: 12 }, standoff: 8 },
  };
  // A template gives defaults that a caller's layout overrides key by key, on every axis.
  const defaults = {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "var(--muted)" },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    colorway: Array.from({ length: 8 }, (_, index) => seriesColor(index)),
    margin: { l: 8, r: 12, t: 34, b: 8 },
    legend: {
      orientation: "h",
      x: 0,
      y: 1.04,
      yanchor: "bottom",
      traceorder: "normal",
      font: { color: "var(--ink)" },
    },
    hoverlabel: {
      bgcolor: "var(--surface)",
      bordercolor: "var(--line-strong)",
      font: { color: "var(--ink)" },
      namelength: 40,
    },
    xaxis: { ...axis, showgrid: false, showline: true },
    yaxis: axis,
  };
  return { template: { layout: defaults }, ...layout, ...size };
}

/** A copy with CSS variables resolved and labels escaped. */
function prepared(value, key) {
  if (Array.isArray(value)) return value.map((item) => prepared(item, key));
  if (value?.constructor === Object) {
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [name, prepared(item, name)]),
    );
  }
  if (typeof value !== "string") return value;
  if (LABEL_KEYS.has(key)) return escapeLabel(value);
  const variable = value.match(/^var\((--[\w-]+)\)$/);
  return variable ? cssColor(variable[1]) : value;
}

function downloadSeries(label, traces) {
  const rows = traces.flatMap(({ name = "", x, y = [], z }) =>
    z
      ? z.flatMap((row, down) => row.map((value, across) => [name, x?.[across], y[down], value]))
      : Array.from(y, (value, index) => [name, x?.[index] ?? index, value]),
  );
  const header = ["series", "x", "y", ...(traces.some((trace) => trace.z) ? ["value"] : [])];
  downloadCsv(label, header, rows);
}
