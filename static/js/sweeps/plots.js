// A sweep's figure as lines or as a heat map. Each mark carries the run that a click opens.
import { cssColor, inkOn, seriesColor, translucent } from "../ui/colors.js";
import { capitalised } from "../ui/text.js";
import { figureText, valueText } from "./grid.js";
import { scaleOf, title, unitOf } from "./scales.js";

const MOST_SEED_DOTS = 2000;
const MOST_LABELLED_CELLS = 150;
// Lines often coincide, and a solid one would hide those under it.
const DASHES = ["solid", "dash", "dot", "dashdot"];
const STAR = {
  symbol: "star",
  size: 17,
  color: "var(--surface)",
  line: { color: "var(--ink)", width: 1.5 },
};

/** `settings` differ only along the axes `x` and `y`, which are places in `axes`. */
export function lines({ axes, x, y, settings, figure, bound, ceiling }) {
  const across = scaleOf(axes[x], { even: false });
  const unit = unitOf(figure, ceiling ? [{ most: ceiling }] : settings);
  const at = (setting) => across.positions[setting.places[x]];
  const names = y == null ? [null] : axes[y].values.map(valueText);
  const traces = names.flatMap((name, index) => {
    const line = settings.filter((setting) => y == null || setting.places[y] === index);
    line.sort((one, other) => at(one) - at(other));
    const style = { color: seriesColor(index), legendgroup: String(index) };
    return [
      band(line, at, unit, style),
      ...(settings.length * settings[0].points.length <= MOST_SEED_DOTS
        ? [seedDots(line, at, unit, style, figure)]
        : []),
      {
        x: line.map(at),
        y: line.map((setting) => unit.scaled(setting.mean)),
        customdata: line.map((setting) => setting.run),
        hovertext: line.map((setting) => describe(setting, axes, [x, y], figure)),
        hoverinfo: "text",
        mode: "lines+markers",
        name: name ?? "mean",
        showlegend: name != null,
        legendgroup: style.legendgroup,
        line: { color: style.color, width: 2, dash: DASHES[index % DASHES.length] },
        marker: { size: line.length > 60 ? 3 : 8 },
        cliponaxis: Boolean(ceiling),
      },
    ];
  });
  const stars = star(settings, at, (setting) => unit.scaled(setting.mean));
  const layout = {
    xaxis: across.axis,
    yaxis: {
      title: title(capitalised(figure.label)),
      ticksuffix: unit.suffix,
      rangemode: "tozero",
      ...(ceiling && { range: [-0.04, 1].map((part) => part * unit.scaled(ceiling)) }),
    },
    ...(bound != null && targetLine(unit.scaled(bound), `Target: ${figureText(figure, bound)}`)),
    legend: y == null ? {} : { title: { ...title(axes[y].field), side: "top" } },
    hovermode: "closest",
  };
  return [[...traces, stars], layout];
}

/** For words, such as policies, between which a line would suggest that there is something. */
export function bars({ axes, x, y, settings, figure }) {
  const [across, unit] = [scaleOf(axes[x], { even: true }), unitOf(figure, settings)];
  const names = y == null ? [null] : axes[y].values.map(valueText);
  const width = Math.min(0.4, 0.8 / names.length);
  const group = (setting) => (y == null ? 0 : setting.places[y]);
  const at = (setting) =>
    across.positions[setting.places[x]] + width * (group(setting) - (names.length - 1) / 2);
  const traces = names.map((name, index) => {
    const own = settings.filter((setting) => group(setting) === index && setting.mean != null);
    const gaps = (gap) => own.map((setting) => unit.scaled(gap(setting)));
    return {
      ...{ type: "bar", width, name: name ?? "mean", showlegend: name != null },
      x: own.map(at),
      y: gaps(({ mean }) => mean),
      error_y: {
        ...{ visible: own.some(({ least, most }) => most > least), color: "var(--ink)" },
        array: gaps(({ mean, most }) => most - mean),
        arrayminus: gaps(({ mean, least }) => mean - least),
      },
      customdata: own.map((setting) => setting.run),
      hovertext: own.map((setting) => describe(setting, axes, [x, y], figure)),
      hoverinfo: "text",
      marker: { color: seriesColor(index) },
    };
  });
  const layout = {
    barmode: "overlay",
    xaxis: { ...across.axis, range: [-0.5, across.positions.length - 0.5] },
    yaxis: { title: title(capitalised(figure.label)), ticksuffix: unit.suffix, rangemode: "tozero" },
    legend: y == null ? {} : { title: { ...title(axes[y].field), side: "top" } },
    hovermode: "closest",
  };
  return [[...traces, star(settings, at, (setting) => unit.scaled(setting.mean))], layout];
}

/**
 * Where to end the axis, if far too small a cluster would flatten everything near the target. It
 * leaves room for the setting that misses the target least.
 */
export function ceilingFor(settings, bound) {
  const above = settings.filter((each) => each.most > bound);
  if (!above.length || above.some((each) => each.met) || !settings.some((each) => each.met))
    return null;
  const heights = above.map((each) => each.most);
  const ceiling = 2 * Math.min(...heights);
  return Math.max(...heights) > 2 * ceiling ? ceiling : null;
}

