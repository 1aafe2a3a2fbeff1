// A benchmark's runs, of which any two can be ticked for a verdict.
import { button, card, clipped } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { ago, seconds } from "../ui/format.js";
import { statusBadge } from "../ui/jobs.js";
import { table } from "../ui/table.js";
import { url } from "../ui/url.js";
import { changeBadge, exponent, otherSide, setupText } from "./wording.js";

function outcome(_, run) {
  const { status, summary, versus } = run;
  if (status !== "done") return statusBadge(status);
  if (summary.axis) return `exponent ${exponent(summary.exponent)} in ${summary.axis}`;
  return (
    summary.change && [
      changeBadge(summary.change),
      h(
        "span.muted.small",
        versus ? ` in turns with ${otherSide(run)}` : ` against run ${summary.previous}`,
      ),
    ]
  );
}

export function runsCard(benchmark) {
  const picked = new Set(url.get("ticked")?.match(/\d+/g)?.map(Number));
  const open = () => {
    const [before, after] = [...picked].sort((a, b) => a - b);
    location.assign(`/benchmarks/compare/?before=${before}&after=${after}`);
  };
  const compare = button("Compare two", open, "small");
  compare.disabled = picked.size !== 2;
  function picker(_, run) {
    const onchange = (event) => {
      picked[event.target.checked ? "add" : "delete"](run.id);
      compare.disabled = picked.size !== 2;
      url.set({ ticked: [...picked].join("-") }, { replace: true });
    };
    return (
      run.status === "done" &&
      h("input", {
        type: "checkbox",
        checked: picked.has(run.id),
        "aria-label": `Compare run ${run.id}`,
        onchange,
      })
    );
  }
  const columns = [
    { key: "pick", label: "Compare", format: picker },
    { key: "id", title: "Run", format: (id, run) => h("a", { href: run.url }, id) },
    { key: "size", title: "Set-up", sortable: false, format: (_, run) => setupText(run) },
    {
      key: "median",
      title: "Median",
      numeric: true,
      sortable: false,
      format: (_, run) => seconds(run.summary?.median),
    },
    { key: "status", title: "Outcome", sortable: false, minor: true, format: outcome },
    { key: "note", title: "Note", minor: true, format: (note) => note && clipped(note) },
    { key: "created", title: "When", numeric: true, minor: true, format: ago },
  ];
  const runs = table({
    label: "Runs",
    source: "benchmark-runs/",
    params: { benchmark: benchmark.name },
    columns,
    urlKey: "runs",
    empty: "No runs yet.",
  });
  return card(
    { title: "Runs", note: "Tick any two for a verdict between them.", actions: compare },
    runs.element,
  );
}
