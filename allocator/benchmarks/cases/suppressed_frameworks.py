"""One role's round, with and without its suppressed frameworks in the order."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import NamedTuple, Protocol

from sortedcontainers import SortedKeyList

from allocator.benchmarks.cases.study import Experiment, Study, TextTable, Variant, Work
from allocator.engine import Allocator, Config, Round, Usage
from allocator.resources import parse_resources

_rank = attrgetter("rank")


@dataclass(slots=True, eq=False)
class SortedFramework:
    name: str
    suppressed: bool
    rank: tuple[float, int, str]
    cpus: int = 0

    def grant(self, cpus: int, total: int) -> None:
        self.cpus += cpus
        self.rank = (self.cpus / total, self.rank[1] + 1, self.name)


class FilteredAgent(NamedTuple):
    name: str
    cpus: int
    user: int
    used: int


class FrameworkOrder(Protocol):
    def take_first(self) -> SortedFramework | None: ...

    def put_back(self, framework: SortedFramework) -> None: ...


class SortEveryone:
    def __init__(self, frameworks: list[SortedFramework]) -> None:
        self.frameworks = frameworks

    def take_first(self) -> SortedFramework | None:
        for framework in sorted(self.frameworks, key=_rank):
            if not framework.suppressed:
                return framework
        return None

    def put_back(self, framework: SortedFramework) -> None:
        """It never left."""


class SortEligible(SortEveryone):
    def __init__(self, frameworks: list[SortedFramework]) -> None:
        super().__init__([framework for framework in frameworks if not framework.suppressed])


class KeepEligibleInOrder:
    def __init__(self, frameworks: list[SortedFramework]) -> None:
        self.eligible = SortedKeyList((f for f in frameworks if not f.suppressed), key=_rank)

    def take_first(self) -> SortedFramework | None:
        return self.eligible.pop(0) if self.eligible else None

    def put_back(self, framework: SortedFramework) -> None:
        self.eligible.add(framework)


MakeOrder = Callable[[list[SortedFramework]], FrameworkOrder]


def offer_agents(
    make_order: MakeOrder, frameworks: list[SortedFramework], agents: list[FilteredAgent]
) -> list[tuple[str, str]]:
    """Offer what is free on each agent to the eligible framework with the lowest share."""
    order, total, offers = make_order(frameworks), sum(agent.cpus for agent in agents), []
    for agent in agents:
        if framework := order.take_first():
            framework.grant(agent.cpus - agent.used, total)
            order.put_back(framework)
            offers.append((agent.name, framework.name))
    return offers


def _cluster(count: int, percent: int) -> tuple[list[SortedFramework], list[FilteredAgent]]:
    """Six frameworks for each agent, as in the report. Each agent runs one task."""
    rng = random.Random(count)
    names = [f"fw{index:05}" for index in rng.sample(range(count), count)]
    frameworks = [
        SortedFramework(name, index < count * percent // 100, (0.0, 0, name))
        for index, name in enumerate(names)
    ]
    agents = [
        FilteredAgent(
            f"agent{a:05}", rng.choice([24, 32, 48]), rng.randrange(count), rng.randint(1, 16)
        )
        for a in range(count // 6)
    ]
    total = sum(agent.cpus for agent in agents)
    for agent in agents:
        frameworks[agent.user].grant(agent.used, total)
    return frameworks, agents


def _engine_round(frameworks: list[SortedFramework], agents: list[FilteredAgent]) -> Work:
    allocator = Allocator(Config())
    for framework in frameworks:
        allocator.add_framework(framework.name, ["*"], ["*"] if framework.suppressed else [])
    for agent in agents:
        task = Usage(frameworks[agent.user].name, "*", parse_resources(f"cpus:{agent.used}"))
        allocator.add_agent(agent.name, parse_resources(f"cpus:{agent.cpus}"), used=[task])
    return allocator.allocate


def _recipients(made: Round) -> list[tuple[str, str]]:
    return sorted((offer.agent, offer.framework) for offer in made.offers)


def _variants(
    cluster: Callable[[int], tuple[list[SortedFramework], list[FilteredAgent]]],
) -> tuple[Variant, ...]:
    def using(make_order: MakeOrder) -> Callable[[int], Work]:
        return lambda size: partial(offer_agents, make_order, *cluster(size))

    return (
        Variant("Sort them all", "slow", using(SortEveryone)),
        Variant("Sort only the eligible", "step", using(SortEligible)),
        Variant("Keep the eligible in order", "fast", using(KeepEligibleInOrder)),
        Variant("Offerscope's engine", "engine", lambda n: _engine_round(*cluster(n)), _recipients),
    )


STUDY = Study(
    slug="suppressed-frameworks",
    title="Suppressed frameworks",
    summary="Frameworks that wanted no offers still cost as much as those that did.",
    ticket="MESOS-7521",
    problem=(
        "A framework with nothing to launch suppresses offers, so that the allocator can pass it "
        "over. In a large cluster most frameworks are in that state most of the time.",
        "When Mesos 1.3 gained hierarchical roles, its sorter began to rank suppressed frameworks "
        "along with the rest, and to skip them afterwards. With few suppressed, 1.3 was faster "
        "than 1.2; with many, slower. One overall time would have shown only an improvement.",
    ),
    slow="For each agent, sort every framework and skip the suppressed ones.",
    fast="Keep only the eligible frameworks in order, and move the one that got an offer.",
    reported=TextTable(
        "One round of SuppressOffers, with 1,000 agents and 6,000 frameworks",
        ("Suppressed", "Mesos 1.2", "Mesos 1.3"),
        (
            ("20%", "27.4 s", "10.6 s"),
            ("40%", "20.1 s", "11.6 s"),
            ("60%", "13.0 s", "12.9 s"),
            ("80%", "6.53 s", "14.2 s"),
            ("100%", "8.95 ms", "257 ms"),
        ),
    ),
    source="MESOS-7521",
    experiments=(
        Experiment(
            title="A round, as more frameworks suppress",
            note="200 agents and 1,200 frameworks in one role.",
            axis="% suppressed",
            sizes=(0, 20, 40, 60, 80, 100),
            variants=_variants(lambda percent: _cluster(1200, percent)),
            growth=False,
        ),
        Experiment(
            title="A round, as the cluster grows",
            note="Four frameworks in five are suppressed, and there is one agent for every six.",
            axis="frameworks",
            sizes=(300, 600, 1200, 2400),
            variants=_variants(lambda frameworks: _cluster(frameworks, 80)),
        ),
    ),
    headline_size=80,
    cause=SortEveryone.take_first,
)
