// Below the tree: the chosen role's frameworks, and shares over time.
import { button, card, clipped } from "../../ui/controls.js";
import { fill } from "../../ui/dom.js";
import { percent, quantities } from "../../ui/format.js";
import { ROLE_COLUMN, roleChip } from "../../ui/roles.js";
import { table } from "../../ui/table.js";
import { term } from "../../ui/terms.js";
import { url } from "../../ui/url.js";
import { stateLink } from "../tabs.js";
import { shareChart } from "./share-chart.js";

/** Gives a function that brings `holder` up to a round. */
export function showRoleDetail(holder, view) {
  const { roles } = view.run;
  const nextView = view.renewable();
  let frameworks;
  function show() {
    const inner = nextView();
    const role = roles.length === 1 ? roles[0] : url.get("role");
    const title = [term("dominant share", "Dominant share"), " over time"];
    const note = role
      ? "This role and its largest subroles."
      : "The largest top-level roles. A role's share includes its subroles'.";
    frameworks = role ? frameworkCard(role, inner) : null;
    fill(holder, frameworks?.element, card({ title, note }, shareChart(inner, role)));
  }
  url.watch(["role"], show, view.signal);
  show();
  return (round) => frameworks?.show(round);
}

function frameworkCard(role, view) {
  const why = (_, { framework, pending }) =>
    pending > 0 && stateLink("a", { tab: "why", framework }, "Why?");
  const columns = [
    { key: "framework", title: "Framework", term: "framework", format: (name) => clipped(name) },
    ROLE_COLUMN,
    { key: "status", title: "Status" },
    {
      key: "share",
      title: "Share",
      numeric: true,
      term: "dominant share",
      format: (share) => percent(share),
    },
    !view.run.direct && { key: "rank", title: "Order in role", numeric: true, term: "offer order" },
    {
      key: "allocated",
      title: "Allocated",
      sortable: false,
      term: "allocated",
      format: quantities,
    },
    { key: "running", title: "Running", numeric: true },
    { key: "pending", title: "Pending", numeric: true, term: "pending" },
    { key: "why", numeric: true, format: why },
  ].filter(Boolean);
  const frameworks = table({
    label: "Frameworks",
    source: `runs/${view.run.id}/role-frameworks/`,
    params: { role, round: view.round },
    columns,
    pageSize: 8,
    urlKey: "members",
    empty: "No framework uses this role.",
    signal: view.signal,
  });
  const actions = [
    stateLink("a.button.small", { tab: "quota", role, resource: null }, "Its quota"),
    view.run.roles.length > 1 && button("Close", () => url.set({ role: null }), "quiet small"),
  ];
  return {
    element: card({ title: ["Frameworks in ", roleChip(role)], actions }, frameworks.element),
    show: (round) => frameworks.setParams({ role, round }),
  };
}
