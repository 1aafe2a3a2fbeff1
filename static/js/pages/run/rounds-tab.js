// What does a round cost?
import { api } from "../../ui/api.js";
import { answer, button, card, stats } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { number, plural, seconds } from "../../ui/format.js";
import { term } from "../../ui/terms.js";
import { url } from "../../ui/url.js";
import { stateLink } from "../tabs.js";
import { countChart, stageName, timingChart } from "./round-charts.js";
import { openRound } from "./round-detail.js";

const CAVEAT =
  "These are this engine's timings, measured without a profiler. They do not predict a C++ master's.";

const opening = (round) => ({ round, opened: round, offers_page: null });

export async function mount(root, view) {
  const { run, signal } = view;
  const figures = h(".stack.close");
  const detail = h(".stack");
  const title = h("span");
  const open = (round) => url.set(opening(round));
  const opener = button("Open its offers and flamegraph", () => open(view.round), "primary small");
  const roundCard = card({ title, actions: opener }, figures);
  const nextView = view.renewable();

  async function showFigures(round) {
    const state = await api.get(`runs/${run.id}/rounds/${round}/`, null, { signal });
    title.textContent = `Round ${number(round)}`;
    fill(figures, roundFigures(state));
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

  view.onRound(showFigures);
  const [timings] = await Promise.all([
    api.get(`runs/${run.id}/timings/`, null, { signal }),
    showFigures(view.round),
  ]);
  fill(
    root,
    verdict(timings),
    card(
      {
        title: ["Time per ", term("round"), ", by ", term("stage")],
        note: `Click a round to open its offers and flamegraph. ${CAVEAT}`,
      },
      percentiles(timings, run),
      timingChart(view, open),
    ),
    h(
      ".columns",
      card(
        { title: [term("offer", "Offers"), " made"] },
        countChart(view, "offers", "Offers made", open),
      ),
      card(
        { title: ["Active ", term("filter", "filters")] },
        countChart(view, "filters", "Active filters", open),
      ),
    ),
    roundCard,
    detail,
  );
  url.watch(["opened", "round"], showDetail, signal);
  showDetail();
}

function verdict({ p50, slowest }) {
  const { round } = slowest;
  return answer(
    "A typical round takes ",
    h("strong", seconds(p50)),
    ". The slowest was ",
    stateLink("a", opening(round), `round ${number(round)}`),
    ", which took ",
    h("strong", seconds(slowest.seconds)),
    slowest.offers ? ` to make ${plural(slowest.offers, "offer")}.` : " and made no offer.",
  );
}

function percentiles({ p50, p95, p99, total, executed, offers }, run) {
  const jumped = run.rounds - executed;
  return stats([
    ...Object.entries({ p50, p95, p99 }).map(([name, value]) => ({
      label: term("percentile", name),
      value: seconds(value),
    })),
    { label: "Per offer", value: seconds(offers ? total / offers : null) },
    {
      label: plural(executed, "round"),
      value: seconds(total),
      hint: jumped > 0 && [`${number(jumped)} more `, term("jumped")],
    },
  ]);
}

function roundFigures(state) {
  const stages = Object.entries(state.stages).map(
    ([name, time]) => `${stageName(name)} ${seconds(time)}`,
  );
  return [
    stats([
      { label: "Time", value: state.jumped ? term("jumped") : seconds(state.seconds) },
      { label: term("offer", "Offers"), value: number(state.offers) },
      { label: "Tasks launched", value: number(state.launched) },
      { label: term("pending", "Tasks pending"), value: number(state.pending) },
      { label: term("filter", "Active filters"), value: number(state.filters) },
    ]),
    h(
      "p.note",
      state.jumped
        ? "Nothing could have changed in this round, so it was not run."
        : stages.join(" · "),
    ),
  ];
}
