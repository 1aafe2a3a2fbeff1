// The whole cluster's figures over a run, and whether its waits are like those that its trace recorded.
import { card, stats } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { number, percent, resourceName, seconds, work } from "../../ui/format.js";
import { term } from "../../ui/terms.js";
import { stateLink } from "../tabs.js";

/**
 * @typedef {{mean: number, median: number, p95: number}} Waits
 * @typedef {object} Outcome
 * @property {number} offers
 * @property {number} finished
 * @property {number | null} mean_wait
 * @property {number | null} median_wait
 * @property {number | null} p95_wait
 * @property {number | null} bounded_slowdown
 * @property {number | null} makespan
 * @property {number | null} fairness
 * @property {number | null} restarts
 * @property {number | null} evictions
 * @property {Record<string, number>} utilisation
 * @property {Record<string, number> | null} lost_work
 * @property {Record<string, number> | null} fragmentation
 * @property {{jobs: number, recorded: Waits, simulated: Waits} | null} recorded
 * @property {string | null} recorded_verdict
 */

/**
 * @param {Outcome} outcome
 * @param {{direct: boolean}} run
 */
export function figures(outcome, { direct }) {
  const { utilisation, restarts, evictions, fragmentation } = outcome;
  // Where a figure has a value for each resource, that of the busiest one stands for them all.
  const busiestFirst = Object.keys(utilisation).sort((a, b) => utilisation[b] - utilisation[a]);
  const [busiest] = busiestFirst;
  const lostName = busiestFirst.find((name) => outcome.lost_work?.[name]);
  const [lost, ...lostUnit] = lostName ? work(lostName, outcome.lost_work?.[lostName]).split(" ") : [];
  return stats([
    !direct && { label: term("offer", "Offers"), value: number(outcome.offers) },
    !direct && { label: "Tasks finished", value: number(outcome.finished) },
    direct && { label: "Mean wait", value: seconds(outcome.mean_wait), hint: ["by ", term("job")] },
    { label: "Median wait", value: seconds(outcome.median_wait) },
    { label: [term("percentile", "p95"), " wait"], value: seconds(outcome.p95_wait) },
    outcome.bounded_slowdown != null && {
      label: term("bounded slowdown", "Slowdown"),
      value: number(outcome.bounded_slowdown, 2),
      hint: "bounded",
    },
    (direct || restarts) && {
      label: term("restart", "Restarts"),
      value: number(restarts),
      hint: Boolean(evictions) && [`${number(evictions)} `, term("evicted")],
    },
    lost && { label: term("work lost", "Work lost"), value: lost, hint: lostUnit.join(" ") },
    fragmentation &&
      busiest && {
        label: term("fragmentation", "Fragmentation"),
        value: percent(fragmentation[busiest]),
        hint: `of the ${resourceName(busiest)}`,
      },
    outcome.makespan != null && {
      label: term("makespan", "Makespan"),
      value: seconds(outcome.makespan),
    },
    outcome.fairness != null && {
      label: term("jain's index", "Fairness"),
      value: number(outcome.fairness, 2),
    },
  ]);
}

/** @param {Outcome} outcome */
export function recordedCard({ recorded: waits, recorded_verdict: verdict }) {
  if (!waits) return null;
  const title = ["Against the ", term("recorded wait", "recorded waits")];
  const actions = stateLink("a.button.small", { tab: "jobs", role: null, agent: null }, "See them side by side");
  return card({ title, actions }, h("p", verdict?.replace(/(\d) /g, "$1\u00a0")));
}
