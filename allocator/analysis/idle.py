"""All that is not allocated at the end of a round, split by cause."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from allocator.analysis.causes import DESCRIPTIONS
from allocator.analysis.judge import CLOSENESS, Cause, DirectJudge, Judge, OfferJudge, closest_first
from allocator.engine.agents import Agent
from allocator.resources import EMPTY, Kind, Quantities
from allocator.resources.quantities import covers, to_thousandths
from allocator.scenario import phrases
from allocator.scenario.demand import Demand, shared_demand
from allocator.simulation import Batch, Simulation
from allocator.simulation.direct.scheduling import DirectScheduling

SCATTERED = "enough for a waiting task, but on no one agent"


@dataclass(frozen=True)
class Idle:
    """An amount of one resource, in its usual unit, that is idle for one cause.

    It is `scattered` if it is in pieces that together could hold a waiting task.
    """

    resource: str
    cause: Cause
    amount: float
    scattered: bool = False


class Waiter(NamedTuple):
    """A framework's oldest pending job in a role, and the closest it could come on any agent."""

    batch: Batch
    ceiling: int


def idle_capacity(simulation: Simulation) -> tuple[Idle, ...]:
    """For a simulation at the end of a round. The parts of a resource add up to all that is idle.

    What is on offer is `held_in_offers`, and what no waiting task asks for is `no_demand`. The rest
    of an agent takes the cause of the closest miss there among all the waiting frameworks.
    """
    cluster = simulation.allocator.cluster
    queue = _Queue(simulation)
    idle: dict[str, Counter[Cause]] = defaultdict(Counter)
    for agent in cluster.agents.values():
        unallocated = agent.total - sum(agent.allocations.values(), EMPTY)
        free = unallocated - sum(agent.offers.values(), EMPTY)
        for name, amount in (unallocated - free).quantities.items():
            idle[name][Cause.HELD_IN_OFFERS] += amount
        miss = queue.closest_miss(agent) if free else Cause.NO_DEMAND
        for kind, amount in free.items():
            if kind.scalar:
                idle[kind.name][queue.cause_of_any(kind) or miss] += amount
    for name, amount in queue.kept_from_all().items():
        _set_aside(idle[name], amount)
    scattered = queue.fit_in_sum({name: parts[Cause.AGENT_FULL] for name, parts in idle.items()})
    return tuple(
        Idle(name, cause, parts[cause] / 1000, cause == Cause.AGENT_FULL and name in scattered)
        for name, parts in sorted(idle.items())
        for cause in closest_first(+parts)
    )


def _set_aside(parts: Counter[Cause], kept_back: int) -> None:
    """Each agent may pass the headroom test alone, though not all of them could be offered."""
    for cause in (Cause.OUTRANKED, Cause.OFFERED):
        moved = max(0, min(parts[cause], kept_back - parts[Cause.HEADROOM]))
        parts[cause] -= moved
        parts[Cause.HEADROOM] += moved


class _Queue:
    """Everyone who is still waiting.

    Cost: waiters are sorted by ceiling, so on most agents the first few settle the closest miss.
    """

    def __init__(self, simulation: Simulation) -> None:
        scheduling = simulation.scheduling
        self._judge: Judge = (
            DirectJudge(scheduling)
            if isinstance(scheduling, DirectScheduling)
            else OfferJudge(scheduling, simulation.made.offers)
        )
        self._wanted: set[str] = set()
        waiters = sorted(self._find_waiters(simulation), key=lambda waiter: -waiter.ceiling)
        self._by_demand: dict[Demand, list[Waiter]] = defaultdict(list)
        for waiter in waiters:
            self._by_demand[shared_demand(waiter.batch.demand.resources)].append(waiter)
        self._roles = {waiter.batch.role for waiter in waiters}
        self._least = {
            name: min(demand.quantities.get(name, 0) for demand in self._by_demand)
            for name in self._wanted
        }
        self.cause_of_any = cache(self._cause_of_any)

    def _find_waiters(self, simulation: Simulation) -> Iterator[Waiter]:
        for tenant in simulation.scheduling.tenants.values():
            oldest: dict[str, Batch] = {}
            for batch in tenant.waiting() if tenant.pending else ():
                oldest.setdefault(batch.role, batch)
                self._wanted.update(batch.demand.quantities)
            if oldest and (executor := next(iter(oldest.values())).workload.executor):
                self._wanted.update(executor.quantities)
            for batch in oldest.values():
                yield Waiter(batch, CLOSENESS[self._judge.closest_possible(batch)])

    def _cause_of_any(self, kind: Kind) -> Cause | None:
        """The cause for this kind of resource, if it is the same on every agent."""
        if kind.name not in self._wanted:
            return Cause.NO_DEMAND
        return None if any(kind.usable_by(role) for role in self._roles) else Cause.RESERVED

    def closest_miss(self, agent: Agent) -> Cause:
        unallocated = self._judge.unallocated(agent)
        closest = Cause.NO_DEMAND
        if covers(unallocated.sizes(), self._least):
            for demand, waiters in self._by_demand.items():
                if waiters[0].ceiling <= CLOSENESS[closest]:
                    break
                for waiter in waiters if demand.fits(unallocated) else ():
                    if waiter.ceiling <= CLOSENESS[closest]:
                        break
                    miss = self._judge.cause_after_round(waiter.batch, agent)
                    closest = max(closest, miss, key=CLOSENESS.__getitem__)
        if closest != Cause.NO_DEMAND:
            return closest
        fits_if_empty = any(demand.fits(agent.total) for demand in self._by_demand)
        return Cause.AGENT_FULL if fits_if_empty else Cause.NEVER_FITS

    def fit_in_sum(self, free: Quantities) -> set[str]:
        """The resources of the waiting tasks that `free` would hold, were it all on one agent."""
        fitting = (each.quantities for each in self._by_demand if covers(free, each.quantities))
        return set().union(*fitting)

    def kept_from_all(self) -> dict[str, int]:
        """The required headroom that no waiting role may claim."""
        return self._judge.kept_from_all(self._roles)


def idle_sentence(idle: tuple[Idle, ...], mode: str) -> str:
    """Each resource's idle amount and its main cause, with resources of one cause together."""
    by_cause: dict[str, dict[str, int]] = defaultdict(dict)
    for resource, group in groupby(idle, attrgetter("resource")):
        parts = list(group)
        main = max(parts, key=attrgetter("amount"))
        label = SCATTERED if main.scattered else DESCRIPTIONS[mode][main.cause].label.lower()
        cause = f"mainly {label}" if len(parts) > 1 else label
        by_cause[cause][resource] = sum(to_thousandths(part.amount) for part in parts)
    clauses = [f"{phrases.amounts(amounts)} ({cause})" for cause, amounts in by_cause.items()]
    return f"Idle: {'; '.join(clauses)}." if idle else "Nothing is idle: all is allocated."
