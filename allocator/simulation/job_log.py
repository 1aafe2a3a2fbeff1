"""What became of every job: one attempt for each time that it waited, and then perhaps ran."""

import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from allocator.engine.config import SECOND
from allocator.resources import Quantities
from allocator.scenario import Plan
from allocator.simulation.workload import Batch

Fate = Literal["finished", "evicted", "displaced", "abandoned", "running", "waiting"]
"""How an attempt ended. A displaced job lost its agent, and an abandoned one its framework."""

QUEUED_AGAIN = ("evicted", "displaced")
JOB_COLUMNS = (
    *("framework", "job", "role", "tasks", "arrival", "start", "end", "wait", "restarts", "agents"),
    *("state", "priority", "evictions", "lost_seconds", "recorded_wait"),
)


class Attempt(NamedTuple):
    """Of `count` equal jobs, numbered from `job`. Times are in seconds. Stored by field name."""

    framework: str
    role: str
    job: int
    count: int  # type: ignore[assignment]
    tasks: int
    """In each job."""
    resources: Quantities
    """Of each task."""
    priority: int
    duration: float | None
    """None is for ever."""
    arrival: float
    queued: float | None
    """None if it was running when the run began."""
    start: float | None
    stop: float
    fate: Fate
    agents: Sequence[str]
    # These cover the earlier attempts too.
    wait: float
    restarts: int
    evictions: int
    lost_seconds: float
    recorded_wait: float | None
    evicted_by: str | None
    """The framework whose job took its place."""


class JobLog:
    """Attempts in the order in which they ended, at about 120 bytes each."""

    def __init__(self, plan: Plan | None = None) -> None:
        self._joins = {each.id: each.joins for each in plan.frameworks} if plan else {}
        self._is_scaled = plan and plan.is_scaled
        self._numbers = array("d")
        self._objects: list[Any] = []
        self._agents: dict[tuple[str, ...], tuple[str, ...]] = {}

    def add(self, batch: Batch, fate: Fate, stop: float, evicted_by: str | None = None) -> None:
        self._numbers.fromlist(
            [batch.number, batch.count, batch.was_queued, batch.since, batch.start / SECOND]
        )
        self._numbers.fromlist([stop, batch.waited, batch.restarts, batch.evictions, batch.lost])
        agents = batch.agents
        agents = self._agents.setdefault(agents, agents)
        self._objects += batch.job, batch.workload.framework, fate, evicted_by, agents

    def __iter__(self) -> Iterator[Attempt]:
        for numbers, objects in zip(_rows(self._numbers, 10), _rows(self._objects, 5), strict=True):
            number, count, was_queued, since, start, stop, waited, restarts, evictions, lost = (
                numbers
            )
            job, framework, fate, evicted_by, agents = objects
            spec = job.spec
            yield Attempt(
                framework,
                job.role,
                int(number),
                int(count),
                spec.gang,
                job.demand.quantities,
                spec.priority,
                None if job.duration == math.inf else job.duration,
                max(job.arrival, self._joins[framework]),
                since if was_queued else None,
                None if start < 0 else start,
                stop,
                fate,
                agents,
                round(waited + (stop if start < 0 else start) - since, 9),
                int(restarts),
                int(evictions),
                lost and round(lost, 9),
                None if self._is_scaled else spec.recorded_wait,
                evicted_by,
            )


def _rows(values: Iterable[Any], width: int) -> Iterator[tuple[Any, ...]]:
    return zip(*[iter(values)] * width, strict=True)


def job_rows(attempts: Iterable[Attempt]) -> Iterator[dict[str, Any]]:
    """A flat record for each job that arrived, by framework and then by number."""
    last = [attempt for attempt in attempts if attempt.fate not in QUEUED_AGAIN]
    for each in sorted(last, key=lambda attempt: (attempt.framework, attempt.job)):
        first = job_row(each, each.job)
        yield from (first | {"job": number} for number in range(each.job, each.job + each.count))


def job_row(last: Attempt, number: int) -> dict[str, Any]:
    """Of one of the jobs whose last attempt this is."""
    end = last.stop if last.fate == "finished" else None
    course = last.arrival, last.start, end, last.wait, last.restarts, " ".join(last.agents)
    rest = last.fate, last.priority, last.evictions, last.lost_seconds, last.recorded_wait
    row = last.framework, number, last.role, last.tasks, *course, *rest
    return dict(zip(JOB_COLUMNS, row, strict=True))
