"""A scenario as its author wrote it: a cluster, and what happens to it."""

import math
import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from allocator.scenario.amounts import Amounts, Limits, Resources, Stated
from allocator.scenario.distributions import VaryingFactor
from allocator.scenario.events import ScenarioEvent
from allocator.scenario.fields import (
    AnyCase,
    Attributes,
    Count,
    Defaulted,
    Factor,
    FinitePeriod,
    FiniteTime,
    Many,
    Name,
    Period,
    PositiveCount,
    RolePath,
    RoundTime,
    Section,
    Seed,
    Time,
)
from allocator.scenario.frameworks import FrameworkGroup
from allocator.scenario.times import FOREVER, count_rounds

Topic = Literal[
    "behavior",
    "demand",
    "filters",
    "quota",
    "weights",
    "placement",
    "roles",
    "capabilities",
    "flags",
    "version",
    "interval",
    "scheduling",
    "round_cost",
    "workload",
    "cluster",
    "other",
]


class AllocatorSettings(Section):
    """The master's allocator flags, and the policy under test."""

    mode: AnyCase[Literal["offers", "direct"]] = "offers"
    """Make offers as Mesos does, or see the waiting jobs and place them."""
    interval: FinitePeriod = 1.0
    agent_order: AnyCase[Literal["shuffle", "id"]] = "shuffle"
    min_allocatable: Many[Amounts] = Field(
        default_factory=lambda: [Stated(cpus=10), Stated(mem=32_000)]
    )
    """An offer must cover one of these."""
    offer_timeout: Period = FOREVER
    fairness_exclude: Many[Name] = Field(default_factory=list)
    filter_gpu_resources: bool = True
    sorter: AnyCase[Name] = "drf"
    """drf, asset, usage, random or a plug-in's name; in direct mode also fifo and hdrf."""
    half_life: FinitePeriod = 7 * 86400.0
    """How quickly the sorter `usage` forgets."""
    quota_model: AnyCase[Literal["mesos", "hierarchical"]] = "mesos"
    region: Name | None = None
    """The master's region. Agents in any other are remote."""
    round_time: RoundTime = 0.0
    """How long a round takes, or mesos for the estimate. Its offers arrive at its end."""
    estimate_cost: bool = False
    """Also work out what each round would cost a real master."""
    round_cost_factor: Factor = 1.0
    """Multiplies that estimate, for a slower or a faster machine."""
    event_rounds: bool = False
    """Also run a round whenever a master would, as when a framework revives."""
    rescind: bool = False
    """Also take offers back on a change of quota, weight or maintenance."""
    placement: AnyCase[Name] = "first"
    """Direct: first, pack, spread, random or a plug-in's name."""
    blocked: AnyCase[Literal["skip", "wait", "backfill"]] = "skip"
    """Direct: what becomes of the jobs behind one that cannot start."""
    unused_guarantees: AnyCase[Literal["lend", "keep", "reclaim"]] = "lend"
    """Direct: whether others may use them, and are evicted when the owner wants them back."""
    preempt: bool = False
    """Direct: whether a job may evict one of lower priority."""

    @property
    def estimates_cost(self) -> bool:
        return self.mode == "offers" and (self.estimate_cost or self.round_time == "mesos")

    @property
    def least_round_time(self) -> float:
        return 0.0 if self.round_time == "mesos" else self.round_time

    @property
    def has_hierarchical_quota(self) -> bool:
        return self.mode == "direct" or self.quota_model == "hierarchical"


class Scale(Section):
    """Multipliers to sweep over."""

    cluster: Factor = 1.0
    """Multiplies the number of agents of each size."""
    arrival_rate: Factor = 1.0
    """Divides every task's arrival time."""
    grow: AnyCase[Literal["agents", "tasks", "frameworks"]] = "agents"
    """What `cluster` multiplies if above 1: agents alone, tasks too, or frameworks and tasks."""

    def grown(self, count: int) -> int:
        """How many frameworks or tasks so many become."""
        is_growing = self.grow != "agents" and self.cluster > 1
        return math.ceil(round(count * self.cluster, 6)) if is_growing else count


class RoleSettings(Section):
    """What is absent keeps its default, or the value that a role tree gave it."""

    weight: Factor | None = None
    guarantees: Amounts | None = None
    limits: Limits | None = None


class RoleLevel(Section):
    """Under each role of the level above: `count` roles, named name-1, name-2 and so on."""

    name: RolePath
    count: PositiveCount = 1
    weight: VaryingFactor = 1.0
    guarantees: Amounts = Field(default_factory=Stated)
    limits: Limits = Field(default_factory=Stated)


class GeneratedRoles(Section):
    """Generated roles. Frameworks refer to the tree by its name, which is not itself a role."""

    name: Name
    levels: list[RoleLevel] = Field(min_length=1)

    @property
    def size(self) -> int:
        total, across = 0, 1
        for level in self.levels:
            across *= level.count
            total += across
        return total


