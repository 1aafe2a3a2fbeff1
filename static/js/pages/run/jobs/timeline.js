// A lane for each job: a thin line while it waits, and a bar in its role's colour while it runs.
import { api } from "../../../ui/api.js";
import { button, card } from "../../../ui/controls.js";
import { reportFailure } from "../../../ui/dialog.js";
import { fill, h } from "../../../ui/dom.js";
import { downloadButton, downloadCsv } from "../../../ui/download.js";
import { number, plural } from "../../../ui/format.js";
import { roleChip } from "../../../ui/roles.js";
import { load } from "../../../ui/states.js";
import { url } from "../../../ui/url.js";
import { chosenSpan } from "../series-chart.js";
import { lanesChart, wasCutShort } from "./lanes-chart.js";

/** @import {Lane, Selection, Timeline} from "./types.js" */

const MOST_ROLES_IN_LEGEND = 12;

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
    return [legend(timeline), drawn(part, timeline), h("p.note", howToRead(timeline))];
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

/**
 * @param {any} view
 * @param {Timeline} timeline
 */
function drawn(view, timeline) {
  const { run, signal } = view;
  /** @type {(time: number) => Promise<number>} */
  const roundAt = async (time) => (await api.get(`runs/${run.id}/moment/`, { time }, { signal })).round;
  /** @param {number[]} span */
  const zoom = async (span) => url.set({ span: (await Promise.all(span.map(roundAt))).join("-") });
  const { element, mark } = lanesChart(timeline, {
    onPick: (time) => void roundAt(time).then(view.setRound, reportFailure),
    onZoom: (span) => void zoom(span).catch(reportFailure),
    signal,
  });
  view.onTime(mark);
  return h(".chart", element, downloadButton("Jobs against time", () => saveLanes(timeline.lanes)));
}

/** @param {Lane[]} lanes */
function saveLanes(lanes) {
  const rows = lanes.flatMap(({ framework, job, role, attempts }) =>
    attempts.map((each) => [framework, job, role, each.queued, each.start, each.stop, each.fate, each.evicted_by]),
  );
  const header = ["framework", "job", "role", "queued", "start", "stop", "fate", "evicted_by"];
  downloadCsv("Jobs against time", header, rows);
}
