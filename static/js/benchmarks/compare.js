// The verdict between two stored benchmark runs.
import { api } from "../ui/api.js";
import { button, card } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { dateTime } from "../ui/format.js";
import { emptyState, load } from "../ui/states.js";
import { url } from "../ui/url.js";
import { verdictAnswer, verdictCards } from "./results.js";
import { startRun } from "./start.js";
import { machineText, setupText } from "./wording.js";

function side(label, run) {
  const title = [`${label}: `, h("a", { href: run.url }, `${run.benchmark}, run ${run.id}`)];
  return card(
    { title, note: run.note },
    h("p", setupText(run)),
    h("p.note", `${dateTime(run.finished)}, by ${machineText(run)}`),
  );
}

/** Two set-ups can take turns here. Two versions of the code cannot, as only one is installed. */
function inTurns({ baseline, result }) {
  const versus = { engine: baseline.engine, size: baseline.size };
  const { benchmark, engine, size } = result;
  return (
    setupText(baseline) !== setupText(result) &&
    button(
      "Time both again, in turns",
      () => startRun({ benchmark, engine, size, versus }),
      "primary",
    )
  );
}

load(document.getElementById("view"), async (signal) => {
  const pair = { before: url.get("before"), after: url.get("after") };
  if (!pair.before || !pair.after) {
    return card(
      {},
      emptyState(
        "No runs chosen",
        "Open a benchmark, and tick two of its runs.",
        h("a.button", { href: "/benchmarks/" }, "Choose a benchmark"),
      ),
    );
  }
  const found = await api.get("benchmark-runs/compare/", pair, { signal });
  const swapped = url.href({ before: pair.after, after: pair.before });
  fill(
    document.getElementById("actions"),
    h("a.button", { href: swapped }, "Swap sides"),
    inTurns(found),
  );
  return [
    verdictAnswer(found.comparison, `run ${found.before.id}`),
    h(".columns.level", side("Before", found.before), side("After", found.after)),
    verdictCards(found),
  ];
});
