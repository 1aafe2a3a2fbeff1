// Who waited, and how long? Jobs against time, the distribution of their waits, and their table.
import { api } from "../../ui/api.js";
import { loadStyles } from "../../ui/assets.js";
import { answer, button, field, select } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { number, percent, plural, seconds } from "../../ui/format.js";
import { roleChip, roleLabel } from "../../ui/roles.js";
import { load } from "../../ui/states.js";
import { url } from "../../ui/url.js";
import { distributionCards } from "./jobs/distribution.js";
import { jobTable } from "./jobs/job-table.js";
import { timelineCard } from "./jobs/timeline.js";
import { detailedRecording } from "./rerecording.js";

/** @import {JobWaits, Selection} from "./jobs/types.js" */

/**
 * @param {HTMLElement} root
 * @param {any} view
 */
export async function mount(root, view) {
  const [differs] = await Promise.all([detailedRecording(root, view), loadStyles("css/jobs.css")]);
  const [sentence, controls, body] = [answer(), h(".form-row"), h(".stack")];
  const renew = view.renewable();

  async function sections() {
    const part = renew();
    const selection = { role: url.get("role") ?? "", agent: url.get("agent") ?? "" };
    const query = { ...selection, resource: url.get("resource") };
    const timeline = timelineCard(part, selection);
    const waits = await api.get(`runs/${view.run.id}/job-waits/`, query, { signal: part.signal });
    fill(sentence, verdict(waits, selection));
    showFilters(controls, waits, selection);
    if (!waits.jobs) return [];
    return [
      timeline,
      distributionCards(part, waits, selection),
      jobTable(part, waits, selection),
    ];
  }

  const show = () => view.signal.aborted || load(body, sections, { signal: view.signal, keep: true });
  url.watch(["role", "agent"], show, view.signal);
  fill(root, differs, sentence, controls, body);
  await show();
}

/**
 * @param {JobWaits} waits
 * @param {Selection} selection
 */
function verdict({ jobs, whole, restarted, never_started: never }, { role, agent }) {
  const whose = role && [" of ", roleChip(role)];
  if (!jobs) return ["No job", whose, agent ? ` ran on ${agent}.` : " arrived in this run."];
  const subject = [h("strong", plural(jobs, "job")), whose, agent && ` that ran on ${agent}`];
  const others = [
    never > 0 && (jobs === 1 ? " It never started." : [" In the end, ", h("strong", `${number(never)} never started`), "."]),
    restarted > 0 && ` ${plural(restarted, "was", "were")} stopped and queued again.`,
  ];
  if (!whole) return [jobs === 1 ? "The " : "All ", subject, jobs === 1 ? " was" : " were", " running from the start."];
  const { jobs: queued, bins, median, p95, longest } = whole.simulated;
  const waited = queued - bins[0];
  if (jobs === 1) return ["The ", subject, waited ? ` waited ${seconds(longest)}.` : " did not wait.", others];
  if (never === jobs) return ["Of ", subject, ", ", h("strong", "none started"), `. The longest wait was ${seconds(longest)}.`];
  const early = queued < jobs && `${number(jobs - queued)} ${jobs - queued === 1 ? "was" : "were"} running from the start`;
  if (!waited) return ["Of ", subject, ", ", early && `${early}, and `, h("strong", early ? "no other waited" : "none waited"), ".", others];
  const share = jobs > 100 && waited < jobs ? ` (${percent(waited / jobs)})` : "";
  return [
    ["Of ", subject, ", ", early && `${early}, and `],
    [h("strong", `${waited === jobs ? "all" : number(waited)} waited`), `${share}. `],
    median > 0 ? [early ? `The median wait of the ${number(queued)} that were queued was ` : "The median wait was ", h("strong", seconds(median)), ", and the longest "] : "The longest wait was ",
    h("strong", seconds(longest)),
    queued > 100 && p95 > 0 && p95 < longest ? `; 95% waited ${seconds(p95)} or less.` : ".",
    others,
  ];
}

/**
 * @param {HTMLElement} element
 * @param {JobWaits} waits
 * @param {Selection} selection
 */
function showFilters(element, { roles, agents }, { role, agent }) {
  const focused = [...element.querySelectorAll("select, input")].findIndex((each) => each.matches(":focus"));
  const choose = (/** @type {Partial<Selection>} */ values) => url.set({ ...values, jobs_page: null });
  const paths = [...new Set([...roles, role])].filter(Boolean);
  const options = [
    { value: "", label: "Every role" },
    ...paths.map((value) => ({ value, label: roleLabel(value) })),
  ];
  const typed = h("input", { value: agent, list: "job-agents", placeholder: "Any agent" });
  typed.addEventListener("change", () => choose({ agent: typed.value.trim() }));
  fill(
    element,
    field("Role", select(options, role, (/** @type {string} */ path) => choose({ role: path }))),
    field("Ran on agent", typed),
    h("datalist", { id: "job-agents" }, agents.map((value) => h("option", { value }))),
    Boolean(role || agent) && button("Show every job", () => choose({ role: "", agent: "" }), "quiet"),
  );
  /** @type {HTMLElement | undefined} */ (element.querySelectorAll("select, input")[focused])?.focus();
}
