// One round, step by step. It follows the slider, and `step` in the URL says where the reader is.
import { api, apiUrl } from "../../ui/api.js";
import { badge, button, card, notice } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { number, percent, resourceName } from "../../ui/format.js";
import { followJob } from "../../ui/jobs.js";
import { roleChip, roleColor } from "../../ui/roles.js";
import { load } from "../../ui/states.js";
import { term } from "../../ui/terms.js";
import { url } from "../../ui/url.js";
import { costOfRepeating, isSlowToRepeat } from "./long-run.js";
import { jobEvents } from "./round-detail.js";

/**
 * @typedef {{name: string, role: string, weight: number, is_chosen: boolean, before: number,
 *   after: number, resource: string | null}} Share
 * @typedef {{kind: keyof typeof KINDS, decision: string, reasons: string[], passed_over: string[],
 *   more_passed_over: number, shares: Share[]}} Step
 * @typedef {{steps: Step[], notes: string[], complete: boolean}} Steps
 * @typedef {{run: {id: number, rounds: number, direct: boolean, started: string, finished: string},
 *   round: number, signal: AbortSignal, onRound: (listener: (round: number) => unknown) => void}} View
 */

const KINDS = {
  offer: ["offer", "good"],
  answer: ["answer", ""],
  start: ["start", "good"],
  backfill: ["backfill", "good"],
  evict: ["evict", "bad"],
  head: ["head", "warn"],
  nobody: ["waits", "warn"],
};
const LAST = 999;
const CUT_SHORT = "This round is too large to tell whole, so these are only its first steps.";

/** @param {View} view */
export function stepsCard(view) {
  const { run, signal } = view;
  const [title, position, body] = [h("span"), h("span.note", { role: "status" }), h("div")];
  const [list, detail] = [h("ol.step-list"), h(".step-detail")];
  const download = h("a.button.small.quiet.steps-download", { download: "" }, "JSON");
  /** @type {Step[] | null} */
  let steps = null;
  let shownRound = view.round;
  const [askedRound, isSlow] = [view.round, isSlowToRepeat(run)];
  const current = () => Math.max(1, Math.min(Math.round(url.number("step", 1)), steps?.length ?? 1));

  /** @param {number} by */
  function move(by) {
    if (!steps) return;
    const step = current() + by;
    const round = shownRound + by;
    if (step >= 1 && step <= steps.length) url.set({ step });
    else if (round >= 1 && round <= run.rounds) url.set({ round, step: by > 0 ? 1 : LAST });
  }

  function showStep() {
    if (!steps || shownRound !== view.round || !url.get("step")) return;
    const at = current();
    url.set({ step: at }, { replace: true });
    position.textContent = steps.length ? `Step ${at} of ${steps.length}` : "";
    if (!steps.length) return;
    const buttons = list.querySelectorAll("button");
    for (const [index, each] of buttons.entries()) each.ariaCurrent = index + 1 === at ? "step" : null;
    const { offsetTop, offsetHeight } = buttons[at - 1];
    list.scrollTop = offsetTop - (list.clientHeight - offsetHeight) / 2;
    fill(detail, stepDetail(steps[at - 1]));
  }

  /**
   * What the recording has, for the minutes until there are steps. Returns a place for progress.
   * @param {number} round
   * @param {AbortSignal} signal
   */
  function showRecorded(round, signal) {
    const progress = h("div");
    const why = `The order of its decisions, and their reasons, are not stored. ${costOfRepeating(run, round)}`;
    const jobs = run.direct && [h("h3", "What it started and stopped"), jobEvents({ run, signal }, round)];
    fill(body, h(".stack.close", h("p.note", why), progress, jobs));
    return progress;
  }

  /** @param {number} round */
  async function showRound(round) {
    const path = `runs/${run.id}/rounds/${round}/`;
    steps = null;
    title.textContent = `Round ${number(round)}, step by step`;
    position.textContent = "";
    Object.assign(download, { href: apiUrl(`${path}steps/`), download: `round-${round}.json` });
    /** @param {AbortSignal} signal also aborted when another round is asked for */
    const produce = async (signal) => {
      const progress = isSlow ? showRecorded(round, signal) : body;
      if (isSlow && round !== askedRound) {
        await new Promise((start) => fill(progress, button("Work out its steps", start, "primary")));
      }
      const job = await api.post(`${path}rerun/`, {}, { signal });
      await followJob(progress, job, { label: `Running up to round ${number(round)} again`, signal });
      /** @type {[{mismatch: string}, Steps]} */
      const [{ mismatch }, found] = await Promise.all([
        api.get(`${path}rerun/`, null, { signal }),
        api.get(`${path}steps/`, null, { signal }),
      ]);
      signal.throwIfAborted();
      [steps, shownRound] = [found.steps, round];
      fill(list, steps.map(listed));
      const notes = [...found.notes, ...(found.complete ? [] : [CUT_SHORT])];
      return h(
        ".stack.close",
        mismatch ? notice("warn", mismatch) : null,
        steps.length > 0 && h(".steps", list, detail),
        h("p.note", notes.join(" ") || (steps.length ? "" : "Nobody is in line for anything.")),
      );
    };
    await load(body, produce, { signal });
    showStep();
  }

  const actions = [
    position,
    button("Previous", () => move(-1), "small"),
    button("Next", () => move(1), "primary small"),
    download,
    button("Close", () => url.set({ step: null }), "small quiet"),
  ];
  body.classList.add("steps-body");
  view.onRound(isSlow ? (round) => void showRound(round) : showRound);
  url.watch(["step"], showStep, signal);
  void showRound(view.round);
  return card({ title, actions }, body);
}

