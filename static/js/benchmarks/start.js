// Starting a benchmark run.
import { api } from "../ui/api.js";
import { card, field, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { actionForm } from "../ui/form.js";
import { term } from "../ui/terms.js";
import { capitalised } from "../ui/text.js";
import { url } from "../ui/url.js";
import { parts } from "./wording.js";

export async function startRun(request) {
  url.open((await api.post("benchmark-runs/", request)).url);
}

function count(name, value, max) {
  return h("input", { type: "number", name, value, min: 1, max, step: 1, required: true });
}

function modes(benchmark) {
  const names = parts(benchmark.size);
  return [
    { value: "", label: "At this size" },
    ...(names.length > 1 ? [{ value: "all", label: "Growth curve: the whole" }] : []),
    ...names.map((part) => ({ value: part, label: `Growth curve: ${part}` })),
    ...(benchmark.kind === "workload"
      ? [{ value: "versus", label: "Against the other engine" }]
      : []),
  ];
}

/** It opens at the last run's size, since only runs of one size are judged against each other. */
export function startCard(benchmark) {
  const sizes = parts(benchmark.size).map((part) =>
    count(part, benchmark.last_size[part], benchmark.largest[part]),
  );
  const repeats = count("repeats", benchmark.repeats, benchmark.most_repeats);
  const engine = select(["fast", "literal"], "fast");
  const mode = select(modes(benchmark), "");
  const note = h("input", { type: "text", maxlength: 200, placeholder: "What changed?" });

  function submit() {
    const size = Object.fromEntries(sizes.map((input) => [input.name, input.valueAsNumber]));
    const other = { engine: engine.value === "fast" ? "literal" : "fast" };
    const how = mode.value === "versus" ? { versus: other } : { grow: mode.value };
    return startRun({
      benchmark: benchmark.name,
      size,
      engine: engine.value,
      repeats: repeats.valueAsNumber,
      note: note.value,
      ...how,
    });
  }

  const fields = [
    sizes.map((input) => field(capitalised(input.name), input)),
    benchmark.kind === "workload" && field("Engine", engine),
    field("Repeats", repeats),
    field("Measure", mode),
    field("Note", note),
  ];
  const method = [
    "A worker warms up once and then repeats it, with no other benchmark running.",
    benchmark.kind === "workload" && [
      " The literal ",
      term("engine"),
      " can take minutes a round at the usual sizes, so give it about a tenth.",
    ],
  ];
  const form = actionForm({ label: "Time it", confirm: "Run", submit }, fields);
  return card({ title: "Time it", note: method }, h(".benchmark-form", form));
}
