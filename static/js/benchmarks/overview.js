// The Benchmarks page: is it getting faster?
import { api } from "../ui/api.js";
import { answer, button, card } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { ago, list, seconds } from "../ui/format.js";
import { load } from "../ui/states.js";
import { table } from "../ui/table.js";
import { logsCard } from "./log-import.js";
import { startRun } from "./start.js";
import { changeBadge, setupText, strong } from "./wording.js";

function trend(rows) {
  const judged = rows.filter((row) => row.change);
  if (!rows.some((row) => row.latest))
    return answer(
      "Nothing has been timed here yet. Run a benchmark to start its history, or open a case study.",
    );
  if (!judged.length)
    return answer(
      "The latest runs have no verdict yet. Run one again at the same size to see whether it has changed.",
    );
  const moved = ["slower", "faster"].flatMap((verdict) => {
    const names = judged.filter((row) => row.verdict === verdict).map((row) => row.name);
    return names.length
      ? [[`${list(names)} ${names.length > 1 ? "are" : "is"} `, strong(verdict)]]
      : [];
  });
  if (!moved.length)
    return answer(
      "There is ",
      strong("no clear change"),
      ` in ${list(judged.map((row) => row.name))} since the run before.`,
    );
  return answer("Since the run before, ", moved[0], moved[1] && [", and ", moved[1]], ".");
}

function flattened(benchmark) {
  const summary = benchmark.latest?.summary;
  const change = summary?.previous ? summary.change : null;
  const { median, seconds_per_offer } = summary ?? {};
  return {
    ...benchmark,
    median,
    seconds_per_offer,
    change,
    verdict: change?.verdict,
    finished: benchmark.latest?.finished,
  };
}

/** At the size and with the engine that the row shows, since only like runs get a verdict. */
const runAgain = ({ name, latest }) =>
  startRun({ benchmark: name, size: latest?.size, engine: latest?.engine });

const COLUMNS = [
  {
    key: "name",
    title: "Benchmark",
    format: (name, row) =>
      h(
        ".benchmark-name",
        h("a", { href: `/benchmarks/history/${name}/` }, name),
        h("small.minor", row.description),
      ),
  },
  {
    key: "finished",
    title: "Latest run",
    minor: true,
    format: (when, { latest }) =>
      latest
        ? h(
            ".benchmark-name",
            h("a", { href: latest.url }, ago(when)),
            h("small", setupText(latest)),
          )
        : h("span.muted", "never"),
  },
  { key: "median", title: "Median", numeric: true, format: seconds },
  { key: "seconds_per_offer", title: "Per offer", numeric: true, minor: true, format: seconds },
  {
    key: "verdict",
    title: "Since the run before",
    minor: true,
    format: (_, row) => row.change && changeBadge(row.change),
  },
  {
    key: "run",
    numeric: true,
    format: (_, row) =>
      Object.assign(
        button("Run", () => runAgain(row), "small"),
        { ariaLabel: `Run ${row.name}` },
      ),
  },
];

load(document.getElementById("view"), async (signal) => {
  const rows = (await api.get("benchmarks/", null, { signal })).results.map(flattened);
  const note =
    "Five workloads for the whole allocator, and three micro-benchmarks of resource arithmetic. These are this engine's times, not a C++ master's.";
  return [
    trend(rows),
    card(
      { title: "Offerscope's engine", note },
      table({ label: "Benchmarks", rows, columns: COLUMNS, search: false }).element,
    ),
  ];
});
fill(document.getElementById("logs"), logsCard());
