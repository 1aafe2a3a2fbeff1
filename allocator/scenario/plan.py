"""A scenario made concrete for one seed: single agents, frameworks, jobs and events."""

from typing import Any, NamedTuple

from allocator.engine import Config, Constraint, Offer
from allocator.resources import Bundle, Limits, Quantities
from allocator.scenario.demand import Demand
from allocator.scenario.frameworks import Behavior, TaskGroup


class Role(NamedTuple):
    weight: float
    guarantees: Quantities
    limits: Limits


class Agent(NamedTuple):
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


class Running(NamedTuple):
    """Jobs on one agent at the start."""

    job: Job
    agent: str
    held: Bundle
    """Exactly what they hold between them."""


class Framework(NamedTuple):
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
    config: Config
    offer_timeout: float
    roles: dict[str, Role]
    agents: list[Agent]
    frameworks: list[Framework]
    events: list[Event]
    """By time."""
