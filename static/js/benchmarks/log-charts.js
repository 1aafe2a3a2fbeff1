// The charts of an imported log: the time of each step, and its ratio to the first series.
import { seriesColor } from "../ui/colors.js";
import { card } from "../ui/controls.js";
import { seconds } from "../ui/format.js";
import { shortened } from "../ui/text.js";
import { drawn, logTicks, timeLine, timeTicks } from "./charts.js";
import { times } from "./wording.js";

const MOST_LABELS = 8;

/** What tells the steps apart: their labels or set-ups, less the words at each end that all share. */
function stepAxis(rows) {
  const labelled = rows.filter((_, index) => index % Math.ceil(rows.length / MOST_LABELS) === 0);
  const alike = rows.length > 1 && rows.every((row) => row.label === rows[0].label);
  const names = labelled.map((row) =>
    (alike ? row.setting.split(" · ").at(-1) : row.label).split(" "),
  );
  const shared = (end) =>
    names.every((words) => words.length > 1 && words.at(end) === names[0].at(end));
  const [opening, closing] = [[], []];
  while (shared(0)) opening.push(names.map((words) => words.shift())[0]);
  while (shared(-1)) closing.unshift(names.map((words) => words.pop())[0]);
  const title = [...opening, closing.length > 0 && "…", ...closing].filter(Boolean).join(" ");
  return {
    title: { text: shortened(title, 60) },
    tickvals: labelled.map((row) => row.position),
    ticktext: names.map((words) => shortened(words.join(" "), 24)),
  };
}

export function timesCard({ series, chart: rows }) {
  const x = rows.map((row) => row.position);
  const isSequence = rows.every((row) => row.is_round);
  const traces = series.map((name, index) => {
    const y = rows.map((row) => row.seconds[index]);
    const text = rows.map((row, at) => `${row.label}: ${seconds(y[at])}`);
    const bars = { type: "bar", marker: { color: seriesColor(index) }, textposition: "none" };
    return timeLine(shortened(name, 48), x, y, index, { text, ...(!isSequence && bars) });
  });
  const all = traces.flatMap((trace) => trace.y).filter(Boolean);
  const yaxis =
    !isSequence && Math.max(...all) > 50 * Math.min(...all)
      ? logTicks(all, seconds)
      : timeTicks(all);
  const note = yaxis.type === "log" ? "On a logarithmic scale." : "As the log gives it.";
  return card(
    { title: isSequence ? "Time of each round" : "Time of each step", note },
    drawn({ label: "Times" }, traces, {
      xaxis: stepAxis(rows),
      yaxis,
      hovermode: "closest",
      showlegend: true,
    }),
  );
}

export function ratiosCard({ series, chart: rows }) {
  const traces = series.slice(1).map((name, after) => {
    const y = rows.map((row) => row.ratios[after + 1]);
    const text = rows.map((row, at) => `${row.label}: ${times(y[at])}`);
    return timeLine(
      shortened(name, 48),
      rows.map((row) => row.position),
      y,
      after + 1,
      {
        text,
        ...(!rows[0].is_round && {
          mode: "markers",
          marker: { size: 9, color: seriesColor(after + 1) },
        }),
      },
    );
  });
  const all = [0.8, 1.25, ...traces.flatMap((trace) => trace.y).filter(Boolean)];
  const range = [Math.log10(Math.min(...all)) - 0.05, Math.log10(Math.max(...all)) + 0.05];
  const even = {
    type: "line",
    xref: "paper",
    x0: 0,
    x1: 1,
    y0: 1,
    y1: 1,
    line: { color: "var(--muted)", width: 1.5, dash: "dot" },
  };
  const layout = {
    xaxis: stepAxis(rows),
    yaxis: { ...logTicks(all, times), range },
    shapes: [even],
    hovermode: "closest",
    showlegend: true,
  };
  return card(
    { title: "Ratio", note: "Below the dotted line is faster than the first series." },
    drawn({ label: "Ratios" }, traces, layout),
  );
}
