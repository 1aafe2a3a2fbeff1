// A scenario's revisions, what each changed, and its runs.
import { api, apiUrl } from "../../ui/api.js";
import { answer, badge, button, card, clipped } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { plural } from "../../ui/format.js";
import { scenarioUrl } from "../../ui/links.js";
import { table } from "../../ui/table.js";
import { term } from "../../ui/terms.js";
import { url } from "../../ui/url.js";
import { runTable, timeAgo } from "../run-table.js";
import { compareRevisions, startRun } from "../start-run.js";
import { askingFirst, linkAskingFirst } from "./unsaved-warning.js";

export function mount(root, { scenario, path, drafts, signal }) {
  const { id, revision, latest } = scenario;
  const runs = runTable({
    params: { scenario: id },
    pageSize: 10,
    urlKey: "runs",
    search: false,
    signal,
  });
  fill(
    root,
    answer(
      "This scenario has ",
      h("strong", plural(latest, "revision")),
      ". None is ever overwritten, so each run keeps the one that it ran.",
    ),
    card({ title: term("revision", "Revisions") }, revisionTable(scenario, path, drafts, signal)),
    revision > 1 &&
      card(
        { title: `What revision ${revision} changed` },
        changeTable(`${path}revisions/${revision}/`, signal),
      ),
    card({ title: "Runs" }, runs.element),
  );
}

function revisionTable({ id, revision, latest }, path, drafts, signal) {
  const compare = (number) => compareRevisions(id, number, latest);
  async function restore(number) {
    const text = await api.get(`${path}download/`, { revision: number });
    const restored = await api.post(`${path}revisions/`, {
      base: number,
      merge: false,
      text,
      note: `Restored revision ${number}`,
    });
    url.open(scenarioUrl(id, restored.number, { tab: "history" }));
  }
  const link = (number) => [
    h("a", { href: scenarioUrl(id, number, { tab: "history" }) }, `Revision ${number}`),
    " ",
    number === latest && badge("latest"),
  ];
  const run = (number) =>
    askingFirst(drafts, "Run", number, () => startRun({ scenario: id, revision: number }));
  const download = (number) =>
    h("a.button.quiet.small", { href: apiUrl(`${path}download/`, { revision: number }) }, "Download");
  const actions = (_, { number }) => [
    number < latest && button("Compare with latest", () => compare(number), "quiet small"),
    number < latest && button("Restore", () => restore(number), "quiet small"),
    button("Run", run(number), "quiet small"),
    linkAskingFirst(drafts, number, download(number)),
  ];
  const columns = [
    { key: "number", title: "Revision", format: link },
    {
      key: "note",
      title: "Note",
      format: (note, { author }) => clipped([author, note].filter(Boolean).join(": ")),
    },
    { key: "created", title: "Saved", numeric: true, format: timeAgo },
    { key: "actions", numeric: true, format: actions },
  ].map((column) => ({ ...column, sortable: false }));
  const selected = (row) => latest > 1 && row.number === revision;
  return table({
    label: "Revisions",
    source: `${path}revisions/`,
    columns,
    search: false,
    pageSize: 10,
    urlKey: "revisions",
    selected,
    signal,
  }).element;
}

function changeTable(path, signal) {
  const value = (text) => (text == null ? h("span.muted", "not set") : h("code", text));
  const columns = [
    { key: "field", title: "Field", format: (field) => h("span.mono", field) },
    { key: "before", title: "Before", sortable: false, format: value },
    { key: "after", title: "After", sortable: false, format: value },
  ];
  return table({
    label: "Changes",
    source: `${path}changes/`,
    columns,
    pageSize: 10,
    empty: "Only comments or layout.",
    signal,
  }).element;
}
