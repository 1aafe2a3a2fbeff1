// Each compared figure: before, after, and the change with its interval.
import { api } from "../ui/api.js";
import { badge, card, segmented } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { number, percent, ratio, resourceName, seconds, signed } from "../ui/format.js";
import { roleChip, useRoles } from "../ui/roles.js";
import { load } from "../ui/states.js";
import { table } from "../ui/table.js";
import { term } from "../ui/terms.js";
import { url } from "../ui/url.js";
import { memberName } from "./member-name.js";

const points = (value) => `${number(value * 100)} pt`;
const index = (value) => number(value, 3);
const unchanged = ({ low, high }) => low === 0 && high === 0;
const FIGURES = {
  launched: { title: "Tasks launched", format: number },
  net_launched: { title: "Net launches", format: number, term: "net launches" },
  mean_wait: { title: "Mean wait", format: seconds },
  bounded_slowdown: {
    title: "Bounded slowdown",
    format: ratio,
    step: number,
    term: "bounded slowdown",
  },
  restarts: { title: "Restarts", format: number },
  lost_seconds: { title: "Task time lost to restarts", format: seconds },
  lost_work: { title: "Lost hours", format: (work) => number(work / 3600) },
  fragmentation: { title: "Fragmentation", format: percent, step: points, term: "fragmentation" },
  share: { title: "Dominant share", format: percent, step: points, term: "dominant share" },
  median_wait: { title: "Median wait", format: seconds },
  p95_wait: { title: "p95 wait", format: seconds, term: "percentile" },
  utilisation: { title: "Utilisation", format: percent, step: points, term: "utilisation" },
  makespan: { title: "Makespan", format: seconds, term: "makespan" },
  mesos_round: { title: "A round on Mesos, estimated", format: seconds },
  slowdown: { title: "Slowdown", format: ratio, step: number, term: "slowdown" },
  fairness: { title: "Jain's index", format: index, term: "jain's index" },
};
const PARTS = ["before", "after", "change", "low", "high", "verdict"];
const TONES = { better: "good", worse: "bad" };
const SCOPES = [
  { value: "framework", label: "Frameworks" },
  { value: "role", label: "Roles" },
];

export function outcomesCard(path, { before, result }) {
  const holder = h("div");
  const scope = () => (url.get("scope") === "role" ? "role" : "framework");
  const choose = (value) => url.set({ scope: value, who_page: null, who_search: null });
  const choice = segmented(SCOPES, scope(), choose, "Compare frameworks or roles");
  const produce = async (signal) => {
    choice.value = scope();
    if (scope() === "role") await colourRolesAsIn(before, signal);
    return outcomesTable(path, scope(), figuresFor(result), signal).element;
  };
  url.watch(["scope"], () => load(holder, produce));
  load(holder, produce);
  const note = `Means over ${result.seeds} pairs of runs, largest change first. Overall, tasks launched count before waits, so whoever launches more has not lost. A change that varies with the seed has an interval, in brackets; all of them hold together 19 times in 20.`;
  return card({ title: "Who gains and who loses", note, actions: choice }, holder);
}

async function colourRolesAsIn(run, signal) {
  const { status } = await api.get(`jobs/${run.id}/`, null, { signal });
  if (status === "done")
    useRoles((await api.get(`runs/${run.id}/outline/`, null, { signal })).roles);
}

/** As many as fit side by side. The download has them all. */
function figuresFor({ modes, has_restarts: hasRestarts }) {
  if (!modes) return ["launched", "share", "median_wait", "p95_wait"];
  if (hasRestarts) return ["net_launched", "mean_wait", "p95_wait", "restarts"];
  const last = modes.includes("direct") ? "bounded_slowdown" : "share";
  return ["launched", "mean_wait", "p95_wait", last];
}

function outcomesTable(path, scope, figures, signal) {
  const figureColumn = (figure) => ({
    key: `${figure}_change`,
    title: FIGURES[figure].title,
    term: FIGURES[figure].term,
    numeric: true,
    format(_, row) {
      const change = Object.fromEntries(PARTS.map((part) => [part, row[`${figure}_${part}`]]));
      if (unchanged(change))
        return h("span.muted", { title: "No change" }, FIGURES[figure].format(change.after));
      return change.verdict ? [values(figure, change), verdict(figure, change)] : "–";
    },
  });
  const name =
    scope === "role"
      ? { title: "Role", format: (role) => roleChip(role) }
      : { title: "Framework", format: memberName };
  return table({
    label: `${name.title}s`,
    source: `${path}outcomes/`,
    params: { scope },
    columns: [
      { key: "name", ...name },
      { key: "effect", title: "Overall", format: effect },
      ...figures.map(figureColumn),
    ],
    pageSize: 10,
    urlKey: "who",
    empty: `Neither scenario has a ${scope}.`,
    signal,
  });
}

export function clusterCard(path) {
  const title = (figure, row) => {
    const { title: text, term: key } = FIGURES[figure];
    const unit = figure === "lost_work" && ["mem", "disk"].includes(row.name) && " (MB)";
    return [key ? term(key, text) : text, row.name && ` of ${resourceName(row.name)}`, unit];
  };
  const figures = table({
    label: "Cluster figures",
    source: `${path}changes/`,
    params: { scope: "cluster", brief: true },
    pageSize: 30,
    columns: [
      { key: "figure", title: "Figure", sortable: false, format: title },
      {
        key: "after",
        title: "Before → after",
        numeric: true,
        sortable: false,
        format: (_, row) => values(row.figure, row),
      },
      {
        key: "change",
        title: "Change",
        numeric: true,
        sortable: false,
        format: (_, row) => verdict(row.figure, row),
      },
    ],
    search: false,
  });
  return card({ title: "The cluster as a whole" }, figures.element);
}

function effect(word) {
  return word ? badge(word, word === "gains" ? "good" : "bad") : "–";
}

function values(figure, { before, after }) {
  const { format } = FIGURES[figure];
  return h("div", `${format(before)} → ${format(after)}`);
}

function verdict(figure, { change, low, high, verdict: word }) {
  if (change == null) return h(".verdict.muted", word);
  if (unchanged({ low, high })) return h(".verdict.muted", "no change");
  const { format, step = format } = FIGURES[figure];
  const range = low !== high && [" ", h("span", `(${signed(low, step)} to ${signed(high, step)})`)];
  if (!TONES[word]) return h(".verdict.muted", word, range);
  return h(`.verdict.toned.${TONES[word]}`, h("strong", `${word}: ${signed(change, step)}`), range);
}
