// How a scenario or a run is scheduled, in words.
import { GLOSSARY } from "../ui/glossary.js";
import { term } from "../ui/terms.js";

/**
 * @typedef {object} Policy
 * @property {string} mode
 * @property {string} placement
 * @property {"skip" | "wait" | "backfill"} blocked
 * @property {"lend" | "keep" | "reclaim"} unused_guarantees
 * @property {boolean} preempt
 */

const WITHOUT_OFFERS = {
  allocated: "In use by running tasks.",
  drf: "Dominant Resource Fairness. Each role is measured by the resource it holds the largest fraction of, and the role with the smallest such share starts its job first.",
  engine:
    "Both engines start the same jobs. The fast one keeps indexes; the literal one recomputes everything, as the rules read.",
  framework: "Whoever submits jobs: a user, a team or a queue.",
  guarantee:
    "The amount promised to a role. Its jobs that fit within that go before all others. What it leaves unused is kept idle, lent, or lent and reclaimed.",
  headroom: "Unreserved resources that nobody holds.",
  "kept back": "Free resources that no other role may use, because a guarantee is not yet met.",
  pending: "The tasks of jobs that have arrived and not yet started.",
  round:
    "One pass over the waiting jobs. There is one at each instant at which something happens, so rounds are not evenly spaced.",
};

/**
 * Makes the page's terms mean what they do in this mode.
 * @param {Policy} policy
 */
export function useTermsOf(policy) {
  if (policy.mode === "direct") Object.assign(GLOSSARY, WITHOUT_OFFERS);
}

/**
 * The choices of a direct policy, each of which explains itself.
 * @param {Policy} policy
 * @param {boolean} hasQuota
 */
export function policyTerms({ placement, blocked, unused_guarantees: unused, preempt }, hasQuota) {
  const terms = [
    term(`blocked: ${blocked}`, blocked),
    term("placement", `${placement} placement`),
    hasQuota && term(`unused guarantees: ${unused}`, unused),
    preempt && term("preempt"),
  ];
  return terms.filter(Boolean).flatMap((each, index) => (index ? [" · ", each] : [each]));
}
