// The quota tab's answer, in a sentence.
import { card, notice } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { number, plural, quantities, quantity, seconds } from "../../ui/format.js";
import { scenarioUrl } from "../../ui/links.js";
import { roleChip } from "../../ui/roles.js";
import { emptyState } from "../../ui/states.js";
import { term } from "../../ui/terms.js";
import { stateLink } from "../tabs.js";
import { placeOf } from "./quota-figures.js";

export function noQuota(run, { unchecked }) {
  const advice = h(
    "p",
    "This cluster was imported without its quota. ",
    h("a", { href: scenarioUrl(run.scenario, run.revision) }, "Add a roles or quota file"),
    " to check it.",
  );
  return [
    h(
      "p.answer",
      h("strong", "No role has a quota"),
      " in this run, so nothing is ",
      term("kept back"),
      " and nobody is capped.",
    ),
    unchecked && notice("warn", advice),
    card(
      {},
      emptyState(
        "The sorter alone decides here",
        h(
          "p",
          "A ",
          term("guarantee"),
          " promises a role an amount, and a ",
          term("limit"),
          " caps it. To see what one would do, click a role's weight in the tree.",
        ),
        stateLink("a.button", { tab: "roles" }, "Open the role tree"),
      ),
    ),
  ];
}

export function verdict(reply) {
  const { round, worst, states, pending, kept_back: keptBack } = reply;
  const opening = `After round ${number(round)}, `;
  if (!worst) return [opening, "no role has a ", term("quota"), ".", elsewhere(reply)];
  const headline = { over_limit: overLimit, short: shortOfGuarantee }[worst.state] ?? allHold;
  return [
    opening,
    headline(worst, states),
    keptBackSentence(keptBack, pending),
    lentSentence(reply.lent),
    elsewhere(reply),
  ];
}

/** The worst breach of the run, unless it is the one on screen. */
function elsewhere({ round, worst_breach: breach }) {
  if (!breach || (breach.first_round <= round && round <= breach.last_round)) return null;
  const earlier = breach.last_round < round;
  const side = breach.kind === "over_limit" ? "over its limit" : "short of its guarantee";
  return [
    " ",
    stateLink("a", placeOf(breach), earlier ? "Earlier" : "Later"),
    ", ",
    h("strong", roleChip(breach.role)),
    ` ${earlier ? "was" : "is"} up to ${quantities(breach.amount)} ${side} for ${seconds(breach.seconds)}.`,
  ];
}

const gap = ({ role, resource }, size) => [
  h("strong", roleChip(role)),
  " is ",
  h("strong", quantity(resource, size)),
];
const roles = (count, kind) => `${plural(count, `${kind} role`)} ${count === 1 ? "is" : "are"}`;

function overLimit(row, states) {
  const { escaped } = row;
  return [
    gap(row, row.consumed - row.limit),
    [" over its ", term("limit"), escaped && ", which Mesos does not apply to its subroles", "."],
    states.over_limit > 1 && ` ${roles(states.over_limit - 1, "more")} over a limit.`,
    states.short > 0 && ` ${roles(states.short, "waiting")} short of a guarantee.`,
  ];
}

function shortOfGuarantee(row, states) {
  return [
    gap(row, row.guarantee - row.consumed),
    [" short of its ", term("guarantee"), ", with tasks waiting."],
    states.short > 1 && ` ${roles(states.short - 1, "more")} short too.`,
  ];
}

const allHold = () => [
  h("strong", "every quota holds"),
  ": no role is over a limit or waiting below a guarantee.",
];

function lentSentence(amounts) {
  if (!Object.keys(amounts).length) return null;
  return [" Unused guarantees are ", term("lent"), " out: ", h("strong", quantities(amounts)), "."];
}

function keptBackSentence(amounts, pending) {
  if (!Object.keys(amounts).length) return null;
  return [
    [" ", h("strong", quantities(amounts)), " sit idle, ", term("kept back"), " for guarantees"],
    pending > 0 && `, while ${plural(pending, "task waits", "tasks wait")}`,
    ".",
  ];
}
