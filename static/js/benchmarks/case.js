// A case study: the report's figures, and the same effect measured here.
import { mountDiff } from "../profiles/diff.js";
import { api } from "../ui/api.js";
import { answer, button, card, notice } from "../ui/controls.js";
import { fill, h, pageData } from "../ui/dom.js";
import { dateTime, number, percent, seconds } from "../ui/format.js";
import { finished } from "../ui/jobs.js";
import { load } from "../ui/states.js";
import { table } from "../ui/table.js";
import { capitalised } from "../ui/text.js";
import { url } from "../ui/url.js";
import { curveChart } from "./charts.js";
import {
  changeBadge,
  changeText,
  exponent,
  exponentTerm,
  interval,
  machineText,
  strong,
} from "./wording.js";

const COLORS = { slow: 5, step: 1, fast: 0, engine: 2 };
const study = pageData();
const [lead, view] = ["lead", "view"].map((id) => document.getElementById(id));
const functionName = (frame) => h("code", frame.split(" (")[0]);
const sized = (size, axis) => `${number(size)}${axis.startsWith("%") ? "" : " "}${axis}`;

function textTable({ columns, rows }, label, numeric) {
  const cells = rows.map((row) =>
    Object.fromEntries(columns.map((name, index) => [name, row[index]])),
  );
  const isFigure = (name) => numeric && cells.every((row) => /\d/.test(row[name]));
  const described = columns.map((name, index) => ({
    key: name,
    title: name,
    sortable: false,
    numeric: index > 0 && isFigure(name),
    format: String,
  }));
  return table({ label, rows: cells, columns: described, search: false }).element;
}

function headline({ outcomes: [outcome], headline_size: size }) {
  const at = outcome.sizes.indexOf(size);
  const time = (part) => seconds(outcome.curves.find((curve) => curve.part === part).seconds[at]);
  const measured = ` Here, with ${sized(size, outcome.axis)}, the slow way takes ${time("slow")} and the fast way ${time("fast")}: `;
  return answer(
    study.summary,
    measured,
    strong(changeText(outcome.verdicts[at])),
    ", with the same results.",
  );
}

function outcomeCard(outcome) {
  const label = `${study.title}: ${outcome.title}`;
  const curves = outcome.curves.map((curve) => ({ ...curve, color: COLORS[curve.part] }));
  const rows = outcome.sizes.map((size, at) => ({
    [outcome.axis]: size,
    ...Object.fromEntries(curves.map((curve) => [curve.name, curve.seconds[at]])),
    ...outcome.verdicts[at],
  }));
  const verdict = (_, row) =>
    Object.assign(changeBadge(row), { title: `99% interval of fast ÷ slow: ${interval(row)}` });
  const columns = [
    { key: outcome.axis, title: capitalised(outcome.axis), numeric: true },
    ...curves.map((curve) => ({
      key: curve.name,
      title: curve.name,
      numeric: true,
      minor: !["slow", "fast"].includes(curve.part),
      format: seconds,
    })),
    { key: "ratio", title: "Fast against slow", numeric: true, format: verdict },
  ].map((column) => ({ ...column, sortable: false }));
  const fitted = curves
    .map((curve) => `${exponent(curve.exponent)} for “${curve.name}”`)
    .join(", ");
  const figures = h(
    ".stack.long-headings",
    table({ label, rows, columns, search: false }).element,
    outcome.growth &&
      h(
        "p.note",
        "Both axes are logarithmic, so a line's slope is its ",
        exponentTerm(),
        `: ${fitted}.`,
      ),
  );
  return card(
    { title: outcome.title, note: outcome.note },
    h(".columns.outcome", h("div", curveChart({ ...outcome, label, curves })), figures),
  );
}

function flamegraph({ findings, slow_profile: before, fast_profile: after }, signal) {
  const [outcome] = findings.outcomes;
  const sampled = `Sampled stacks of “${outcome.title}” with ${sized(findings.headline_size, outcome.axis)}. ${
    findings.profiles_match_timings
      ? "The samples give the shares, and the timings above give the totals."
      : "Sampling was a pass of its own, so its totals differ from the timings above."
  } `;
  const share = percent(findings.share_of_change, 0);
  const cause = ["The cause described above is ", functionName(findings.cause)];
  const found =
    findings.largest_change === findings.cause
      ? `, and ${share} of all that changed is there.`
      : ", but in this run something else changed more.";
  const graph = h("div");
  if (before && after) mountDiff(graph, { before, after, labels: ["Slow", "Fast"], signal });
  else
    fill(graph, notice("info", "This run's profiles have been deleted. Run it again to see them."));
  return h(
    "section.stack.chapter",
    h("div", h("h2", "Where the time went"), h("p.note", sampled, cause, found)),
    graph,
  );
}

async function start() {
  const run = await api.post("case-runs/", { study: study.slug });
  url.set({ run: run.id });
}

function showStart(label) {
  fill(document.getElementById("actions"), label && button(label, start, "primary"));
}

async function chosenRun(signal) {
  const newest = async () => {
    const { results } = await api.get("case-runs/", { study: study.slug }, { signal });
    return results.find((run) => run.status !== "cancelled")?.id;
  };
  const id = url.number("run", null) ?? (await newest());
  const run = id && (await api.get(`case-runs/${id}/`, null, { signal }));
  return run?.study === study.slug ? run : null;
}

async function measured(signal) {
  fill(lead, answer(study.summary));
  let run = await chosenRun(signal);
  showStart(!run && "Run it here");
  if (!run) {
    fill(
      lead,
      answer(
        study.summary,
        " Run it here to time both ways on this machine; it takes under a minute.",
      ),
    );
    return [];
  }
  const progress = h("div");
  if (run.status !== "done") lead.append(card({}, progress));
  fill(view);
  run = await finished(progress, `case-runs/${run.id}/`, run, {
    label: "Running the case study",
    signal,
  });
  const { findings } = run;
  showStart("Run it again");
  fill(lead, headline(findings));
  return [
    findings.outcomes.map(outcomeCard),
    findings.exhibit &&
      card(
        { title: "The ledgers", note: `${findings.exhibit.caption}.` },
        textTable(findings.exhibit, "Ledgers", false),
      ),
    flamegraph(run, signal),
    h(
      "p.note",
      `Medians of at least ${findings.passes} interleaved repeats, in CPU time at the machine's median pace. A ratio is of all the repeats, so it can differ from the ratio of the medians. Every implementation gave the same results at every size. Measured ${dateTime(run.finished)} by ${machineText(run)}.`,
    ),
  ];
}

const reported = textTable(study.reported, `${study.title}, as reported`, true);
const source = h(
  "p.note",
  `Source: ${study.source}. These are figures of Mesos's C++, so only their shape compares with ours.`,
);
fill(
  document.getElementById("reported"),
  card({ title: "What the report measured", note: `${study.reported.caption}.` }, reported, source),
);
url.watch(["run"], () => load(view, measured));
load(view, measured);
