// Are guarantees and limits holding?
import { api } from "../../ui/api.js";
import { badge, card } from "../../ui/controls.js";
import { reportFailure } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { number } from "../../ui/format.js";
import { GLOSSARY } from "../../ui/glossary.js";
import { roleChip } from "../../ui/roles.js";
import { term } from "../../ui/terms.js";
import { url } from "../../ui/url.js";
import { meterLegend } from "./meter.js";
import { consumptionChart, evictionChart, headroomChart, lendingChart } from "./quota-charts.js";
import {
  breachTable,
  headroomFigures,
  lendingTable,
  quotaTable,
  roleFigures,
  stateBadge,
} from "./quota-figures.js";
import { noQuota, verdict } from "./quota-words.js";
import { resourcePicker } from "./resource-picker.js";

export async function mount(root, view) {
  const { run, signal } = view;
  const sentence = h("p.answer.steady");
  const detail = h(".stack");
  const standing = (params) =>
    api.get(`runs/${run.id}/quota/`, { round: view.round, ...params }, { signal });
  const first = await standing({ role: url.get("role"), resource: url.get("resource") });
  if (!first.ever) return fill(root, noQuota(run, first));

  // With nothing chosen, the charts stay on the quota that was worst when the tab opened.
  url.set({ role: first.chosen.role, resource: first.chosen.resource }, { replace: true });
  const chosen = () => ({
    role: url.get("role") ?? first.chosen.role,
    resource: url.get("resource") ?? first.chosen.resource,
  });
  const quotas = quotaTable(view, chosen);
  const figures = h("div");
  const headroom = h("div");
  const state = h("span");
  const nextView = view.renewable();

  function show(reply) {
    fill(sentence, verdict(reply));
    const { state: name, resource } = reply.chosen;
    fill(state, name === "no_quota" ? badge(`no quota on ${resource}`) : stateBadge(name));
    fill(figures, roleFigures(reply.chosen, run));
    fill(headroom, headroomFigures(reply, run));
    root.dataset.round = reply.round;
  }

  function showCharts({ role, resource }) {
    const inner = nextView();
    const actions = resourcePicker(run.resources, resource);
    const note = run.direct
      ? GLOSSARY[`unused guarantees: ${run.policy.unused_guarantees}`]
      : "Enough is kept free to cover every unmet guarantee. Where required is above available, not all can be met.";
    fill(
      detail,
      card(
        { title: [roleChip(role), " against its ", term("quota"), " ", state], actions },
        figures,
        consumptionChart(inner, role, resource),
      ),
      run.direct && lendingCards(inner, role, resource),
      card(
        { title: [term("headroom", "Headroom"), ` of ${resource} in the cluster`], note },
        headroom,
        headroomChart(inner, resource),
      ),
    );
  }

  async function choose() {
    quotas.refresh();
    const wanted = chosen();
    const reply = await standing(wanted);
    if (wanted.role !== chosen().role || wanted.resource !== chosen().resource) return;
    show(reply);
    showCharts(reply.chosen);
  }

  show(first);
  const note =
    "One line for each resource that a quota names, worst first. Choose one to follow it over time.";
  const legend = meterLegend(["consumed", "guarantee", "limit"]);
  fill(
    root,
    sentence,
    card({ title: "Quotas in this round", note, actions: legend }, quotas.element),
    first.breaches > 0 && breachCard(view, first.breaches),
    detail,
  );
  showCharts(first.chosen);
  view.onRound((round) =>
    Promise.all([standing(chosen()).then(show), quotas.setParams({ round })]),
  );
  url.watch(["role", "resource"], () => choose().catch(reportFailure), signal);
}

function lendingCards(view, role, resource) {
  const { preempt, unused_guarantees: unused } = view.run.policy;
  const lending = card(
    { title: ["What ", roleChip(role), " ", term("lent"), " and ", term("borrowed")] },
    lendingChart(view, role, resource),
  );
  const evictions =
    (preempt || unused === "reclaim") &&
    card({ title: ["Jobs ", term("evicted"), " so far"] }, evictionChart(view, role));
  return [
    evictions ? h(".columns.level", lending, evictions) : lending,
    card({ title: `Lending of ${resource} over the whole run` }, lendingTable(view, resource)),
  ];
}

function breachCard(view, count) {
  const note = "Largest first. Choose one to go to its first round.";
  const cut = h("span");
  const onPage = (page) => {
    const partial = !url.get("breaches_search") && page.count < count;
    fill(cut, partial && ` Of ${number(count)}, the earliest and each role's worst are listed.`);
  };
  const title = [term("breach", "Breaches"), " in the whole run"];
  return card({ title, note: [note, cut] }, breachTable(view, onPage).element);
}
