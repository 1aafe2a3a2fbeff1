// How did it go? Findings in words, then the figures and series behind them.
import { api, apiUrl } from "../../ui/api.js";
import { seriesColor } from "../../ui/colors.js";
import { answer, badge, card, clipped, stats } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { downloadButton } from "../../ui/download.js";
import { number, percent, plural, resourceName, seconds } from "../../ui/format.js";
import { load } from "../../ui/states.js";
import { table } from "../../ui/table.js";
import { term } from "../../ui/terms.js";
import { stateLink } from "../tabs.js";
import { countAxis, percentAxis, seriesChart, steps } from "./series-chart.js";
import { shareChart } from "./share-chart.js";

const TONES = { problem: "bad", warning: "warn" };

export async function mount(root, view) {
  const { run, signal } = view;
  const read = (route) => api.get(`runs/${run.id}/${route}/`, null, { signal });
  const outcome = await read("outcome");
  const findings = h("div");
  const csv = apiUrl(`runs/${run.id}/findings/`, { format: "csv" });
  const actions = downloadButton("Findings", csv);
  fill(root, verdict(outcome, run), card({ title: "Findings", actions }, findings));
  // The charts wait for the findings, which they would otherwise slow down and then be pushed by.
  const label = "Looking for what went wrong";
  await load(findings, async () => findingList(await read("findings")), { label, signal });
  signal.throwIfAborted();
  root.append(
    card({}, figures(outcome)),
    h(
      ".columns.level",
      card({ title: term("utilisation", "Utilisation") }, utilisationChart(view)),
      card({ title: [term("pending", "Pending"), " and running tasks"] }, taskChart(view)),
    ),
    card(
      {
        title: [term("dominant share", "Dominant share"), " of the largest roles"],
        note: "Click any chart to move the slider there. Drag across one to zoom.",
      },
      shareChart(view),
    ),
    card({ title: [term("framework", "Frameworks"), " over the whole run"] }, frameworkTable(view)),
  );
}

function verdict({ launched, pending, utilisation }, run) {
  const [busiest] = Object.entries(utilisation).sort((a, b) => b[1] - a[1]);
  return answer(
    `In ${seconds(run.duration)}, `,
    h("strong", launched ? `${plural(launched, "task")} launched` : "no new task launched"),
    pending
      ? [
          " and ",
          h("strong", `${number(pending)} ${pending === 1 ? "was" : "were"} still waiting`),
          " at the end.",
        ]
      : " and none was left waiting.",
    busiest?.[1] > 0 &&
      ` On average, tasks used ${percent(busiest[1], 0)} of the cluster's ${resourceName(busiest[0])}.`,
  );
}

function findingList({ findings }) {
  if (!findings.length) return h("p.muted", "Nothing stands out in this run.");
  const item = ({ severity, text, round, url }) => {
    const subject = Object.fromEntries(new URL(url, location).searchParams);
    // What an earlier visit chose must not hide what this finding is about.
    const state = { framework: null, role: null, resource: null, span: null, ...subject };
    const go = h("span.go", round ? `Round ${number(round)} →` : "Open →");
    return h("li", stateLink("a", state, badge(severity, TONES[severity]), h("span", text), go));
  };
  return h("ul.findings", findings.map(item));
}

function figures(outcome) {
  return stats([
    { label: term("offer", "Offers"), value: number(outcome.offers) },
    { label: "Tasks finished", value: number(outcome.finished) },
    { label: "Median wait", value: seconds(outcome.median_wait) },
    { label: [term("percentile", "p95"), " wait"], value: seconds(outcome.p95_wait) },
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

function utilisationChart(view) {
  const figure = (series) => ({
    traces: series.map((line, index) => steps(line, seriesColor(index))),
    layout: { yaxis: percentAxis(series, 0.25) },
  });
  const label = "Utilisation by resource";
  return seriesChart(view, { name: "utilisation", label, figure, format: percent });
}

function taskChart(view) {
  const figure = ([pending, running]) => ({
    traces: [steps(pending, seriesColor(5), { filled: true }), steps(running, seriesColor(0))],
    layout: { yaxis: countAxis([pending, running]) },
  });
  return seriesChart(view, { name: "tasks", label: "Pending and running tasks", figure });
}

function frameworkTable({ run, signal }) {
  const why = (_, { framework, pending }) =>
    pending > 0 && stateLink("a", { tab: "why", framework, round: null }, "Why?");
  const columns = [
    { key: "framework", title: "Framework", format: (name) => clipped(name) },
    { key: "launched", title: "Launched", numeric: true },
    { key: "pending", title: "Pending", numeric: true, term: "pending" },
    { key: "offers", title: "Offers", numeric: true, term: "offer" },
    {
      key: "first_offer_round",
      title: "First offer",
      numeric: true,
      format: (round) => (round ? `round ${number(round)}` : "never"),
    },
    { key: "median_wait", title: "Median wait", numeric: true, format: seconds },
    { key: "p95_wait", title: "p95 wait", numeric: true, term: "percentile", format: seconds },
    {
      key: "share",
      title: "Mean share",
      numeric: true,
      term: "dominant share",
      format: (share) => percent(share),
    },
    { key: "why", numeric: true, format: why },
  ];
  const source = `runs/${run.id}/framework-outcomes/`;
  return table({
    label: "Frameworks",
    source,
    columns,
    sort: "-pending",
    pageSize: 10,
    urlKey: "outcomes",
    empty: "This run has no frameworks.",
    signal,
  }).element;
}
