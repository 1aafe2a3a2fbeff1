// What does a round cost?
import { api } from "../../ui/api.js";
import { answer, button, card, stats } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { clock, number, plural, seconds } from "../../ui/format.js";
import { load } from "../../ui/states.js";
import { term } from "../../ui/terms.js";
import { url } from "../../ui/url.js";
import { stateLink } from "../tabs.js";
import { countChart, stageName, timingChart } from "./round-charts.js";
import { roundCostCard } from "./round-cost.js";
import { openRound } from "./round-detail.js";
import { stepsCard } from "./round-steps.js";

const CAVEAT = "These are this engine's CPU times, measured without a profiler.";
const MANY_ROUNDS = 50_000;

const opening = (round) => ({ round, opened: round, offers_page: null });

export async function mount(root, view) {
  const { run, signal } = view;
  const figures = h(".stack.close");
  const detail = h(".stack");
  const title = h("span");
  const open = (round) => url.set(opening(round));
  const contents = `its ${run.direct ? "jobs" : "offers"} and flamegraph`;
  const opener = button(`Open ${contents}`, () => open(view.round), "primary small");
  const stepper = button("Step through it", () => url.set({ step: 1 }), "small");
  const roundCard = card({ title, actions: [stepper, opener] }, figures);
  const steps = h("div");
  const nextStepsView = view.renewable();
  const nextView = view.renewable();

  async function showFigures(round) {
    const state = await api.get(`runs/${run.id}/rounds/${round}/`, null, { signal });
    title.textContent = `Round ${number(round)}, at ${clock(state.time)}`;
    fill(figures, roundFigures(state, run));
    root.dataset.round = round;
  }

  // Opening a round starts reruns, so it takes a click: the slider alone only closes one.
  function showDetail() {
    const inner = nextView();
    opener.hidden = url.number("opened") === view.round;
    if (!opener.hidden) url.set({ offers_page: null }, { replace: true });
    fill(detail, opener.hidden && openRound(inner));
    if (opener.hidden) roundCard.scrollIntoView({ behavior: "smooth", block: "start" });
  }

  function showSteps() {
    const wanted = Boolean(url.get("step"));
    steps.hidden = !wanted;
    if (wanted === stepper.hidden) return;
    stepper.hidden = wanted;
    const inner = nextStepsView();
    fill(steps, wanted && stepsCard(inner));
    if (wanted) scrollTo({ top: 0, behavior: "smooth" });
  }

  async function wholeRun() {
    const timings = await api.get(`runs/${run.id}/timings/`, null, { signal });
    const cost = !run.direct && roundCostCard(view, timings.p50);
    // Whoever follows a link to the estimate has come for that.
    const costFirst = Boolean(url.get("estimate"));
    return [
      costFirst && cost,
      verdict(timings, run),
      card(
        {
          title: ["Time per ", term("round"), !run.direct && [", by ", term("stage")]],
          note: `Click a round to open ${contents}. ${CAVEAT}${run.direct ? " They do not predict a real scheduler's." : ""}`,
        },
        percentiles(timings, run),
        timingChart(view, open),
      ),
      !costFirst && cost,
      countCards(view, timings, open),
    ];
  }

  view.onRound(showFigures);
  const charts = h(".stack");
  // Millions of rounds take a while to sum up, and one round need not wait for that.
  const summed = load(charts, wholeRun, { signal });
  const soon = run.rounds < MANY_ROUNDS && summed;
  await Promise.all([soon, showFigures(view.round)]);
  fill(root, steps, charts, roundCard, detail);
  url.watch(["opened", "round"], showDetail, signal);
  showDetail();
  url.watch(["step"], showSteps, signal);
  showSteps();
}

function countCards(view, { evicted }, open) {
  const counts = (title, name, label) => card({ title }, countChart(view, name, label, open));
  if (!view.run.direct) {
    return h(
      ".columns",
      counts([term("offer", "Offers"), " made"], "offers", "Offers made"),
      counts(["Active ", term("filter", "filters")], "filters", "Active filters"),
    );
  }
  const started = counts([term("job", "Jobs"), " started"], "started", "Jobs started");
  if (!evicted) return started;
  return h(".columns", started, counts(["Jobs ", term("evicted")], "evicted", "Jobs evicted"));
}

function verdict({ p50, slowest }, { direct }) {
  const { round, offers, started } = slowest;
  const done = direct
    ? [started && ` to start ${plural(started, "job")}.`, " and started no job."]
    : [offers && ` to make ${plural(offers, "offer")}.`, " and made no offer."];
  return answer(
    "A typical round takes this engine ",
    h("strong", seconds(p50)),
    ". The slowest was ",
    stateLink("a", opening(round), `round ${number(round)}`),
    ", which took ",
    h("strong", seconds(slowest.seconds)),
    done.find(Boolean),
  );
}

function percentiles({ p50, p95, p99, total, executed, offers, started }, run) {
  const jumped = run.rounds - executed;
  return stats([
    ...Object.entries({ p50, p95, p99 }).map(([name, value]) => ({
      label: term("percentile", name),
      value: seconds(value),
    })),
    run.direct
      ? { label: "Per job started", value: seconds(started ? total / started : null) }
      : { label: "Per offer", value: seconds(offers ? total / offers : null) },
    {
      label: plural(executed, "round"),
      value: seconds(total),
      hint: jumped > 0 && [`${number(jumped)} more `, term("jumped")],
    },
  ]);
}

function roundFigures(state, { direct }) {
  const stages = Object.entries(state.stages).map(
    ([name, time]) => `${stageName(name)} ${seconds(time)}`,
  );
  const jumped = "Nothing could have changed in this round, so it was not run.";
  return [
    stats([
      { label: "Time", value: state.jumped ? term("jumped") : seconds(state.seconds) },
      !direct && { label: term("offer", "Offers"), value: number(state.offers) },
      direct && { label: term("job", "Jobs started"), value: number(state.started) },
      direct && { label: term("evicted", "Jobs evicted"), value: number(state.evicted) },
      { label: "Tasks launched", value: number(state.launched) },
      { label: term("pending", "Tasks pending"), value: number(state.pending) },
      !direct && { label: term("filter", "Active filters"), value: number(state.filters) },
    ]),
    !direct && h("p.note", state.jumped ? jumped : stages.join(" · ")),
  ];
}