function targetLine(height, text) {
  const across = { xref: "paper", x0: 0, x1: 1, y0: height, y1: height };
  const line = { color: "var(--muted)", width: 1.5, dash: "dash" };
  const place = { xref: "paper", x: 1, xanchor: "right", y: height, yanchor: "bottom" };
  return {
    shapes: [{ type: "line", ...across, line }],
    annotations: [{ text, showarrow: false, yshift: 8, ...place }],
  };
}

export function heatMap({ axes, x, y, settings, figure }) {
  const [across, down] = [x, y].map((place) => scaleOf(axes[place], { even: true }));
  const unit = unitOf(figure, settings);
  const column = (setting) => across.positions[setting.places[x]];
  const row = (setting) => down.positions[setting.places[y]];
  const cells = (read) => {
    const rows = down.positions.map(() => across.positions.map(() => null));
    for (const each of settings) rows[row(each)][column(each)] = read(each);
    return rows;
  };
  const means = new Set(
    settings.map((setting) => unit.scaled(setting.mean)).filter((mean) => mean != null),
  );
  // Around a single value, Plotly would make up a scale that runs below zero.
  const flat = means.size === 1 && {
    showscale: false,
    zmin: [...means][0],
    zmax: [...means][0] + 1,
  };
  const map = {
    ...flat,
    type: "heatmap",
    z: cells((setting) => unit.scaled(setting.mean)),
    customdata: cells((setting) => setting.run),
    hovertext: cells((setting) => describe(setting, axes, [x, y], figure)),
    hoverinfo: "text",
    colorscale: [
      [0, "var(--accent-soft)"],
      [1, "var(--accent)"],
    ],
    colorbar: { ticksuffix: unit.suffix, thickness: 12, outlinewidth: 0 },
    xgap: settings.length > 2500 ? 0 : 2,
    ygap: settings.length > 2500 ? 0 : 2,
  };
  const labelled = settings.length <= MOST_LABELLED_CELLS && across.positions.length <= 14;
  const aside = labelled ? 0.36 : 0;
  const stars = star(settings, (setting) => column(setting) - aside, row);
  const edges = (scale) => ({ range: [-0.5, scale.positions.length - 0.5], showgrid: false });
  const layout = {
    xaxis: { ...across.axis, ...edges(across), showline: false },
    yaxis: { ...down.axis, ...edges(down) },
    hovermode: "closest",
  };
  return [[map, ...(labelled ? [cellLabels(settings, column, row, figure)] : []), stars], layout];
}

function band(line, at, unit, { color, legendgroup }) {
  const known = line.filter((setting) => setting.mean != null);
  const back = [...known].reverse();
  return {
    x: [...known, ...back].map(at),
    y: [...known.map((s) => s.least), ...back.map((s) => s.most)].map(unit.scaled),
    mode: "none",
    fill: "toself",
    fillcolor: translucent(color, 0.14),
    hoverinfo: "skip",
    showlegend: false,
    legendgroup,
  };
}

function seedDots(line, at, unit, { color, legendgroup }, figure) {
  const dots = line.flatMap((setting) => setting.points.map((point) => ({ setting, ...point })));
  return {
    x: dots.map((dot) => at(dot.setting)),
    y: dots.map((dot) => unit.scaled(dot.value)),
    customdata: dots.map((dot) => dot.run),
    hovertext: dots.map((dot) => `seed ${dot.seed}: ${figureText(figure, dot.value)}`),
    hoverinfo: "text",
    mode: "markers",
    marker: { color, size: 5, opacity: 0.45 },
    showlegend: false,
    legendgroup,
  };
}

function cellLabels(settings, column, row, figure) {
  const known = settings.filter((setting) => setting.mean != null);
  const means = known.map((setting) => setting.mean);
  const middle = (Math.min(...means) + Math.max(...means)) / 2;
  const ink = (mean) => inkOn(cssColor(mean > middle ? "--accent" : "--accent-soft"));
  return {
    x: known.map(column),
    y: known.map(row),
    text: means.map((mean) => figureText(figure, mean)),
    textfont: { color: means.map(ink) },
    mode: "text",
    hoverinfo: "skip",
    showlegend: false,
  };
}

function star(settings, across, up) {
  const best = settings.filter((setting) => setting.best);
  const mark = { mode: "markers", marker: STAR, name: "best", hoverinfo: "skip" };
  return { x: best.map(across), y: best.map(up), showlegend: false, cliponaxis: false, ...mark };
}

function describe(setting, axes, shown, figure) {
  const values = shown
    .filter((place) => place != null)
    .map((place) => valueText(axes[place].values[setting.places[place]]));
  const [mean, least, most] = [setting.mean, setting.least, setting.most].map((value) =>
    figureText(figure, value),
  );
  return `${values.join(", ")}: ${mean}${least === most ? "" : ` (${least} to ${most})`}`;
}
