// The roles tab in words, for a reader who has not met dominant resource fairness.
import { card } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { list, number, percent, plural, resourceName } from "../../ui/format.js";
import { GLOSSARY } from "../../ui/glossary.js";
import { roleChip } from "../../ui/roles.js";
import { term } from "../../ui/terms.js";
import { stateLink } from "../tabs.js";
import { fullName, ownerOf } from "./own-part.js";

const NONE_FREE = { cpus: ", but no cpu is free", mem: ", but no memory is free" };
const ALL_FREE = { cpus: "all free cpus are ", mem: "all free memory is " };

const named = ({ role }) =>
  h("strong", roleChip(ownerOf(role), role === "*" ? "the default role" : fullName(role)));
const holding = ({ share, dominant }) => `${percent(share)} of the ${resourceName(dominant)}`;

export function standingSentence({ round, standing, busiest_round: busiest }, run) {
  const { largest, next, tied } = standing;
  const opening = `After round ${number(round)}, `;
  if (!largest) {
    const link = busiest && stateLink("a", { round: busiest }, `round ${number(busiest)}`);
    const elsewhere = link && [" The most tasks were running in ", link, "."];
    return [opening, "no ", term("role"), " holds anything.", elsewhere];
  }
  if (run.roles.length === 1) {
    const rivals = [
      " It is the only role, so only its ",
      term("framework", "frameworks"),
      " compete.",
    ];
    return [opening, named(largest), ` holds ${holding(largest)}.`, rivals];
  }
  const share = (text) => term("dominant share", text);
  const leader = tied
    ? [named(largest), " and ", named(tied), " hold equal ", share("shares")]
    : [named(largest), " holds the largest ", share("share")];
  const held = new Set([largest, tied].filter(Boolean).map(holding));
  const hoards = !tied && !Object.keys(largest.allocated).length;
  const unused = hoards && ", all of it in offers that it has not answered";
  const ahead = run.direct ? backlog(standing) : nextInLine(next, standing, run);
  return [opening, leader, `: ${list(held)}`, unused, ". ", ahead];
}

function backlog({ pending, most_pending: most }) {
  if (!most) return "No job is waiting.";
  const whose = most.pending === pending ? "all" : `${number(most.pending)} of them`;
  if (pending === 1) return ["1 task is waiting, in ", named(most), "."];
  return [`${number(pending)} tasks are waiting, ${whose} in `, named(most), "."];
}

function nextInLine(next, standing, { sorter_facts: sorter }) {
  const { largest, tied, weighted, exhausted, withheld } = standing;
  if (!standing.anyone_next) return ["No role is in line for an ", term("offer"), "."];
  if (!next) return sorter.rule;
  const subject = next.role === "*" ? h("strong", roleChip("*", "The default role")) : named(next);
  const kept = withheld &&
    !standing.next_is_owed && [", but ", ALL_FREE[withheld], term("kept back"), " for guarantees"];
  const gone = NONE_FREE[exhausted] ?? kept;
  const waiting = next.pending
    ? [`, with ${plural(next.pending, "task")} waiting`, gone, "."]
    : ", though it has no task waiting.";
  if (standing.next_is_owed) {
    return [subject, " is short of its ", term("guarantee"), ", so it is served first", waiting];
  }
  const first = ["first in line for the next ", term("offer")];
  const leads = next.role === largest.role || next.role === tied?.role;
  if (leads || next.role.includes("/") || next.rank !== 1 || !sorter.by_dominant_share) {
    return [subject, " is ", first, waiting];
  }
  const least = weighted ? ["the least for its ", term("weight")] : "the least";
  const holds = next.dominant ? [least, ` (${holding(next)})`] : "nothing";
  return [subject, " holds ", holds, ", so it is ", first, waiting];
}

const step = (title, ...text) => h("li", h("strong", title), " ", text);

function howJobsStart({ policy, sorter_facts: sorter, has_quota: hasQuota }) {
  const first = hasQuota && ["Jobs within a ", term("guarantee"), " come first, then those"];
  return card(
    { title: ["How ", term("direct scheduling"), " decides in this run"] },
    h(
      "ol.how-it-works",
      step("Order.", first || "First come the jobs", " of highest priority, if they differ. ", sorter.rule),
      step(
        "Place.",
        "A ",
        term("job"),
        " starts only if all its tasks fit at once. The ",
        term("placement"),
        ` “${policy.placement}” picks their agents.`,
      ),
      step("No room.", GLOSSARY[`blocked: ${policy.blocked}`], policy.preempt && ` ${GLOSSARY.preempt}`),
      hasQuota && step("Guarantees.", GLOSSARY[`unused guarantees: ${policy.unused_guarantees}`]),
    ),
  );
}

export function howItWorks(run) {
  if (run.direct) return howJobsStart(run);
  const { title, rule, by_dominant_share: byShare } = run.sorter_facts;
  const measure = step(
    "Measure.",
    "Teams want different things, so each ",
    term("role"),
    " is measured by the resource it holds the largest part of: its ",
    term("dominant share"),
    ".",
  );
  const order = step(
    "Order.",
    "Roles short of their ",
    term("guarantee", "guarantees"),
    ` come first. ${rule}`,
  );
  return card(
    { title: ["How ", byShare ? term("drf", "dominant resource fairness") : `“${title}”`, " decides"] },
    h(
      "ol.how-it-works",
      byShare && measure,
      order,
      step(
        "Offer.",
        "Each ",
        term("round"),
        ", what is free on an ",
        term("agent"),
        " is offered to a ",
        term("framework"),
        " of that role, unless it has a ",
        term("filter"),
        " there. It launches what fits, and declines the rest.",
      ),
    ),
  );
}
