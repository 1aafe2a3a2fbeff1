// How did it go? Findings in words, then the figures and series behind them.
import { api, apiUrl } from "../../ui/api.js";
import { seriesColor } from "../../ui/colors.js";
import { answer, badge, card } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { downloadButton } from "../../ui/download.js";
import { number, percent, plural, resourceName, seconds } from "../../ui/format.js";
import { load } from "../../ui/states.js";
import { term } from "../../ui/terms.js";
import { stateLink } from "../tabs.js";
import { figures, recordedCard } from "./outcome-figures.js";
import { outcomeCards } from "./outcome-tables.js";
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
    card({}, figures(outcome, run)),
    ...(outcome.recorded ? [recordedCard(outcome)] : []),
    h(
      ".columns.level",
      card({ title: term("utilisation", "Utilisation") }, partsChart(view, "utilisation", "Utilisation by resource")),
      card({ title: [term("pending", "Pending"), " and running tasks"] }, taskChart(view)),
    ),
    ...(Object.values(outcome.fragmentation ?? {}).some(Boolean) ? [fragmentationCard(view)] : []),
    card(
      {
        title: [term("dominant share", "Dominant share"), " of the largest roles"],
        note: "Click any chart to move the slider there. Drag across one to zoom.",
      },
      shareChart(view),
    ),
    ...outcomeCards(view, outcome),
  );
}

function verdict({ launched, pending, utilisation, jobs, mean_wait: wait }, run) {
  const [busiest] = Object.entries(utilisation).sort((a, b) => b[1] - a[1]);
  const used =
    busiest?.[1] > 0 &&
    ` On average, tasks used ${percent(busiest[1], 0)} of the cluster's ${resourceName(busiest[0])}.`;
  if (run.direct) {
    return answer(
      `In ${seconds(run.duration)}, the cluster had `,
      h("strong", plural(jobs, "job")),
      wait != null && [", with a mean wait of ", h("strong", seconds(wait))],
      ". ",
      pending
        ? [h("strong", plural(pending, "task was", "tasks were")), " still waiting at the end."]
        : "None was left waiting.",
      used,
    );
  }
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
    used,
  );
}

function findingList({ findings }) {
  if (!findings.length) return h("p.muted", "Nothing stands out in this run.");
  const item = ({ severity, text, round, url }) => {
    const subject = Object.fromEntries(new URL(url, location).searchParams);
    // What an earlier visit chose must not hide what this finding is about.
    const cleared = { framework: null, why_job: null, role: null, resource: null, span: null };
    const state = { ...cleared, ...subject };
    const go = h("span.go", round ? `Round ${number(round)} →` : "Open →");
    return h("li", stateLink("a", state, badge(severity, TONES[severity]), h("span", text), go));
  };
  return h("ul.findings", findings.map(item));
}

function partsChart(view, name, label) {
  const figure = (series) => ({
    traces: series.map((line, index) => steps(line, seriesColor(index))),
    layout: { yaxis: percentAxis(series, 0.25) },
  });
  return seriesChart(view, { name, label, figure, format: percent });
}

function fragmentationCard(view) {
  const title = term("fragmentation", "Fragmentation");
  const note = "What was free while a job waited that would have fitted in the sum of it.";
  return card({ title, note }, partsChart(view, "fragmentation", "Fragmentation by resource"));
}

function taskChart(view) {
  const figure = ([pending, running]) => ({
    traces: [steps(pending, seriesColor(5), { filled: true }), steps(running, seriesColor(0))],
    layout: { yaxis: countAxis([pending, running]) },
  });
  return seriesChart(view, { name: "tasks", label: "Pending and running tasks", figure });
}
