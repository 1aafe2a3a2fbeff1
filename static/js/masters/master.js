// Why is my master slow?
import { api } from "../ui/api.js";
import { answer, badge, button, card, notice, stats } from "../ui/controls.js";
import { deleteButton } from "../ui/deletion.js";
import { fill, h, pageData } from "../ui/dom.js";
import { number, percent, seconds } from "../ui/format.js";
import { scenarioUrl } from "../ui/links.js";
import { load } from "../ui/states.js";
import { explained, term } from "../ui/terms.js";
import { url } from "../ui/url.js";
import { logCharts } from "./charts.js";
import { frameworksCard } from "./frameworks.js";
import { masterDropZone } from "./upload.js";

/**
 * @typedef {{p50: number, p99: number | null, max: number | null}} TimeSpread
 * @typedef {{topic: string, is_fault: boolean, text: string, advice: string}} MasterFinding
 *
 * @typedef {object} MasterSummary
 * @property {string} headline
 * @property {MasterFinding[]} findings
 * @property {number | null} rounds
 * @property {TimeSpread | null} round_seconds
 * @property {TimeSpread | null} full_round_seconds
 * @property {TimeSpread | null} backlog_seconds
 * @property {number} offers
 * @property {number} declines
 * @property {number} revives
 * @property {"log" | "metrics"} counted_in
 * @property {import("./charts.js").LogFigures | null} log
 * @property {{uptime: number | null} | null} metrics
 * @property {string[]} warnings
 */

const BACKLOG =
  "How long work waits in the allocator's queue. The allocator does one thing at a time, so calls and further rounds queue behind a long round.";

/** @type {{id: number, scenario: number | null, revision: number | null}} */
const { id, scenario, revision } = pageData();
const path = `masters/${id}/`;

/** @param {MasterSummary} summary */
function covers({ log, metrics }) {
  const parts = [
    log && `A log of ${seconds(log.seconds)}, from ${log.start} to ${log.end}`,
    metrics && `Metrics${metrics.uptime ? ` after ${seconds(metrics.uptime)} of uptime` : ""}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

/** @param {MasterSummary} summary */
function figures(summary) {
  const { log, offers, declines, revives, backlog_seconds: backlog } = summary;
  const round = summary.full_round_seconds ?? summary.round_seconds;
  /** @param {TimeSpread | null} spread */
  const worst = (spread) =>
    spread?.max != null && `p99 ${seconds(spread.p99)}, longest ${seconds(spread.max)}`;
  return stats([
    {
      label: term("round", "Median round"),
      value: seconds(round?.p50),
      hint: round ? worst(round) : "not in these files",
    },
    summary.rounds && {
      label: "Rounds",
      value: number(summary.rounds),
      hint: log?.busy != null && `${percent(log.busy, 0)} of the time`,
    },
    {
      label: explained("Backlog", BACKLOG),
      value: seconds(backlog?.p50),
      hint: backlog ? worst(backlog) : "not in these files",
    },
    offers > 0 && {
      label: term("offer", "Offers"),
      value: number(offers),
      hint: `${percent(Math.min(declines / offers, 1), 0)} declined`,
    },
    offers + revives > 0 && { label: "Revives", value: number(revives) },
  ]);
}

/** @param {MasterFinding} finding */
function findingItem({ topic, is_fault: isFault, text, advice }) {
  const label = badge(topic, isFault ? "warn" : undefined);
  return h("li", label, h("div", h("p", text), advice && h("p.note", advice)));
}

async function runScenario() {
  const run = await api.post("runs/", { scenario, revision });
  url.open(`/runs/${run.id}/?tab=rounds&estimate=remedies`);
}

/** Only a dump has the roles, quota and reservations that make up the rest of a round's cost. */
function nextStep() {
  const title = "What would shorten the rounds?";
  if (!scenario || !revision) {
    const note =
      "Add the master's /state, and /roles or /quota. They become a scenario whose frameworks behave as measured here, on which changes can be tried.";
    const hint = "A log or /metrics/snapshot can be added too.";
    return card({ title, note }, masterDropZone({ title: "Drop its dumps here", hint, master: id }));
  }
  const note =
    "Its scenario's frameworks behave as measured here. A run splits a round's cost by cause, and tries changes.";
  const actions = [
    h("a.button", { href: scenarioUrl(scenario, revision) }, "See the scenario"),
    button("Find the cause and a remedy", runScenario, "primary"),
  ];
  return card({ title, note, actions });
}

async function content() {
  /** @type {MasterSummary} */
  const summary = await api.get(`${path}summary/`);
  fill(document.getElementById("covers"), covers(summary));
  return [
    answer(summary.headline),
    summary.warnings.map((text) => notice("warn", text)),
    card({}, figures(summary)),
    card({ title: "Findings" }, h("ul.master-findings", summary.findings.map(findingItem))),
    nextStep(),
    logCharts(summary.log),
    frameworksCard(id, summary.counted_in),
  ];
}

const actions = document.getElementById("master-actions");
fill(actions, deleteButton({ path, what: "this report", then: "/masters/" }));
load(document.getElementById("master"), content, { label: "Loading the figures" });
