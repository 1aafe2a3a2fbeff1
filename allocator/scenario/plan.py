"""A scenario made concrete for one seed: single agents, frameworks, jobs and events."""

from typing import Any, NamedTuple

from allocator.engine import Config, Constraint, Offer
from allocator.resources import Bundle, Limits, Quantities
from allocator.scenario.demand import Demand
from allocator.scenario.frameworks import Behavior, TaskGroup
from allocator.scenario.model import AllocatorSettings


class PlannedRole(NamedTuple):
    weight: float
    guarantees: Quantities
    limits: Limits


class PlannedAgent(NamedTuple):
    id: str
    group: int
    """Its entry's position in the scenario's `agents`."""
    resources: Bundle
    hostname: str
    attributes: str
    region: str | None
    zone: str | None
    joins: float
    active: bool
    maintenance: float | None


class Job(NamedTuple):
    """`count` equal jobs that arrive together, numbered from `number` within their framework."""

    spec: TaskGroup
    """What the scenario says of all the jobs of one entry."""
    entry: int | None
    """That entry's position in the framework's `tasks`. None for one in its `running`."""
    role: str
    demand: Demand
    number: int
    count: int  # type: ignore[assignment]
    arrival: float
    duration: float

    @property
    def estimate(self) -> float:
        return self.duration if (stated := self.spec.estimate) is None else stated


class Running(NamedTuple):
    """Tasks on one agent at the start. A gang has one of these for each of its agents."""

    job: Job
    agent: str
    held: Bundle
    """Exactly what they hold between them."""
    tasks: int


class PlannedFramework(NamedTuple):
    id: str
    group: int
    """Its entry's position in the scenario's `frameworks`."""
    roles: tuple[str, ...]
    capabilities: tuple[str, ...]
    suppressed: tuple[str, ...]
    min_allocatable: dict[str, list[Quantities]]
    constraints: dict[str, list[list[Constraint]]]
    joins: float
    active: bool
    behavior: Behavior
    jobs: list[Job]
    """By arrival."""
    running: list[Running]
    offers: list[Offer]
    executor: Bundle | None
    executors: dict[str, tuple[str, Bundle]]
    """Those that run at the start, by agent: the role that holds each, and what it holds."""

    def all_jobs(self) -> list[Job]:
        """Those that will arrive, and those that are running at the start."""
        return [*self.jobs, *{each.job.number: each.job for each in self.running}.values()]


class Event(NamedTuple):
    """The allocator's `call`, on a role, agent or framework, with its remaining arguments."""

    at: float
    call: str
    subject: str
    arguments: tuple[Any, ...] = ()


class Plan(NamedTuple):
    seed: int
    duration: float
    rounds: int
    """Only a guess in direct mode."""
    config: Config
    settings: AllocatorSettings
    roles: dict[str, PlannedRole]
    agents: list[PlannedAgent]
    frameworks: list[PlannedFramework]
    events: list[Event]
    """By time."""
    largest: Quantities
    """The most of each resource that any one agent ever has."""
    is_scaled: bool
    has_guarantees: bool
    """Whether any role ever has one."""
