// What the rounds would cost a real Mesos master, why, and what would shorten them.
import { api } from "../../ui/api.js";
import { loadStyles } from "../../ui/assets.js";
import { chart, timeAxis } from "../../ui/chart.js";
import { seriesColor } from "../../ui/colors.js";
import { button, card, notice, stats } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { number, percent, plural, seconds } from "../../ui/format.js";
import { followJob } from "../../ui/jobs.js";
import { load } from "../../ui/states.js";
import { capitalised } from "../../ui/text.js";
import { url } from "../../ui/url.js";
import { startComparison } from "../start-run.js";
import { stateLink } from "../tabs.js";

/**
 * @typedef {{label: string, meaning: string, case_study: string | null, seconds: number,
 *   fraction: number}} Part
 * @typedef {{sentence: string, trust: string, mismatch: string, mean: number, seconds: number,
 *   slowest_round: number, slowest_seconds: number, parts: Part[], rounds: number[],
 *   values: number[]}} Costs
 * @typedef {{change: string, gain: string, cost: string, is_costly: boolean, seeds: number}} Remedy
 * @typedef {{run: {id: number}, round: number, signal: AbortSignal,
 *   onRound: (show: (round: number) => Promise<void>) => void}} View
 */

const NOTE = "Our engine skips most of what Mesos does in a round, but that work can be counted.";

/** @param {number} time More digits would claim too much. */
const about = (time) => seconds(Number(time.toPrecision(2)));

/**
 * @param {View} view
 * @param {number} ownTime What this engine typically took.
 */
export function roundCostCard(view, ownTime) {
  const body = h(".stack");
  const show = () => {
    url.set({ estimate: url.get("estimate") || 1 }, { replace: true });
    load(body, () => estimate(body, view, ownTime), { signal: view.signal });
  };
  if (url.get("estimate")) show();
  else {
    const ask = button("Estimate it", show, "primary");
    fill(body, h(".row", ask, h("p.muted", "This repeats the run once.")));
  }
  return card({ title: "How long would a round take on Mesos?", note: NOTE }, body);
}

/**
 * @param {HTMLElement} holder
 * @param {View} view
 * @param {boolean} remedies
 */
async function work(holder, { run, signal }, remedies) {
  const job = await api.post(`runs/${run.id}/round-cost/jobs/`, { remedies }, { signal });
  await followJob(holder, job, { label: remedies ? "Trying remedies" : "Estimating", signal });
  return api.get(`runs/${run.id}/round-cost/${remedies ? "remedies/" : ""}`, null, { signal });
}

/**
 * @param {HTMLElement} holder
 * @param {View} view
 * @param {number} ownTime
 */
async function estimate(holder, view, ownTime) {
  const { run, signal } = view;
  /** @type {Costs} */
  const costs = await work(holder, view, false);
  const split = h(".table-scroll");
  /** @param {number} round */
  const showRound = async (round) => {
    const ofRound = await api.get(`runs/${run.id}/round-cost/`, { round }, { signal });
    fill(split, causes(costs.parts, ofRound.parts, round));
  };
  view.onRound(showRound);
  await showRound(view.round);
  const slowest = costs.slowest_round;
  return [
    costs.mismatch ? notice("warn", costs.mismatch) : null,
    h("p", h("strong", costs.sentence)),
    stats([
      { label: "Mesos, on average", value: about(costs.mean) },
      {
        label: "Mesos, at its slowest",
        value: about(costs.slowest_seconds),
        hint: stateLink("a", { round: slowest }, `round ${number(slowest)}`),
      },
      { label: "This engine, typically", value: seconds(ownTime) },
    ]),
    h("p.note", costs.trust),
    costChart(costs, signal),
    split,
    remedySearch(view),
  ];
}

/**
 * @param {Costs} costs
 * @param {AbortSignal} signal
 */
function costChart({ rounds, values, slowest_seconds: slowest }, signal) {
  const { scale, suffix } = timeAxis(slowest);
  /** @param {number} x */
  const onClickAt = (x) => {
    url.set({ round: Math.min(Math.max(Math.round(x), 1), Math.max(...rounds)) });
  };
  const label = "Estimated time per round on Mesos";
  const figure = chart({ label, height: 190, onClickAt, signal });
  const line = { color: seriesColor(1), shape: "hv" };
  const y = values.map((time) => time * scale);
  figure.draw([{ name: "Mesos", x: rounds, y, mode: "lines", fill: "tozeroy", line }], {
    showlegend: false,
    xaxis: { title: { text: "round" } },
    yaxis: { ticksuffix: suffix, rangemode: "tozero" },
  });
  return figure.element;
}

/**
 * @param {Part[]} parts Of the mean round.
 * @param {Part[]} ofRound
 * @param {number} round
 */
function causes(parts, ofRound, round) {
  const row = (/** @type {Part} */ part) => {
    const study = part.case_study && [
      " ",
      h("a", { href: `/benchmarks/cases/${part.case_study}/` }, "Case study"),
    ];
    const now = ofRound.find(({ label }) => label === part.label);
    const title = capitalised(part.label);
    return h(
      "tr",
      h("td", h("strong", title), h("p.note", part.meaning, study)),
      h("td.num", percent(part.fraction)),
      h("td.num", about(part.seconds)),
      h("td.num", now ? about(now.seconds) : "–"),
    );
  };
  const headings = ["Part", "On average", `In round ${number(round)}`];
  return h(
    "table.data.round-causes",
    { "aria-label": "Why a round is slow" },
    h("thead", h("tr", h("th", "Why a round is slow"), headings.map((text) => h("th.num", text)))),
    h("tbody", parts.map(row)),
  );
}

/** @param {View} view */
function remedySearch(view) {
  const body = h(".stack.close");
  const search = () => {
    url.set({ estimate: "remedies" }, { replace: true });
    const produce = async () => {
      await loadStyles("css/analyses.css");
      return remedyList(view, await work(body, view, true));
    };
    load(body, produce, { signal: view.signal });
  };
  if (url.get("estimate") === "remedies") search();
  else fill(body, h(".row", button("Find what shortens them", search, "primary")));
  return body;
}

/**
 * @param {View} view
 * @param {{remedies: Remedy[], tried: string[]}} found
 */
function remedyList({ run }, { remedies, tried }) {
  const item = (/** @type {Remedy} */ remedy, /** @type {number} */ place) => {
    const apply = async () => {
      const after = await api.post(`runs/${run.id}/round-cost/remedies/${place}/`);
      await startComparison({ before_run: run.id, after_run: after.run });
    };
    const proof = remedy.seeds > 1 ? `reruns on ${plural(remedy.seeds, "seed")}` : "a rerun";
    return h(
      "li",
      h(
        "div",
        h("h3", remedy.change),
        h("p", h("strong", remedy.gain), ` Proven by ${proof}.`),
        h(remedy.is_costly ? "p.toned.warn" : "p.muted", remedy.cost),
      ),
      button("Apply and compare", apply, place ? "small" : "primary small"),
    );
  };
  return [
    remedies.length
      ? h("ol.remedies", remedies.map(item))
      : h("p", h("strong", "No change that we know to try shortens a round by a tenth.")),
    tried.length ? h("p.note", `Tried, and saved too little: ${tried.join("; ")}.`) : null,
  ];
}
