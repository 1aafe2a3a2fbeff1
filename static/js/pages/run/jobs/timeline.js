// A lane for each job: a thin line while it waits, and a bar in its role's colour while it runs.
import { api } from "../../../ui/api.js";
import { chart } from "../../../ui/chart.js";
import { translucent } from "../../../ui/colors.js";
import { button, card } from "../../../ui/controls.js";
import { reportFailure } from "../../../ui/dialog.js";
import { fill, h } from "../../../ui/dom.js";
import { downloadCsv } from "../../../ui/download.js";
import { clock, number, plural, seconds, timeUnit } from "../../../ui/format.js";
import { roleChip, roleColor } from "../../../ui/roles.js";
import { load } from "../../../ui/states.js";
import { shortened } from "../../../ui/text.js";
import { url } from "../../../ui/url.js";
import { chosenSpan } from "../series-chart.js";

/** @import {Lane, LaneAttempt, Selection, Timeline} from "./types.js" */

const MOST_NAMED_LANES = 32;
const [NAMED_LANE_PIXELS, CROWDED_PIXELS, AXIS_PIXELS] = [20, 440, 50];
const MOST_ROLES_IN_LEGEND = 12;
const LONGEST_NAME = 16;
const CUT_SHORT = new Map([
  ["evicted", "was evicted"],
  ["displaced", "lost its agent"],
  ["abandoned", "lost its framework"],
]);

/**
 * @param {any} view
 * @param {Selection} selection
 */
export function timelineCard(view, selection) {
  const { run, signal } = view;
  const [holder, now] = [h(".job-timeline"), h("span", "\u00a0")];
  const renew = view.renewable();
  const zoomOut = button("Show the whole run", () => url.set({ span: null }), "quiet small");

  async function produce() {
    const part = renew();
    const [first, last] = chosenSpan(run);
    zoomOut.hidden = first === 1 && last === run.rounds;
    const query = { ...selection, first, last };
    const timeline = await api.get(`runs/${run.id}/job-timeline/`, query, { signal: part.signal });
    if (!timeline.jobs) return h(".state", "None of these jobs waited or ran in this part of the run.");
    return [legend(timeline), lanesChart(part, timeline), h("p.note", howToRead(timeline))];
  }

  /** @param {number} round */
  async function count(round) {
    const counts = await api.get(`runs/${run.id}/job-counts/`, { ...selection, round }, { signal });
    const { waiting, running } = counts;
    fill(now, `After round ${number(round)}, ${plural(waiting, "is", "are")} waiting and ${number(running)} running.`);
  }

  const show = () => load(holder, produce, { signal, keep: true });
  url.watch(["span"], show, signal);
  view.onRound(count);
  show().then(() => count(view.round).catch(reportFailure));
  return card({ title: "Jobs against time", note: now, actions: zoomOut }, holder);
}

/** @param {Timeline} timeline */
function howToRead({ jobs, lanes }) {
  const cut = lanes.some((lane) => lane.left_out);
  return [
    jobs > lanes.length
      ? `${number(lanes.length)} of ${plural(jobs, "job")}, in order of arrival: each is the one that waited longest among its neighbours. `
      : "A line for each job, in order of arrival. ",
    cut && "Some restarted too often to draw in full. ",
    "Click to move the slider, and drag to zoom.",
  ];
}

/** @param {Timeline} timeline */
function legend({ lanes }) {
  const ran = lanes.filter(({ attempts }) => attempts.some(({ start }) => start !== null));
  const roles = [...new Set(ran.map(({ role }) => role))].sort(new Intl.Collator("en", { numeric: true }).compare);
  const cut = lanes.some(({ attempts }) => attempts.some(wasCutShort));
  const more = roles.length - MOST_ROLES_IN_LEGEND;
  return h(
    ".legend",
    h("span.key", h("i.job-waiting"), "Waiting"),
    cut && h("span.key", h("b.job-stopped", { "aria-hidden": true }, "✕"), "Stopped, its work lost"),
    roles.length > 0 && h("span", "Running for:"),
    roles.slice(0, MOST_ROLES_IN_LEGEND).map((role) => roleChip(role)),
    more > 0 && h("span", `and ${number(more)} more`),
  );
}

/** @param {LaneAttempt} attempt */
const wasCutShort = ({ fate, start }) => start !== null && CUT_SHORT.has(fate);

/**
 * @param {any} view
 * @param {Timeline} timeline
 */
