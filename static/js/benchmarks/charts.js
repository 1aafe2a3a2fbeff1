// Charts of times, on axes that name their units.
import { chart, timeAxis } from "../ui/chart.js";
import { seriesColor } from "../ui/colors.js";
import { number, plural, seconds } from "../ui/format.js";

/** Ticks for a logarithmic axis: powers of ten, with 2 and 5 between them if there is room. */
export function logTicks(values, format) {
  const logs = values.filter((value) => value > 0).map(Math.log10);
  const [low, high] = [Math.min(...logs), Math.max(...logs)];
  const steps =
    high - low > 2.5 ? [1] : high - low > 0.8 ? [1, 2, 5] : [1, 1.25, 1.5, 2, 3, 4, 5, 6, 8];
  const tickvals = [];
  for (let power = Math.floor(low) - 1; power <= Math.ceil(high); power++) {
    tickvals.push(...steps.map((step) => step * 10 ** power));
  }
  return { type: "log", tickvals, ticktext: tickvals.map(format) };
}

/** A linear axis from zero for values in seconds, which stay seconds in the CSV. */
export function timeTicks(values) {
  const largest = Math.max(...values.filter(Boolean), 1e-9);
  const { scale, suffix } = timeAxis(largest);
  const rough = (largest * scale) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
  const shown = Array.from({ length: 7 }, (_, index) => index * step);
  return {
    rangemode: "tozero",
    tickvals: shown.map((tick) => tick / scale),
    ticktext: shown.map((tick) => number(tick) + suffix),
  };
}

export function timeLine(name, x, y, index, more = {}) {
  return {
    name,
    x,
    y,
    mode: x.length > 60 ? "lines" : "lines+markers",
    line: { color: seriesColor(index), width: 2 },
    marker: { size: 6 },
    text: y.map(seconds),
    hovertemplate: "%{text}",
    ...more,
  };
}

export function drawn(options, traces, layout) {
  const view = chart({ height: 300, ...options });
  // A long legend above the plot would run into the CSV button.
  const crowded = traces.reduce((length, trace) => length + trace.name.length + 8, 0) > 56;
  const below = { legend: { yref: "container", y: 0, yanchor: "bottom" }, margin: { t: 24 } };
  view.draw(traces, {
    hovermode: "x unified",
    showlegend: traces.length > 1,
    ...(crowded && below),
    ...layout,
  });
  return view.element;
}

/** Time against size. A growth curve has logarithmic axes, on which its slope is its exponent. */
export function curveChart({ label, axis, sizes, curves, growth = true }) {
  const traces = curves.map((curve, index) =>
    timeLine(curve.name, sizes, curve.seconds, curve.color ?? index),
  );
  const all = curves.flatMap((curve) => curve.seconds);
  const xaxis = {
    title: { text: axis },
    type: growth ? "log" : "linear",
    tickvals: sizes,
    ticktext: sizes.map((size) => number(size)),
  };
  return drawn({ label }, traces, {
    xaxis,
    yaxis: growth ? logTicks(all, seconds) : timeTicks(all),
  });
}

/** Each round's median time, for one result or two. */
export function roundsChart(results) {
  const traces = Object.entries(results).map(([name, { phases }], index) => {
    const rounds = phases.filter((phase) => phase.stage === "rounds");
    return timeLine(
      name,
      [...rounds.keys()],
      rounds.map((round) => round.median),
      index,
      {
        text: rounds.map((round) => `${seconds(round.median)}, ${plural(round.offers, "offer")}`),
      },
    );
  });
  const count = traces[0].x.length;
  const xaxis = {
    title: { text: "round" },
    range: [-0.5, count - 0.5],
    dtick: count <= 10 ? 1 : undefined,
  };
  return drawn({ label: "Time of each round" }, traces, {
    xaxis,
    yaxis: timeTicks(traces.flatMap((trace) => trace.y)),
  });
}
