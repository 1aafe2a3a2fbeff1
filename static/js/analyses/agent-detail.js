// One agent's verdict, and the order in which the round offered it.
import { api } from "../ui/api.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { number, percent } from "../ui/format.js";
import { ROLE_COLUMN } from "../ui/roles.js";
import { table } from "../ui/table.js";
import { explained, term } from "../ui/terms.js";
import { causeChip } from "./causes.js";
import { inquire } from "./inquiry.js";
import { memberName } from "./member-name.js";

const STAGES = {
  guarantees: "The round's first pass, which serves only roles whose guarantee is not yet met.",
  remainder: "The round's second pass, which shares what is left among all roles.",
};

export async function agentDetail(element, explanation, agent, { run, onClose, signal }) {
  const { framework, round, causes } = explanation;
  const verdicts = await api.get(`explanations/${explanation.id}/agents/`, { agent }, { signal });
  const [verdict] = verdicts.results;
  if (!verdict) return h("p.muted", `${agent} is not in the cluster in this round.`);
  const name = h("h3.clip", { title: agent }, agent);
  const close = button("Close", onClose, "quiet small push");
  const heading = [
    h(".row.agent-name", name, causeChip(verdict.cause, causes), close),
    h("p", verdict.detail),
  ];
  if (explanation.result.mode === "direct") return heading;
  const question = { topic: "order", framework, round, agent };
  const { id, result } = await inquire(element, run, question, {
    label: "Finding the offer order",
    signal,
  });
  const order = table({
    label: "Offer order",
    source: `explanations/${id}/order/`,
    columns: [
      { key: "stage", title: "Stage", format: (stage) => explained(stage, STAGES[stage]) },
      { key: "place", title: "Place", numeric: true, sortable: false },
      { key: "framework", title: "Framework", format: memberName },
      ROLE_COLUMN,
      {
        key: "role_share",
        title: "Role's share",
        numeric: true,
        term: "offer order",
        format: (share) => percent(share),
      },
      {
        key: "share",
        title: "Own share",
        numeric: true,
        term: "dominant share",
        format: (share) => percent(share),
      },
      { key: "offer", title: "Offered", format: (offer) => offer ?? h("span.muted", "nothing") },
    ].map((column) => ({ ...column, sortable: false })),
    pageSize: 12,
    urlKey: "order",
    selected: (row) => row.framework === framework && row.role === explanation.result.role,
    empty:
      "This round offered the agent to nobody: it was not visited, or no framework wanted offers.",
    signal,
  });
  const place = result.places[explanation.result.role];
  return [
    heading,
    h(
      "p.note",
      "The ",
      term("offer order"),
      " as this round reached the agent. ",
      place && h("strong", h("bdi", framework), ` is number ${number(place)}.`),
    ),
    order.element,
  ];
}
