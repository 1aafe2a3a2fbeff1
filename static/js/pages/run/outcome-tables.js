// How each framework and each role fared over the whole run.
import { card, clipped } from "../../ui/controls.js";
import { number, percent, seconds } from "../../ui/format.js";
import { ROLE_COLUMN } from "../../ui/roles.js";
import { table } from "../../ui/table.js";
import { term } from "../../ui/terms.js";
import { stateLink } from "../tabs.js";

/**
 * @typedef {import("./outcome-figures.js").Outcome} Outcome
 * @typedef {{id: number, rounds: number, direct: boolean, roles: string[]}} Run
 */

/**
 * @param {string} key
 * @param {string} title
 * @param {string | null} [meaning] Its entry in the glossary.
 * @param {(value: number) => string} [format]
 */
function column(key, title, meaning, format = number) {
  return { key, title, numeric: true, term: meaning, format: (/** @type {number} */ n) => format(n) };
}

/**
 * @param {Run} run
 * @param {Outcome} outcome
 */
function figureColumns({ direct }, { restarts, recorded }) {
  return [
    direct ? column("jobs", "Jobs", "job") : column("launched", "Launched"),
    column("pending", "Pending", "pending"),
    !direct && column("offers", "Offers", "offer"),
    !direct &&
      column("first_offer_round", "First offer", null, (n) => (n ? `round ${number(n)}` : "never")),
    column("median_wait", "Median wait", null, seconds),
    recorded && column("recorded_median_wait", "Recorded median", "recorded wait", seconds),
    column("p95_wait", "p95 wait", "percentile", seconds),
    direct && column("bounded_slowdown", "Slowdown", "bounded slowdown"),
    restarts && column("restarts", "Restarts", "restart"),
    column("share", "Mean share", "dominant share", percent),
  ].filter(Boolean);
}

/**
 * @param {{run: Run, signal: AbortSignal}} view
 * @param {Outcome} outcome
 */
export function outcomeCards({ run, signal }, outcome) {
  const figures = figureColumns(run, outcome);
  const shared = { sort: run.direct ? "-p95_wait" : "-pending", pageSize: 10, signal };
  /**
   * @param {unknown} _
   * @param {{framework: string, pending: number}} row
   */
  const why = (_, { framework, pending }) =>
    pending > 0 && stateLink("a", { tab: "why", framework, round: run.rounds }, "Why?");
  const frameworks = table({
    ...shared,
    label: "Frameworks",
    source: `runs/${run.id}/framework-outcomes/`,
    columns: [
      { key: "framework", title: "Framework", format: (/** @type {string} */ id) => clipped(id) },
      ...figures,
      { key: "why", numeric: true, format: why },
    ],
    urlKey: "outcomes",
    empty: "This run has no frameworks.",
  });
  const title = [term("framework", "Frameworks"), " over the whole run"];
  const cards = [card({ title }, frameworks.element)];
  if (!run.direct || run.roles.length < 2) return cards;

  const roles = table({
    ...shared,
    label: "Roles",
    source: `runs/${run.id}/role-outcomes/`,
    columns: [
      ROLE_COLUMN,
      ...figures,
    ],
    params: { distinct: true },
    urlKey: "role_outcomes",
  });
  return [card({ title: [term("role", "Roles"), " over the whole run"] }, roles.element), ...cards];
}