class AgentGroup(Section):
    """One agent, or `count` copies of it named name-1, name-2 and so on."""

    name: Name
    count: Count = 1
    resources: Resources
    attributes: Attributes = Field(default_factory=dict)
    hostname: Name | None = None
    """The agent's id, if absent."""
    region: Name | None = None
    zone: Name | None = None
    joins: Time = 0.0
    leaves: Time = FOREVER
    active: bool = True
    maintenance: FiniteTime | None = None
    """When its maintenance starts. It is announced as the agent joins."""


class Alternative(Section):
    """A ready change that would replace an assumption."""

    label: str
    text: str
    """What would then be assumed."""
    changes: dict[str, int | None]
    """By field path. None resets a field."""
    option: str = ""
    """The import's option that does the same, such as "estimates exact"."""


class Assumption(Section):
    """Something that the scenario states and its source did not."""

    topic: AnyCase[Topic] = "other"
    text: str
    fields: Many[str] = Field(default_factory=list)
    """The paths of the fields to change if it is wrong."""
    confirm: str = ""
    """The metric or endpoint that would confirm it."""
    alternative: Alternative | None = None


Release = tuple[int, ...]
QUOTA_LIMITS_SINCE = (1, 9)
DEFAULT_ROLE_QUOTA_SINCE = (1, 10)


class Source(Section):
    """Where an imported scenario came from."""

    mesos_version: Name | None = None

    @property
    def release(self) -> Release:
        """(1, 9) for Mesos 1.9.1, and empty if the version is unknown."""
        return tuple(map(int, re.findall(r"[0-9]{1,9}", self.mesos_version or "")[:2]))

    @property
    def has_old_quota(self) -> bool:
        """Before Mesos 1.9 a quota is one amount, which is both guarantee and limit."""
        return () < self.release < QUOTA_LIMITS_SINCE


def known_version(value: object) -> int:
    if str(value) not in ("1", "1.0"):
        raise ValueError(f"this Offerscope reads scenarios of version 1, not {str(value)[:20]}.")
    return 1


class Scenario(Section):
    """A cluster, and what happens to it."""

    version: Annotated[Literal[1], BeforeValidator(known_version)] = 1
    name: Name = "Untitled scenario"
    description: str = ""
    duration: Period = 60.0
    """In direct mode it may be forever, which is until nothing more can happen."""
    seed: Seed = 0
    source: Defaulted[Source] = Field(default_factory=Source)
    assumptions: Many[Assumption] = Field(default_factory=list)
    allocator: Defaulted[AllocatorSettings] = Field(default_factory=AllocatorSettings)
    scale: Defaulted[Scale] = Field(default_factory=Scale)
    roles: Defaulted[dict[RolePath, Defaulted[RoleSettings]]] = Field(default_factory=dict)
    role_trees: Many[GeneratedRoles] = Field(default_factory=list)
    agents: list[AgentGroup]
    frameworks: list[FrameworkGroup]
    events: Many[ScenarioEvent] = Field(default_factory=list)

    @property
    def is_direct(self) -> bool:
        return self.allocator.mode == "direct"

    @property
    def rounds(self) -> int:
        """The periodic ones. In direct mode it is a guess: one for each arrival and end."""
        if self.is_direct or self.duration == FOREVER:
            return 1 + 2 * self.jobs + len(self.events)
        return count_rounds(
            self.duration, self.allocator.interval + self.allocator.least_round_time
        )

    @property
    def jobs(self) -> int:
        written = sum(
            group.count * (sum(t.jobs for t in group.tasks) + sum(r.count for r in group.running))
            for group in self.frameworks
        )
        return self.scale.grown(written)

    def assumed(self, topic: Topic) -> Assumption | None:
        return next((each for each in self.assumptions if each.topic == topic), None)

    def counts(self) -> dict[str, int]:
        """How big the scenario is, worked out without expanding it."""
        named_roles = {
            role for each in self.frameworks if not each.role_tree for role in each.roles
        }
        agents = sum(group.count for group in self.agents)
        frameworks = sum(group.count for group in self.frameworks)
        tasks = sum(
            group.count * (sum(t.count for t in group.tasks) + sum(r.count for r in group.running))
            for group in self.frameworks
        )
        return {
            "agents": math.ceil(round(agents * self.scale.cluster, 6)),
            "frameworks": frameworks
            if self.scale.grow == "tasks"
            else self.scale.grown(frameworks),
            "roles": len(named_roles.union(self.roles)) + sum(t.size for t in self.role_trees),
            "tasks": self.scale.grown(tasks),
            "rounds": self.rounds,
        }

    def __repr__(self) -> str:
        sizes = ", ".join(f"{count:,} {noun}" for noun, count in self.counts().items())
        return f"<Scenario {self.name!r}: {sizes}>"

    __str__ = __repr__
