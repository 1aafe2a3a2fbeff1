"""The first thing that keeps a task off an agent, found with the allocator's own rules."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from allocator.engine import rules
from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.frameworks import Subscription
from allocator.engine.quota import QuotaBudget
from allocator.resources import EMPTY, Bundle, Quantities
from allocator.resources.kinds import SHARED
from allocator.resources.quantities import covers, total
from allocator.scenario.amounts import bare
from allocator.scenario.demand import Demand


class Cause(StrEnum):
    """Why an agent cannot take a task. They are tested in order, so a later is a closer miss."""

    # Not a cause of waiting: it marks idle resources that no waiting task asks for.
    NO_DEMAND = "no_demand"
    NEVER_FITS = "never_fits"
    AGENT_FULL = "agent_full"
    AGENT_UNAVAILABLE = "agent_unavailable"
    CONSTRAINTS = "constraints"
    GPU_AGENT = "gpu_agent"
    REMOTE_REGION = "remote_region"
    RESERVED = "reserved"
    SUPPRESSED = "suppressed"
    HELD_IN_OFFERS = "held_in_offers"
    QUOTA_LIMIT = "quota_limit"
    HEADROOM = "headroom"
    BELOW_MINIMUM = "below_minimum"
    FILTERED = "filtered"
    OUTRANKED = "outranked"
    OFFERED = "offered"


CLOSENESS = {cause: place for place, cause in enumerate(Cause)}


def closest_first(causes: Iterable[Cause]) -> list[Cause]:
    return sorted(set(causes), key=CLOSENESS.__getitem__, reverse=True)


class Obstacle(NamedTuple):
    """A cause, and what it leaves the task. With no cause, `left` is the offer it could have."""

    cause: Cause | None
    left: Bundle


class Judge:
    """Holds only while the cluster stays as it was when the judge was made."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.budget = QuotaBudget.open(cluster)
        self._limits_alone = QuotaBudget(self.budget.accounts, {}, self.budget.headroom)
        self._with_offers = {holding.agent for holding in cluster.on_offer}

    def obstacle(self, subscription: Subscription, demand: Demand, agent: Agent) -> Obstacle:
        unallocated = self.unallocated(agent)
        if not demand.fits(agent.total):
            return Obstacle(Cause.NEVER_FITS, agent.total)
        if not demand.fits(unallocated):
            return Obstacle(Cause.AGENT_FULL, unallocated)
        if cause := self._withheld(subscription, agent):
            return Obstacle(cause, unallocated)
        visible = rules.visible_part(subscription, unallocated)
        if not demand.fits(visible):
            return Obstacle(Cause.RESERVED, visible)
        if not subscription.eligible:
            return Obstacle(Cause.SUPPRESSED, visible)
        free = rules.visible_part(subscription, agent.available)
        if not demand.fits(free):
            return Obstacle(Cause.HELD_IN_OFFERS, free)
        return self.obstacle_to_offer(subscription, demand, agent, free)

    def obstacle_to_offer(
        self, subscription: Subscription, demand: Demand, agent: Agent, free: Bundle
    ) -> Obstacle:
        """What stands between resources that are free for the framework and an offer of them."""
        cause, offer = self.quota_obstacle(subscription, demand, free)
        if cause:
            return Obstacle(cause, offer)
        if not rules.big_enough(offer, subscription.minimum):
            return Obstacle(Cause.BELOW_MINIMUM, offer)
        if rules.blocking_filter(subscription, agent, offer):
            return Obstacle(Cause.FILTERED, offer)
        return Obstacle(None, offer)

    def quota_obstacle(self, subscription: Subscription, demand: Demand, free: Bundle) -> Obstacle:
        offer = free
        if self.budget.accounts:
            cuts = (Cause.QUOTA_LIMIT, self._limits_alone), (Cause.HEADROOM, self.budget)
            for cause, budget in cuts:
                # Where stage 1 makes an offer at all, it holds all that stage 2's would.
                offer = budget.cut_for_guarantee(subscription.role, free)[0]
                offer = offer or budget.cut_for_remainder(subscription.role, free)[0]
                if not demand.fits(offer):
                    return Obstacle(cause, offer)
        return Obstacle(None, offer)

    def unallocated(self, agent: Agent) -> Bundle:
        """What running tasks leave, whether or not it is on offer."""
        if agent not in self._with_offers:
            return agent.available
        allocated = sum((holding.allocated for holding in agent.holdings.values()), EMPTY)
        return agent.total - allocated.without(SHARED)

    def _withheld(self, subscription: Subscription, agent: Agent) -> Cause | None:
        if not rules.is_offerable(self.cluster, agent):
            return Cause.AGENT_UNAVAILABLE
        if not rules.passes_constraints(subscription, agent):
            return Cause.CONSTRAINTS
        if rules.withheld_for_gpus(self.cluster.config, subscription.framework, agent):
            return Cause.GPU_AGENT
        if rules.withheld_for_region(self.cluster.config, subscription.framework, agent):
            return Cause.REMOTE_REGION
        return None


def free_in_sum(demand: Demand, pieces: Iterable[Bundle]) -> Quantities:
    """The sum of the pieces, if one agent with all of it could hold the task; or else nothing."""
    lefts = list(pieces)
    free = total(left.quantities for left in lefts)
    members = demand.resources.filter(lambda kind: not kind.scalar)
    if covers(free, demand.quantities) and any(bare(left).contains(members) for left in lefts):
        return {name: free[name] for name in demand.quantities}
    return {}


def lacking(demand: Demand, left: Bundle) -> Bundle:
    """How much more than `left` the task needs."""
    return demand.resources - bare(left)
