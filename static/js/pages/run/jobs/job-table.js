// A row for each job: all of them, or those that wait or run at the slider's round.
import { badge, card, segmented } from "../../../ui/controls.js";
import { debounce, h } from "../../../ui/dom.js";
import { clock, number, quantities, seconds } from "../../../ui/format.js";
import { ROLE_COLUMN } from "../../../ui/roles.js";
import { table } from "../../../ui/table.js";
import { url } from "../../../ui/url.js";
import { stateLink } from "../../tabs.js";

/** @import {JobRow, JobWaits, Selection} from "./types.js" */

const SLIDER_REST_MS = 250;
const STATES = [
  { value: "", label: "All" },
  { value: "waiting", label: "Waiting now" },
  { value: "running", label: "Running now" },
];

/**
 * @param {any} view
 * @param {JobWaits} waits
 * @param {Selection} selection
 */
export function jobTable(view, { whole, restarted }, selection) {
  const { run, signal } = view;
  const state = () => STATES.find(({ value }) => value === url.get("job_state"))?.value ?? "";
  const params = () => ({ ...selection, round: view.round, state: state() });
  const choose = (/** @type {string} */ value) => url.set({ job_state: value, jobs_page: null });
  const states = segmented(STATES, state(), choose, "Which jobs");
  const moment = (/** @type {number | null} */ time) => (time === null ? "–" : time ? clock(time) : "0\u00a0s");
  const jobs = table({
    label: "Jobs",
    source: `runs/${run.id}/jobs/`,
    params: params(),
    columns: [
      { key: "job", title: "Job", format: name },
      { ...ROLE_COLUMN, minor: true },
      { key: "resources", title: "Asks for", minor: true, sortable: false, format: demand },
      { key: "arrival", title: "Arrived", numeric: true, minor: true, format: moment },
      { key: "wait", title: "Waited", numeric: true, format: seconds },
      whole?.recorded && { key: "recorded_wait", title: "Recorded", numeric: true, term: "recorded wait", format: seconds },
      restarted > 0 && { key: "restarts", title: "Restarts", numeric: true, minor: true, term: "restart" },
      { key: "agents", title: "Last ran on", minor: true, sortable: false, format: agents },
      { key: "state", title: "At the end", minor: true, format: ending },
      { key: "why_round", label: "Why it waited", format: whyLink },
    ].filter(Boolean),
    ...{ sort: "-wait", urlKey: "jobs", empty: "There are none in this round.", signal },
  });
  const refresh = () => {
    states.value = state();
    return signal.aborted || jobs.setParams(params());
  };
  view.onRound(debounce(refresh, SLIDER_REST_MS));
  url.watch(["job_state"], refresh, signal);
  const note = "“Now” is the end of the slider's round. The figures are of the whole run.";
  return card({ title: "Each job", note, actions: states }, jobs.element);
}

/** @type {(job: number, row: JobRow) => HTMLElement} */
const name = (job, { framework }) =>
  h("span.job-name", h("span.clip", { title: framework, dir: "auto" }, framework), h("span", `#${job}`));

/** @type {(resources: object, row: JobRow) => string} */
const demand = (resources, { tasks }) => `${tasks > 1 ? `${number(tasks)} × ` : ""}${quantities(resources)}`;

/** @param {string} state */
const ending = (state) => (state === "waiting" || state === "abandoned" ? badge(state, "warn") : state);

/** @type {(names: string, row: JobRow) => unknown} */
function agents(names, { agent_count: count }) {
  if (count === 1) return stateLink("a.clip", { agent: names, jobs_page: null }, names);
  return count ? h("span", { title: names }, `${number(count)} agents`) : "–";
}

/** @type {(round: number | null, row: JobRow) => HTMLElement | null} */
function whyLink(round, { framework, job }) {
  if (round === null) return null;
  const link = stateLink("a", { tab: "why", framework, why_job: job, round, agent: null, cause: null }, "Why?");
  link.ariaLabel = `Why did job ${job} of ${framework} wait?`;
  return link;
}
