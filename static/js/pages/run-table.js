// The table of runs, which keeps itself fresh while any of its rows is under way.
import { clipped } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { ago, dateTime, percent, seconds } from "../ui/format.js";
import { isActive, statusBadge } from "../ui/jobs.js";
import { table } from "../ui/table.js";

const REFRESH_MS = 1500;

export const timeAgo = (iso) => h("time", { datetime: iso, title: dateTime(iso) }, ago(iso));

function status(value, run) {
  const detail = value === "running" && h("span.muted", ` ${percent(run.progress, 0)}`);
  return h("span", { title: run.error || null }, statusBadge(value), detail);
}

function took(_, { started, finished }) {
  return seconds(started && finished ? (new Date(finished) - new Date(started)) / 1000 : null);
}

function scenarioOf(name, { changes_in_words: changes }) {
  return [clipped(name), changes && h("span.clip.muted.small", { title: changes }, changes)];
}

const COLUMNS = [
  { key: "id", title: "Run", format: (id) => h("a", { href: `/runs/${id}/` }, `Run ${id}`) },
  { key: "scenario_name", title: "Scenario", format: scenarioOf },
  { key: "status", title: "Status", format: status },
  { key: "revision", title: "Revision", numeric: true, sortable: false, term: "revision" },
  { key: "seed", title: "Seed", numeric: true, term: "seed", format: String },
  { key: "rounds", title: "Rounds", numeric: true, term: "round" },
  { key: "took", title: "Took", numeric: true, sortable: false, format: took },
  { key: "created", title: "Created", numeric: true, format: timeAgo },
];

export function runTable(options) {
  let timer;
  const runs = table({
    label: "Runs",
    source: "runs/",
    columns: COLUMNS,
    sort: "-id",
    empty: "No runs yet.",
    onSelect: (run) => location.assign(`/runs/${run.id}/`),
    onPage({ results }) {
      clearTimeout(timer);
      if (results.some(isActive)) timer = setTimeout(() => runs.refresh(), REFRESH_MS);
    },
    ...options,
  });
  return runs;
}
