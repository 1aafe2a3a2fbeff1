"""All that is known about one framework's wait in one round, gathered by stepping through it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from allocator.analysis.judge import Cause, Judge, Obstacle, closest_first, free_in_sum, lacking
from allocator.analysis.quota_facts import QuotaFacts, quota_facts
from allocator.engine import Offer, rules
from allocator.engine.config import SECOND
from allocator.engine.frameworks import Subscription
from allocator.engine.order import OfferOrder
from allocator.resources import Bundle, Quantities
from allocator.resources.quantities import plus, times, total
from allocator.scenario import Framework, Scenario
from allocator.scenario.demand import Demand
from allocator.simulation import Simulation


@dataclass
class Wait:
    """A framework's oldest pending task, and what each agent and rival means for it.

    The simulation is left at the end of the round. What the round may have changed is noted here
    as it stood before; `simulation` and `subscription` are for what it cannot have.
    """

    scenario: Scenario
    simulation: Simulation
    framework: Framework
    subscription: Subscription
    demand: Demand
    since: float
    time: float
    backlog: list[tuple[Quantities, int]]  # The role's pending tasks, oldest first.
    quota: QuotaFacts
    ahead: list[Subscription]  # In the offer order.
    idle: set[str]  # Frameworks with nothing pending.
    obstacles: dict[str, Obstacle]  # By agent.
    avoided: list[str] = field(default_factory=list)  # Agents that it stays off for maintenance.
    hidden: dict[str, Bundle] = field(default_factory=dict)  # What `reserved` takes away.
    holders: dict[Cause, dict[str, Quantities]] = field(default_factory=dict)
    refusal_ends: dict[str, float] = field(default_factory=dict)  # In seconds from now.
    rivals: dict[str, list[str]] = field(default_factory=dict)  # Who got each `outranked` agent.
    behind: set[Cause] = field(default_factory=set)  # Causes that lie behind being outranked.

    @property
    def role(self) -> str:
        return self.subscription.role.path

    @cached_property
    def agents(self) -> dict[Cause, list[str]]:
        """By cause, closest miss first."""
        by_cause = defaultdict(list)
        for agent, (cause, _) in self.obstacles.items():
            by_cause[cause or Cause.OUTRANKED].append(agent)
        return {cause: by_cause[cause] for cause in closest_first(by_cause)}

    @property
    def cause(self) -> Cause:
        """The closest miss. Where there is no agent at all, the task fits none."""
        return next(iter(self.agents), Cause.NEVER_FITS)

    @property
    def count(self) -> int:
        return sum(count for _, count in self.backlog)

    @cached_property
    def scattered(self) -> Quantities:
        """What is free for it on the `agent_full` agents, if together they could hold the task."""
        lefts = (self.obstacles[agent].left for agent in self.agents.get(Cause.AGENT_FULL, ()))
        return free_in_sum(self.demand, (left.usable_by(self.role) for left in lefts))

    def needs(self, tasks: int) -> Quantities:
        """What the oldest so many pending tasks ask for, together."""
        needs: Quantities = {}
        for each, count in self.backlog:
            needs = plus(needs, times(each, min(count, tasks)))
            if (tasks := tasks - count) <= 0:
                break
        return needs

    def lacking(self, agent: str) -> Bundle:
        return lacking(self.demand, self.obstacles[agent].left)

    def short_of(self, cause: Cause) -> set[str]:
        """The resources that run short on the agents with this cause."""
        lefts = {id(self.obstacles[agent].left): agent for agent in self.agents.get(cause, ())}
        return {kind.name for agent in lefts.values() for kind, _ in self.lacking(agent).items()}


def examine(scenario: Scenario, simulation: Simulation, framework: str) -> Wait | None:
    """Take a simulation that stands just before a round through it. None if nothing is pending."""
    scheduler = simulation.schedulers[framework]
    task = scheduler.oldest()
    if task is None:
        simulation.finish_round()
        return None
    cluster = simulation.allocator.cluster
    judge, subscription = Judge(cluster), cluster.frameworks[framework].subscriptions[task.role]
    wait = Wait(
        scenario,
        simulation,
        scheduler.spec,
        subscription,
        task.demand,
        task.since,
        simulation.time,
        backlog=[
            (b.demand.quantities, b.count) for b in scheduler.waiting() if b.role == task.role
        ],
        quota=quota_facts(judge, subscription.role),
        ahead=_ahead_of(judge, subscription),
        idle={name for name, other in simulation.schedulers.items() if not other.pending},
        obstacles={
            name: judge.obstacle(subscription, task.demand, agent)
            for name, agent in cluster.agents.items()
        },
    )
    _note_who_has_what(wait, judge)
    _settle_contested(wait, simulation.allocate().offers)
    wait.avoided = _avoided(wait)
    simulation.finish_round()
    return wait


def _ahead_of(judge: Judge, subscription: Subscription) -> list[Subscription]:
    """Those served first: earlier in the order, or from a guarantee. By lottery, anyone may be."""
    order = OfferOrder(judge.cluster)
    subscriptions = [other for role in order.roles() for other in order.frameworks(role)]
    if judge.cluster.sorter.drawn:
        return [other for other in subscriptions if other is not subscription]
    earlier = set(takewhile(lambda other: other is not subscription, subscriptions))
    if judge.budget.terms(subscription.role)[0]:
        return [
            other
            for other in subscriptions
            if other in earlier and judge.budget.terms(other.role)[0]
        ]
    return [
        other for other in subscriptions if other in earlier or judge.budget.terms(other.role)[0]
    ]


def _avoided(wait: Wait) -> list[str]:
    """An inverse offer comes with the first offer of an agent, so nothing is launched before it."""
    if wait.framework.behavior.inverse_offers != "accept":
        return []
    due = {agent.id for agent in wait.simulation.allocator.cluster.maintenance.unanswered}
    large_enough = (agents for cause, agents in wait.agents.items() if cause != Cause.NEVER_FITS)
    return [agent for agents in large_enough for agent in agents if agent in due]


def _note_who_has_what(wait: Wait, judge: Judge) -> None:
    parts: dict[Cause, dict[str, list[Quantities]]] = defaultdict(lambda: defaultdict(list))
    for name, (cause, left) in wait.obstacles.items():
        agent = judge.cluster.agents[name]
        if cause in (Cause.AGENT_FULL, Cause.HELD_IN_OFFERS):
            for holder, holding in agent.holdings.items():
                if held := holding.allocated if cause == Cause.AGENT_FULL else holding.offered:
                    parts[cause][holder.path].append(held.sizes())
        elif cause == Cause.RESERVED:
            wait.hidden[name] = judge.unallocated(agent) - left
        elif cause == Cause.FILTERED and (
            refusal := rules.blocking_filter(wait.subscription, agent, left)
        ):
            wait.refusal_ends[name] = (refusal.end - judge.cluster.now) / SECOND
    for cause, by_holder in parts.items():
        wait.holders[cause] = {holder: total(held) for holder, held in by_holder.items()}


def _settle_contested(wait: Wait, offers: list[Offer]) -> None:
    """Decide, from the round's offers, the agents on which nothing stood in the task's way."""
    cluster, own = wait.simulation.allocator.cluster, (wait.framework.id, wait.role)
    offered = {offer.agent: offer.resources for offer in offers if offer[:2] == own}
    others = [offer for offer in offers if offer[:2] != own]
    on_agent = defaultdict(list)
    for offer in others:
        on_agent[offer.agent].append(offer)
    ahead = {(subscription.path, subscription.role.path) for subscription in wait.ahead}
    # The round itself can use up the room under a limit, or the surplus, on other agents.
    top = wait.subscription.role.top
    sharing: dict[Cause | None, list[str]] = {
        Cause.QUOTA_LIMIT: _recipients(o for o in others if cluster.roles[o.role].top is top),
        Cause.HEADROOM: _recipients(others),
    }
    afterwards = Judge(cluster)
    for name, (cause, free) in wait.obstacles.items():
        if name in offered and wait.demand.fits(offered[name]):
            wait.obstacles[name] = Obstacle(Cause.OFFERED, offered[name])
        elif cause is None:
            late = afterwards.quota_obstacle(wait.subscription, wait.demand, free)
            first = _recipients(offer for offer in on_agent[name] if offer[:2] in ahead)
            rivals = first or sharing.get(late.cause, _recipients(on_agent[name]))
            if late.cause and not rivals:
                wait.obstacles[name] = late
                continue
            wait.obstacles[name] = Obstacle(Cause.OUTRANKED, free)
            wait.rivals[name] = rivals
            if late.cause:
                wait.behind.add(late.cause)


def _recipients(offers: Iterable[Offer]) -> list[str]:
    return list(dict.fromkeys(offer.framework for offer in offers))
