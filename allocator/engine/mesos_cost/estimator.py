"""Following a cluster from round to round, to estimate each at a small part of its true cost."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import islice
from math import log
from operator import attrgetter, sub
from time import thread_time

from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.frameworks import Subscription
from allocator.engine.mesos_cost.walk import AgentVisit, count_steps
from allocator.engine.mesos_cost.work import MesosWork
from allocator.engine.offers import Grants
from allocator.engine.order import GUARANTEES, REMAINDER, OfferOrder
from allocator.engine.quota import QuotaBudget
from allocator.engine.roles import Role
from allocator.engine.rules import big_enough, is_offerable, is_remote
from allocator.resources import Bundle
from allocator.resources.kinds import COUNTABLE

AGENTS_OF_A_GROUP = 3
GRANTED_OF_A_GROUP = 6

# The allowance is in steps of counting, each about half a microsecond. It is not measured in time,
# so that estimates repeat exactly, and can decide how long a simulated round takes.
FIRST_ALLOWANCE = 200_000
FOR_A_ROUND = 30
FOR_A_CHANGE = 20


class CostEstimator:
    """Counting every step would be as slow as Mesos, so a round's work is put together from:

    - for each group of like agents, the steps on a few of them as the stage leaves them;
    - for those of a group that are granted, what that adds on a few: chiefly those ahead in order;
    - the offers themselves.

    The first two are counted afresh only while an allowance lasts, which grows with each change
    to the cluster. Otherwise the last counts for about as many roles and frameworks are used.
    """

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.allowance: float = FIRST_ALLOWANCE
        self._groups: defaultdict[Hashable, dict[Agent, None]] = defaultdict(dict)
        self.counted: dict[Hashable, MesosWork] = {}
        self.work = MesosWork()  # Of the last round.
        self.is_quiet = False  # That round granted nothing, and nothing has changed since.
        self.group_of: dict[Agent, Hashable] = {}
        self.regroup(cluster.agents.values())

    def open_round(self) -> "CountedRound":
        """Call it before the engine clears the journal."""
        journal = self.cluster.journal
        if changes := len(journal.agents) + len(journal.moved) + journal.quota_changed:
            self.allowance += FOR_A_ROUND + FOR_A_CHANGE * changes
            self.is_quiet = False
            self.regroup(sorted(journal.agents, key=attrgetter("id")))
        return CountedRound(self)

    def regroup(self, agents: Iterable[Agent]) -> None:
        cluster = self.cluster
        for agent in agents:
            if (old := self.group_of.pop(agent, None)) is not None:
                del self._groups[old][agent]
                if not self._groups[old]:
                    del self._groups[old]
            if cluster.agents.get(agent.id) is agent and is_offerable(cluster, agent):
                group = self.group_of[agent] = self._describe(agent)
                self._groups[group][agent] = None

    def groups_among(self, only: set[Agent] | None) -> Mapping[Hashable, Collection[Agent]]:
        """The offerable agents of a round: all, or only some."""
        if only is None:
            return self._groups
        groups = defaultdict(list)
        for agent in sorted(self.group_of.keys() & only, key=attrgetter("id")):
            groups[self.group_of[agent]].append(agent)
        return groups

    def _describe(self, agent: Agent) -> Hashable:
        """What chiefly decides how far Mesos gets on an agent, and how dear its cuts are."""
        free, config = agent.available, self.cluster.config
        if not free:
            return ()
        unreserved = free.unreserved
        sizes = len(unreserved), (len(free) - len(unreserved)).bit_length()
        gates = agent.has_gpus, is_remote(config, agent), bool(self.cluster.filters.on(agent))
        return sizes, gates, big_enough(unreserved, config.min_allocatable)


class CountedRound(Grants):
    """Sees a round's grants. `end_stage` must follow each stage."""

    def __init__(self, estimator: CostEstimator) -> None:
        super().__init__(estimator.cluster)
        self._seconds_spent = 0.0
        self._estimator = estimator
        self._afresh = estimator.allowance > 0
        self._only = self._cluster.round_agents
        estimator.is_quiet &= self._only is None
        self._parts: list[tuple[MesosWork, float]] = []
        self._size = (
            _roughly(len(self._cluster.roles)),
            _roughly(self._cluster.eligible_subscriptions),
        )
        self._open_stage(GUARANTEES)

    def clock(self) -> float:
        """The thread's CPU time, less what counting took."""
        return thread_time() - self._seconds_spent

    def _open_stage(self, stage: int) -> None:
        self._stage = stage
        self._granted_agents: dict[Agent, AgentVisit | None] = {}
        self._granted_by_group: defaultdict[Hashable, list[Agent]] = defaultdict(list)
        groups = self._estimator.groups_among(self._only)
        self._strides = {
            group: len(each) // GRANTED_OF_A_GROUP + 1 for group, each in groups.items()
        }

    def add(self, subscription: Subscription, agent: Agent, resources: Bundle) -> None:
        granted, estimator = self._granted_agents, self._estimator
        if agent not in granted:
            granted[agent], group = None, estimator.group_of[agent]
            earlier, stride = self._granted_by_group[group], self._strides[group]
            if (not earlier or len(earlier) % stride == stride // 2) and (
                self._afresh or (self._stage, self._size, group, "granted") not in estimator.counted
            ):
                started = thread_time()
                granted[agent] = self._visit(agent)
                self._seconds_spent += thread_time() - started
            earlier.append(agent)
        if visit := granted[agent]:
            started, role = thread_time(), subscription.role
            if role not in visit.orders:
                visit.orders[role] = OfferOrder(self._cluster, self._stage, agent).frameworks(role)
                self._estimator.allowance -= 3 * len(role.subscriptions)
            visit.grants[subscription] = resources
            self._seconds_spent += thread_time() - started
        super().add(subscription, agent, resources)

    def end_stage(self) -> None:
        started, estimator = thread_time(), self._estimator
        if self._granted_agents:
            estimator.is_quiet = False
            estimator.regroup(self._granted_agents)
        self._count_groups()
        self._count_grants()
        self._open_stage(REMAINDER)
        self._seconds_spent += thread_time() - started

    def close(self) -> dict[str, float]:
        """The seconds that the round would take Mesos, by cause."""
        estimator = self._estimator
        if not estimator.is_quiet:
            estimator.work = MesosWork.sum([*self._parts, (self._count_offers(), 1)])
            estimator.is_quiet = not self.offers and self._only is None
        return estimator.work.seconds_by_cause(self._cluster.config.round_cost_factor)

    def _count_offers(self) -> MesosWork:
        unreserved = reserved = ranges = 0
        for _, _, id, offer in self.offers:
            agent = self._cluster.agents[id]
            unreserved += len(agent.total.unreserved)
            reserved += len(agent.total) - len(agent.total.unreserved)
            if offer.traits & COUNTABLE:
                ranges += sum(n.span_count for kind, n in offer.items() if kind.type == "RANGES")
        return MesosWork(
            agents=sum(map(len, self._estimator.groups_among(self._only).values())),
            offers=len(self.offers),
            unreserved_on_agents=unreserved,
            reserved_on_agents=reserved,
            port_ranges=ranges,
        )

    def _count_groups(self) -> None:
        estimator, visit = self._estimator, None
        for group, agents in estimator.groups_among(self._only).items():
            key = self._stage, self._size, group
            # Rounds in which nothing changed may be jumped, so they must leave no trace here.
            if key not in estimator.counted or (self._afresh and not estimator.is_quiet):
                stride = len(agents) // AGENTS_OF_A_GROUP + 1
                steps = []
                for agent in (
                    islice(agents, stride // 2, None, stride) if group else islice(agents, 1)
                ):
                    visit = visit or self._visit(agent)
                    steps.append(self._count(replace(visit, agent=agent, free=agent.available)))
                estimator.counted[key] = _mean(steps)
            self._parts.append((estimator.counted[key], len(agents)))

    def _count_grants(self) -> None:
        """What was done on the granted agents, beyond what is counted for the state they end in."""
        counted, now = self._estimator.counted, None
        for group, agents in self._granted_by_group.items():
            key = self._stage, self._size, group, "granted"
            if visits := list(filter(None, map(self._granted_agents.get, agents))):
                if self._strides[group] > 1:
                    visits = visits[1:] or visits  # The first is not typical: nobody is ahead yet.
                now = now or self._visit(agents[0])
                left = [replace(now, agent=v.agent, free=v.agent.available) for v in visits]
                whole, charged = _mean(map(self._count, visits)), _mean(map(self._count, left))
                counted[key] = MesosWork(*map(sub, whole, charged))
            self._parts.append((counted[key], len(agents)))

    def _visit(self, agent: Agent) -> AgentVisit:
        cluster = self._cluster
        roles = OfferOrder(cluster, self._stage, agent).roles()
        self._estimator.allowance -= 20 + 6 * len(roles)
        unmet = set()
        if self._stage == GUARANTEES and cluster.roles.with_quota:
            budget = QuotaBudget.open(cluster)
            unmet = {role for role in roles if budget.terms(role)[0]}
            self._estimator.allowance -= 12 * len(cluster.roles.with_quota)
        return AgentVisit(agent, self._stage, agent.available, roles, unmet)

    def _count(self, visit: AgentVisit) -> MesosWork:
        work = count_steps(self._cluster, visit, self._eligible)
        cuts = work.refused_cuts + work.quota_cuts
        self._estimator.allowance -= 20 + work.roles_visited + work.frameworks_passed + 4 * cuts
        return work

    @cached_property
    def _eligible(self) -> dict[Role, list[Subscription]]:
        roles = self._cluster.roles.values()
        self._estimator.allowance -= len(roles) + len(self._cluster.frameworks) // 4
        return {role: [each for each in role.subscriptions if each.eligible] for role in roles}


def _mean(works: Iterable[MesosWork]) -> MesosWork:
    return MesosWork(*(sum(counts) / len(counts) for counts in zip(*works, strict=True)))


def _roughly(count: int) -> int:
    """The same for counts within about a quarter of each other."""
    return round(4 * log(count + 1))
