// What is this cluster?
import { api } from "../../ui/api.js";
import { answer, button, card, clipped, notice, stats } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { amount, list, number, percent, plural, quantity, seconds } from "../../ui/format.js";
import { useRoles } from "../../ui/roles.js";
import { table } from "../../ui/table.js";
import { term } from "../../ui/terms.js";
import { policyTerms, useTermsOf } from "../policy.js";
import { stateLink } from "../tabs.js";
import { addQuotaFile, assumptionCard } from "./assumptions.js";
import { AGENT_COLUMNS, frameworkColumns, ROLE_COLUMNS } from "./cluster-columns.js";
import { questionCard } from "./question.js";

const FIRST_WARNINGS = 4;

export async function mount(root, view) {
  const { scenario, signal } = view;
  const path = `${view.path}revisions/${scenario.revision}/`;
  const waiting = { signal, progress: root, label: "Opening the scenario" };
  const contents = await api.get(`${path}contents/`, null, waiting);
  useRoles(contents.roles);
  useTermsOf(contents.policy);
  const direct = contents.policy.mode === "direct";
  const listing = (label, columns) => {
    const key = label.toLowerCase();
    return table({
      label,
      source: `${path}${key}/`,
      columns,
      pageSize: 10,
      urlKey: key,
      empty: `There are no ${key}.`,
      signal,
    }).element;
  };
  const addFile = button("Add a roles or quota file", () => addQuotaFile(view), "small");
  fill(
    root,
    summary(contents, direct),
    card({}, totals(contents, direct)),
    view.drafts.hasEdits &&
      notice(
        "info",
        "You have unsaved changes in ",
        stateLink("a", { tab: "editor" }, "the editor"),
        ".",
      ),
    warningList(contents),
    contents.frameworks.length > 0 && questionCard(view, contents),
    contents.assumptions.length > 0 && assumptionCard(view, contents.assumptions),
    card({ title: term("role", "Roles"), actions: addFile }, listing("Roles", ROLE_COLUMNS)),
    card({ title: term("framework", "Frameworks") }, listing("Frameworks", frameworkColumns(direct))),
    card({ title: term("agent", "Agents") }, listing("Agents", AGENT_COLUMNS)),
  );
}

function summary({ counts, total, running, arriving, jobs }, direct) {
  if (!counts.agents) {
    return answer("This cluster has ", h("strong", "no agents"), ", so there is nothing to share.");
  }
  const size = Object.entries(total)
    .slice(0, 2)
    .map(([name, value]) => quantity(name, value));
  const work = [
    running > 0 &&
      `${plural(running, "task")} ${running === 1 ? "is" : "are"} running at the start`,
    arriving > 0 && `${plural(arriving, "task")} ${arriving === 1 ? "arrives" : "arrive"}`,
  ].filter(Boolean);
  const gangs = direct && jobs < running + arriving && `, in ${plural(jobs, "job")}`;
  return answer(
    h("strong", plural(counts.agents, "agent")),
    size.length > 0 && ` with ${list(size)}`,
    ", shared by ",
    h("strong", plural(counts.frameworks, "framework")),
    ` in ${plural(counts.roles, "role")}. `,
    work.length ? [list(work), gangs, "."] : "No task is running or due.",
  );
}

function totals(contents, direct) {
  const { total, allocated, counts, interval, duration, sorter_title, quota_model } = contents;
  const resource = ([name, value]) => ({
    label: clipped(name),
    value: amount(name, value),
    hint: allocated[name] > 0 && `${percent(allocated[name] / value, 0)} in use at the start`,
  });
  if (direct) {
    return stats([
      ...Object.entries(total).map(resource),
      {
        label: "Runs for",
        value: duration == null ? "all its jobs" : seconds(duration),
        hint: duration == null && "until nothing more can happen",
      },
      {
        label: term("direct scheduling", "Direct scheduling"),
        value: sorter_title,
        hint: policyTerms(contents.policy, contents.has_quota),
      },
    ]);
  }
  return stats([
    ...Object.entries(total).map(resource),
    {
      label: term("round", "Rounds"),
      value: number(counts.rounds),
      hint: `every ${seconds(interval)} for ${seconds(duration)}`,
    },
    {
      label: "Policy",
      value: sorter_title,
      hint: quota_model === "mesos" ? "Mesos quota" : "hierarchical quota",
    },
  ]);
}

function warningList({ warnings, warning_count: count }) {
  if (!count) return null;
  const items = warnings.map(({ line, field, message }) =>
    h(
      "li",
      field && [h("code", field), " "],
      message,
      " ",
      line && stateLink("a", { tab: "editor", line }, `Line ${line}`),
    ),
  );
  const rest = items.splice(FIRST_WARNINGS);
  const more =
    rest.length > 0 && h("details.fold", h("summary", `${rest.length} more`), h("ul", rest));
  return notice("warn", h("strong", plural(count, "warning")), h("ul", items), more);
}
