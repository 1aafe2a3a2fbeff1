// One benchmark run: its progress, and then what it measured.
import { api, apiUrl } from "../ui/api.js";
import { button, card } from "../ui/controls.js";
import { deleteButton } from "../ui/deletion.js";
import { fill, h, pageData } from "../ui/dom.js";
import { dateTime } from "../ui/format.js";
import { finished } from "../ui/jobs.js";
import { load } from "../ui/states.js";
import {
  growthAnswer,
  growthCard,
  resultAnswer,
  resultCards,
  verdictAnswer,
  verdictCards,
} from "./results.js";
import { startRun } from "./start.js";
import { changeText, machineText, otherSide, setupText, strong } from "./wording.js";

const path = `benchmark-runs/${pageData().id}/`;
const view = document.getElementById("view");

function showActions({ benchmark, engine, size, repeats, warmups, grow, versus, status, id }) {
  fill(
    document.getElementById("actions"),
    status === "done" &&
      h("a.button", { href: apiUrl(`${path}download/`), download: "" }, "Download JSON"),
    button(
      "Run again",
      () => startRun({ benchmark, engine, size, repeats, warmups, grow, versus }),
      "primary",
    ),
    deleteButton({ path, what: `run ${id}`, then: `/benchmarks/history/${benchmark}/` }),
  );
}

function cards(run) {
  const { findings, summary } = run;
  if (findings.growth) return [growthAnswer(findings.growth), growthCard(findings.growth)];
  if (findings.comparison)
    return [verdictAnswer(findings.comparison, otherSide(run)), verdictCards(findings)];
  const href = `/benchmarks/compare/?before=${summary.previous}&after=${run.id}`;
  const since = summary.previous && [
    "Against ",
    h("a", { href }, "the run before"),
    ": ",
    strong(changeText(summary.change)),
    ".",
  ];
  return [resultAnswer(findings.result, since), resultCards(findings.result)];
}

load(view, async (signal) => {
  let run = await api.get(path, null, { signal });
  showActions(run);
  const progress = h("div");
  fill(view, card({ title: setupText(run) }, progress));
  run = await finished(progress, path, run, { label: "Benchmarking", signal });
  showActions(run);
  const before = run.versus ? `Before: ${setupText(run.versus)}. After: ` : "";
  const method = `${before}${setupText(run)}. CPU time, measured ${dateTime(run.finished)} by ${machineText(run)}.`;
  return [cards(run), h("p.note", method)];
});