/**
 * @param {Step} step
 * @param {number} index
 */
function listed({ kind, decision }, index) {
  const [label, tone] = KINDS[kind];
  const onclick = () => url.set({ step: index + 1 });
  return h("li", h("button", { type: "button", onclick }, badge(label, tone), h("span", decision)));
}

/** @param {Step} step */
function stepDetail({ kind, decision, reasons, passed_over: passed, more_passed_over: more, shares }) {
  const passedOver = [...passed, ...(more ? [`And ${number(more)} more.`] : [])];
  const largest = Math.max(0, ...shares.flatMap(({ before, after }) => [before, after]));
  // Among many roles every share is small, and would not be seen to move against the whole cluster.
  const scale = [0.001, 0.01, 0.05].find((end) => largest > 0 && largest <= end) ?? 1;
  return [
    h("p.step-decision", decision),
    reasons.map((reason) => h("p", reason)),
    passed.length > 0 && [h("h3", "Passed over"), h("ul", passedOver.map((text) => h("li", text)))],
    shares.length > 0 && [h("h3", term("dominant share", "Dominant shares")), shareBars(shares, scale)],
    shares.length > 0 &&
      h(
        "p.note",
        "The mark is where a share stood before this step.",
        scale < 1 && ` The bars end at ${percent(scale)}.`,
        kind === "offer" && " What is on offer counts as held, until it is declined.",
      ),
  ];
}

/**
 * @param {Share[]} shares
 * @param {number} scale the share at which a bar ends
 */
function shareBars(shares, scale) {
  const decimals = scale <= 0.001 ? 3 : scale <= 0.01 ? 2 : 1;
  return h(
    ".step-shares",
    shares.map(({ name, role, weight, is_chosen: chosen, before, after, resource }) => {
      const style = {
        "--color": roleColor(role),
        "--before": `${(100 * before) / scale}%`,
        "--after": `${(100 * after) / scale}%`,
      };
      const change = before === after ? "" : `${percent(before, decimals)} → `;
      const of = resource ? ` of ${resourceName(resource)}` : "";
      return [
        h(chosen ? "strong" : "span", roleChip(role, name), weight !== 1 && h("small", ` weight ${number(weight)}`)),
        h("span.step-bar", { style, "aria-hidden": "true" }),
        h("span.step-figure", change, h("strong", percent(after, decimals)), of),
      ];
    }),
  );
}
