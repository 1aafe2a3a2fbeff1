"""A wait under offers: who is ahead in the order, what was refused, and who got each agent."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from itertools import takewhile

from allocator.analysis.judge import Cause, OfferJudge
from allocator.analysis.quota_facts import quota_facts
from allocator.analysis.waiting.wait import Wait
from allocator.engine import Offer, rules
from allocator.engine.config import SECOND
from allocator.engine.frameworks import Subscription
from allocator.engine.order import OfferOrder
from allocator.scenario import Scenario
from allocator.simulation import Batch, Simulation
from allocator.simulation.offers.scheduling import OfferScheduling

# These hold whatever the round offers, since the allocator knows nothing of them.
IN_THE_FRAMEWORK = (Cause.TASK_CONSTRAINTS, Cause.MAX_PER, Cause.GANG, Cause.BLOCKED)


class OfferWait(Wait):
    def __init__(self, scenario: Scenario, simulation: Simulation, batch: Batch, number: int):
        scheduling = simulation.scheduling
        assert isinstance(scheduling, OfferScheduling)
        judge = OfferJudge(scheduling)
        super().__init__(scenario, simulation, batch, number, judge)
        self.subscription = judge.subscription(batch)
        self.is_active = self.subscription.framework.active
        self.quota = quota_facts(judge, self.subscription.role)
        self.ahead = _ahead_of(judge, self.subscription)
        """In the offer order."""
        self.idle = {name for name, other in scheduling.tenants.items() if not other.pending}
        """Frameworks with nothing pending."""
        self.blocker = copy(judge.blocker(batch))
        """The job of its own framework that it is held behind."""
        self.refusal_ends = {
            name: (refusal.end - judge.cluster.now) / SECOND
            for name, (cause, left, *_) in self.obstacles.items()
            if cause == Cause.FILTERED
            and (
                refusal := rules.blocking_filter(
                    self.subscription, judge.cluster.agents[name], left
                )
            )
        }
        """In seconds from now."""
        if self._has(Cause.GANG):
            self.places, self.places_if_empty = judge.places(batch), judge.places_if_empty(batch)
        if (visited := scheduling.agents_of_round) is not None:
            with_room = {name for name, found in self.obstacles.items() if not found.cause}
            self.passed_over = with_room.difference(visited)
        offers = simulation.allocate().offers
        self._settle_contested(offers, OfferJudge(scheduling))
        self.avoided = self._avoided()

    def _avoided(self) -> list[str]:
        """An inverse offer comes with an agent's first offer, so nothing is launched before it."""
        if self.framework.behavior.inverse_offers != "accept":
            return []
        due = {agent.id for agent in self.simulation.allocator.cluster.maintenance.unanswered}
        fitting = (agents for cause, agents in self.agents.items() if cause != Cause.NEVER_FITS)
        return [agent for agents in fitting for agent in agents if agent in due]

    def _settle_contested(self, offers: list[Offer], afterwards: OfferJudge) -> None:
        """Decide, from the round's offers, the agents on which nothing stood in the task's way."""
        cluster, own = afterwards.cluster, (self.framework.id, self.role)
        offered = {offer.agent: offer.resources for offer in offers if offer[:2] == own}
        others = [offer for offer in offers if offer[:2] != own]
        on_agent = defaultdict(list)
        for offer in others:
            on_agent[offer.agent].append(offer)
        ahead = {(subscription.path, subscription.role.path) for subscription in self.ahead}
        # The round itself can use up the room under a limit, or the surplus, on other agents.
        top = self.subscription.role.top
        sharing: dict[Cause | None, list[str]] = {
            Cause.QUOTA_LIMIT: _recipients(o for o in others if cluster.roles[o.role].top is top),
            Cause.HEADROOM: _recipients(others),
        }
        for name, found in self.obstacles.items():
            if found.cause in IN_THE_FRAMEWORK:
                continue
            if name in offered and found.need.fits(offered[name]):
                self.obstacles[name] = found._replace(cause=Cause.OFFERED, left=offered[name])
            elif name in self.passed_over:
                self.obstacles[name], self.rivals[name] = found._replace(cause=Cause.OUTRANKED), []
            elif found.cause is None:
                late = afterwards.quota_obstacle(self.subscription, found.need, found.left)
                first = _recipients(offer for offer in on_agent[name] if offer[:2] in ahead)
                rivals = first or sharing.get(late.cause, _recipients(on_agent[name]))
                if late.cause and not rivals:
                    self.obstacles[name] = late
                    continue
                self.obstacles[name] = found._replace(cause=Cause.OUTRANKED)
                self.rivals[name] = rivals
                if late.cause:
                    self.behind.add(late.cause)


def _ahead_of(judge: OfferJudge, own: Subscription) -> list[Subscription]:
    """Those served first: earlier in the order, or from a guarantee. By lottery, anyone may be."""
    order = OfferOrder(judge.cluster)
    everyone = [other for role in order.roles() for other in order.frameworks(role)]
    if judge.cluster.sorter.drawn:
        return [other for other in everyone if other is not own]
    earlier = set(takewhile(lambda other: other is not own, everyone))
    if judge.budget.terms(own.role)[0]:
        return [one for one in everyone if one in earlier and judge.budget.terms(one.role)[0]]
    return [one for one in everyone if one in earlier or judge.budget.terms(one.role)[0]]


def _recipients(offers: Iterable[Offer]) -> list[str]:
    return list(dict.fromkeys(offer.framework for offer in offers))
