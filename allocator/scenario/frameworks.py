"""The `frameworks` section of a scenario: who asks for what, and how they answer offers."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    WrapSerializer,
    model_validator,
)

from allocator.engine import Constraint
from allocator.limits import MAX_TASKS
from allocator.scenario.amounts import Amounts, Resources, TaskResources
from allocator.scenario.demand import Accepts, DiskKind
from allocator.scenario.distributions import VaryingFactor, VaryingGap, VaryingTime
from allocator.scenario.fields import (
    AnyCase,
    Count,
    Defaulted,
    FiniteTime,
    Many,
    Name,
    Period,
    PositiveCount,
    Priority,
    RolePath,
    Section,
    Time,
    in_case,
)
from allocator.scenario.times import FOREVER

Capability = Literal[
    "GPU_RESOURCES",
    "MULTI_ROLE",
    "PARTITION_AWARE",
    "REGION_AWARE",
    "RESERVATION_REFINEMENT",
    "REVOCABLE_RESOURCES",
    "SHARED_RESOURCES",
    "TASK_KILLING_STATE",
]


class Behavior(Section):
    """How a framework treats its offers."""

    refuse: Time = 5.0
    """How long it refuses whatever it declines."""
    suppress_when_idle: bool = False
    revive_on_demand: bool = True
    """Whether it revives when new tasks arrive."""
    revive_every: Period = FOREVER
    hold_offers: Time = 0.0
    """How long it sits on an offer before answering."""
    max_tasks_per_offer: PositiveCount | None = None
    inverse_offers: AnyCase[Literal["ignore", "decline", "accept"]] = "ignore"
    """Its answer when asked to leave an agent for maintenance."""
    placement: AnyCase[Name] = "first"
    """Which offer a task takes: first, pack, spread, random or a plug-in's name."""
    blocked: AnyCase[Literal["skip", "wait"]] = "skip"
    """With wait, it launches nothing past the first job that it cannot place."""
    gather: Time = 0.0
    """How long it keeps an offer that could hold a task of a waiting gang."""


class AttributeTest(Section):
    """One test of an agent's attribute, or of its @hostname, @region or @zone."""

    attribute: Name
    test: AnyCase[Literal["exists", "not_exists", "equals", "not_equals", "matches", "not_matches"]]
    value: str | None = None

    @model_validator(mode="after")
    def has_the_right_value(self) -> Self:
        if (self.value is None) != self.test.endswith("exists"):
            wants = "needs a" if self.value is None else "takes no"
            raise ValueError(f"{self.test} {wants} value.")
        self.constraint().check()
        return self

    def constraint(self) -> Constraint:
        return Constraint(self.attribute, self.test, self.value or "")


Groups = list[list[AttributeTest]]


class TaskGroup(Section):
    """Tasks that ask for the same resources."""

    count: Count = 1
    gang: Annotated[PositiveCount, Field(le=MAX_TASKS)] = 1
    """So many tasks make one job. They start together or not at all."""
    resources: TaskResources
    role: RolePath | None = None
    """The framework's first role, if absent."""
    arrival: Time = 0.0
    every: VaryingGap = 0.0
    """The gap between arrivals. Exponential gaps make a Poisson process."""
    burst: PositiveCount = 1
    """How many jobs arrive together, each time."""
    duration: VaryingTime = FOREVER
    size: VaryingFactor = 1.0
    """Multiplies each task's scalar resources."""
    running_on: Many[Name] = Field(default_factory=list)
    """Agents that the tasks are running on at the start, filled in order."""
    priority: Priority = 0
    """The higher goes first."""
    estimate: Time | None = None
    """How long its user promised that it would take. The duration, if absent."""
    recorded_wait: FiniteTime | None = None
    """How long it waited on the real cluster, if a trace says."""
    disk: AnyCase[DiskKind] = "any"
    """The kind of disk on which a task's disk may lie."""
    accepts: AnyCase[Accepts] = "any"
    """Only resources that are reserved to its role, or only those that are not."""
    constraints: Many[list[AttributeTest]] = Field(default_factory=list)
    """As a framework's, for these tasks alone. With offers, the allocator does not know them."""
    max_per: dict[Name, PositiveCount] = Field(default_factory=dict)
    """At most so many of these tasks run for each value of an attribute, such as @hostname."""

    @model_validator(mode="after")
    def has_whole_gangs(self) -> Self:
        if self.count % self.gang:
            raise ValueError(
                f"its count of {self.count:,} must be a multiple of its gang of {self.gang:,}."
            )
        return self

    @property
    def jobs(self) -> int:
        return self.count // self.gang

    @property
    def has_equal_jobs(self) -> bool:
        """Whether neither their sizes nor their durations are drawn."""
        # Asking whether each is a `Distribution` would take ten times as long.
        return isinstance(self.size, float) and isinstance(self.duration, float)

    def constraint_groups(self) -> list[list[Constraint]]:
        return [[test.constraint() for test in tests] for tests in self.constraints]


class HeldResources(Section):
    """Exact resources that a framework holds on an agent at the start."""

    agent: Name
    role: RolePath | None = None
    """The framework's first role, if absent."""
    resources: Resources


class RunningTasks(HeldResources):
    """Tasks that hold exactly these resources, each, at the start."""

    count: PositiveCount = 1
    duration: Time = FOREVER


EVERY_ROLE = "all roles"  # has a space, so that no role can have this name


def by_role(value: Any) -> Any:
    if isinstance(value, dict) and EVERY_ROLE in value and len(value) > 1:
        raise ValueError("is one list for all its roles. Replace it whole, with a map by role.")
    return {EVERY_ROLE: value} if isinstance(value, list) else value


def written_by_role(value: Any, write: SerializerFunctionWrapHandler) -> Any:
    written = write(value)
    return written.get(EVERY_ROLE, written)


class FrameworkGroup(Section):
    """One framework, or `count` copies of it named name-1, name-2 and so on."""

    name: Name
    count: Count = 1
    roles: Many[RolePath] = Field(default_factory=lambda: ["*"], min_length=1)
    role_tree: Name | None = None
    """Instead of `roles`: the copies take this tree's leaves in turn."""
    capabilities: Many[Annotated[Capability, in_case(str.upper)]] = Field(default_factory=list)
    joins: Time = 0.0
    leaves: Time = FOREVER
    active: bool = True
    suppressed: Many[RolePath] = Field(default_factory=list)
    """Roles that it has suppressed when it joins."""
    constraints: Annotated[
        dict[Name, Groups],
        BeforeValidator(by_role, json_schema_input_type=Groups | dict[str, Groups]),
        WrapSerializer(written_by_role),
    ] = Field(default_factory=dict)
    """Groups of tests, for all its roles or by role. An agent must pass every test of one group."""
    min_allocatable: Annotated[
        dict[Name, list[Amounts]],
        BeforeValidator(by_role, json_schema_input_type=list[Amounts] | dict[str, list[Amounts]]),
        WrapSerializer(written_by_role),
    ] = Field(default_factory=dict)
    """Its own smallest offers, for all its roles or by role."""
    executor: TaskResources | None = None
    """Runs once on each agent where the framework has a task."""
    behavior: Defaulted[Behavior] = Field(default_factory=Behavior)
    tasks: Many[TaskGroup] = Field(default_factory=list)
    running: Many[RunningTasks] = Field(default_factory=list)
    offers: Many[HeldResources] = Field(default_factory=list)
    """Offers that it has not yet answered at the start."""
