// The agents, grouped by cause. Picking one shows its verdict and the offer order there.
import { stateLink } from "../pages/tabs.js";
import { card } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { number, plural } from "../ui/format.js";
import { load } from "../ui/states.js";
import { table } from "../ui/table.js";
import { url } from "../ui/url.js";
import { agentDetail } from "./agent-detail.js";
import { causeChip, splitBar, swatch } from "./causes.js";
import { memberName } from "./member-name.js";

export function agentsCard(explanation, view, signal) {
  const { result, causes } = explanation;
  const chosenCause = () => (result.agents[url.get("cause")] ? url.get("cause") : null);
  const detail = h(".agent-detail", { "aria-live": "polite" });
  const agents = table({
    label: "Agents",
    source: `explanations/${explanation.id}/agents/`,
    params: { cause: chosenCause() },
    columns: [
      { key: "agent", title: "Agent", format: memberName },
      { key: "cause", title: "Cause", format: (cause) => causeChip(cause, causes) },
      { key: "detail", title: "Verdict", sortable: false },
    ],
    pageSize: 8,
    urlKey: "agents",
    tools: causeFilter(explanation, signal),
    selected: (row) => row.agent === url.get("agent"),
    onSelect(row) {
      url.set({ agent: row.agent, order_page: null, order_search: null });
      detail.scrollIntoView({ block: "center", behavior: "smooth" });
    },
    signal,
  });

  function onClose() {
    agents.element.querySelector("tr[aria-current]")?.focus();
    url.set({ agent: null });
  }

  function showAgent() {
    const agent = url.get("agent");
    detail.hidden = !agent;
    const produce = (inner) =>
      agent && agentDetail(detail, explanation, agent, { run: view.run, onClose, signal: inner });
    load(detail, produce, { signal });
  }

  showAgent();
  url.watch(["agent"], showAgent, signal);
  url.watch(["agent", "cause"], () => agents.setParams({ cause: chosenCause() }), signal);

  const more = result.mode === "direct" ? "" : " Pick one to see who is offered it first.";
  const note = `Each agent gets the first cause that keeps the task off it.${more}`;
  const bar = splitBar(
    result.agents,
    causes,
    (cause, count) => `${causes[cause].label}: ${plural(count, "agent")}`,
  );
  const place = { framework: explanation.framework, cause_job: explanation.job };
  const picture = { tab: "agents", colour: "cause", ...place };
  const actions = stateLink("a.button.small", picture, "Show on the cluster");
  return card({ title: "Agents by cause", note, actions }, bar, agents.element, detail);
}

function causeFilter({ result, causes }, signal) {
  const buttons = Object.entries(result.agents).map(([cause, count]) => {
    const onclick = () =>
      url.set({ cause: cause === url.get("cause") ? null : cause, agents_page: null });
    const props = { type: "button", title: causes[cause].meaning, onclick };
    const content = [swatch(cause, causes), causes[cause].label, h("strong", number(count))];
    const toggle = h("button.button.small.cause-group", props, content);
    const mark = () => (toggle.ariaPressed = String(cause === url.get("cause")));
    mark();
    url.watch(["cause"], mark, signal);
    return toggle;
  });
  return h(".row", { role: "group", "aria-label": "Show only the agents with one cause" }, buttons);
}