function lanesChart(view, { since, until, lanes }) {
  const { run, signal } = view;
  const named = lanes.length <= MOST_NAMED_LANES;
  const unit = timeUnit(Math.max(until, 1));
  /** @type {(x: number) => Promise<number>} */
  const roundAt = async (x) =>
    (await api.get(`runs/${run.id}/moment/`, { time: Math.max(0, x * unit.size) }, { signal })).round;
  /** @param {number[] | null} range */
  const zoom = async (range) =>
    url.set({ span: range && (await Promise.all(range.map(roundAt))).join("-") });
  const plot = chart({
    label: "Jobs against time",
    height: AXIS_PIXELS + (named ? Math.max(3, lanes.length) * NAMED_LANE_PIXELS : CROWDED_PIXELS),
    signal,
    csv: () => saveLanes(lanes),
    onClickAt: (/** @type {number} */ x) => roundAt(x).then(view.setRound, reportFailure),
    onZoom: (/** @type {number[] | null} */ range) => zoom(range).catch(reportFailure),
  });
  const names = lanes.map(({ framework, job }) => `${shortened(framework, LONGEST_NAME)} #${job}`);
  const range = [since / unit.size, (until > since ? until : since + 1) / unit.size];
  plot.draw(traces(lanes, unit.size, named), {
    barmode: "overlay",
    showlegend: false,
    hovermode: "closest",
    margin: { t: 10 },
    xaxis: { range, ticksuffix: ` ${unit.name}`, nticks: 8, tickangle: 0, showgrid: true },
    yaxis: {
      ...{ range: [lanes.length - 0.4, -0.6], fixedrange: true, showgrid: false },
      ...{ showticklabels: named, tickvals: named ? [...lanes.keys()] : [], ticktext: names },
    },
  });
  view.onTime((/** @type {number} */ time) => plot.mark(time / unit.size));
  return plot.element;
}

/**
 * @param {Lane[]} lanes
 * @param {number} unit In seconds.
 * @param {boolean} roomy
 */
function traces(lanes, unit, roomy) {
  const all = lanes.flatMap((lane, y) => lane.attempts.map((attempt) => ({ ...lane, ...attempt, y })));
  const waits = all
    .map((each) => ({ ...each, from: each.queued ?? Infinity, to: each.start ?? each.stop }))
    .filter(({ from, to }) => to > from);
  const runs = all
    .filter(({ start }) => start !== null)
    .map((each) => ({ ...each, from: each.start ?? 0, to: each.stop }));
  /** @type {(parts: typeof runs, verb: string) => object} */
  const bars = (parts, verb) => ({
    ...{ type: "bar", orientation: "h", hoverinfo: "text", y: parts.map(({ y }) => y) },
    base: parts.map(({ from }) => from / unit),
    x: parts.map(({ from, to }) => (to - from) / unit),
    hovertext: parts.map(
      ({ framework, job, from, to }) => `${framework} #${job} ${verb} ${seconds(to - from)} from ${clock(from)}`,
    ),
  });
  const colours = runs.map((each) => translucent(roleColor(each.role), wasCutShort(each) ? 0.45 : 1));
  const stops = runs.filter(wasCutShort);
  // The outline keeps a job in sight that ran for less than a pixel.
  const outline = { width: 1, color: colours };
  return [
    { ...bars(waits, "waited"), width: roomy ? 0.14 : 0.4, marker: { color: "var(--muted)", line: { width: 0 } } },
    { ...bars(runs, "ran"), width: roomy ? 0.6 : 0.55, marker: { color: colours, line: outline } },
    {
      ...{ mode: "markers", hoverinfo: "text", x: stops.map(({ to }) => to / unit), y: stops.map(({ y }) => y) },
      hovertext: stops.map(
        ({ framework, job, fate, evicted_by: by }) => `${framework} #${job} ${CUT_SHORT.get(fate)}${by ? ` for ${by}` : ""}`,
      ),
      marker: { symbol: "x-thin", size: roomy ? 8 : 5, line: { color: "var(--bad)", width: roomy ? 2 : 1.2 } },
    },
  ];
}

/** @param {Lane[]} lanes */
function saveLanes(lanes) {
  const rows = lanes.flatMap(({ framework, job, role, attempts }) =>
    attempts.map((each) => [framework, job, role, each.queued, each.start, each.stop, each.fate, each.evicted_by]),
  );
  const header = ["framework", "job", "role", "queued", "start", "stop", "fate", "evicted_by"];
  downloadCsv("Jobs against time", header, rows);
}
