"""Jobs as they wait and run, and what they hold."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

from allocator.engine.attributes import Value
from allocator.engine.constraints import ConstraintGroups
from allocator.resources import Bundle, Quantities
from allocator.scenario import Job
from allocator.scenario.demand import Demand

Group: TypeAlias = tuple[str, int | None, str, Value | None]
"""What `max_per` counts tasks by: a framework, its entry, an attribute and that one's value."""

TaskCounts: TypeAlias = dict[Group, int]
"""Gives 0 for a group that it does not have."""


class Executor(NamedTuple):
    """It is held in the role of the task that started it."""

    role: str
    held: Bundle


@dataclass(slots=True)
class Assignment:
    """Some tasks on one agent, with all that they hold between them.

    Never change one: several jobs may share it. It is not frozen only because that is slower.
    """

    agent: str
    tasks: int
    held: Bundle
    cards: tuple[int, ...] = ()
    executor: Executor | None = None
    groups: tuple[Group, ...] = ()

    def plus(self, more: "Assignment") -> "Assignment":
        cards = tuple(map(sum, zip_longest(self.cards, more.cards, fillvalue=0)))
        tasks, held = self.tasks + more.tasks, self.held + more.held
        return Assignment(self.agent, tasks, held, cards, self.executor, self.groups)


def count_tasks(counts: TaskCounts, assignments: Iterable[Assignment], sign: int) -> None:
    for assignment in assignments:
        for group in assignment.groups:
            counts[group] += sign * assignment.tasks


@dataclass(slots=True, eq=False)
class Workload:
    """One framework's jobs in one role, and the tally of how they fared."""

    framework: str
    role: str
    constraints: ConstraintGroups = ()
    executor: Demand | None = None
    started: dict["Batch", None] = field(default_factory=dict)
    # These count tasks.
    pending: int = 0
    running: int = 0
    launched: int = 0
    finished: int = 0
    requeued: int = 0
    # These count offers, and jobs.
    offers: int = 0
    first_offer_round: int | None = None
    restarts: int = 0
    evictions: int = 0
    lost_seconds: float = 0.0
    """The time that tasks had run when they were stopped to start again."""
    usage: Quantities = field(default_factory=dict)
    """Amounts times the nanoseconds for which they were allocated, of jobs that have stopped."""


@dataclass(slots=True, eq=False)
class Batch:
    """`count` copies of a job, numbered from `number`, that have fared alike so far.

    A batch waits once and runs once. If it is stopped, a new one takes over its history.
    """

    job: Job
    workload: Workload
    number: int
    count: int
    since: float
    """When it was last queued, in seconds."""
    order: int = 0
    """Its place among all that wait. The lowest is the oldest."""
    waited: float = 0.0
    """The seconds that it spent queued before `since`."""
    restarts: int = 0
    evictions: int = 0
    lost: float = 0.0
    """The seconds that it had run before it was stopped, over all restarts."""
    start: int = -1
    """When it started, in nanoseconds."""
    assignments: tuple[Assignment, ...] = ()
    was_queued: bool = True
    """False if it was running when the run began."""
    gang: int = field(init=False)
    """The tasks of each job."""
    tasks: int = field(init=False)

    def __post_init__(self) -> None:
        self.gang = self.job.spec.gang
        self.tasks = self.count * self.gang

    @property
    def role(self) -> str:
        return self.job.role

    @property
    def demand(self) -> Demand:
        return self.job.demand

    @property
    def agents(self) -> tuple[str, ...]:
        return tuple([assignment.agent for assignment in self.assignments])

    @property
    def is_running(self) -> bool:
        return self in self.workload.started

    def split(self, count: int) -> "Batch":
        """Take its first jobs out, as a batch of their own."""
        history = self.since, self.order, self.waited, self.restarts, self.evictions, self.lost
        first = Batch(self.job, self.workload, self.number, count, *history)
        self.number += count
        self.count -= count
        self.tasks -= first.tasks
        return first
