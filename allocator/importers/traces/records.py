"""What every workload trace is read into."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from allocator.resources import Bundle
from allocator.scenario import Assumption
from allocator.scenario.contention import Stay

SINCE_1970 = 1e8  # an arrival this late is a date

# Kubernetes's classes and Alibaba's, as priorities.
QOS_PRIORITIES = {
    **dict.fromkeys(("guaranteed", "ls", "hp"), 2),
    "burstable": 1,
    **dict.fromkeys(("besteffort", "be", "spot"), 0),
}


class Owner(NamedTuple):
    """The framework that a job goes to."""

    name: str
    role: str
    models: str = ""
    """The GPU models that it may run on, with | between them; any if empty."""
    qos: str = ""
    """Its class of service, if that is one of `QOS_PRIORITIES`."""


class TraceJob(NamedTuple):
    """One row of a trace: `copies` equal jobs, each of `gang` tasks that start together."""

    arrival: float
    duration: float
    resources: Bundle
    """Of one task."""
    owner: Owner
    gang: int = 1
    copies: int = 1
    estimate: float | None = None
    recorded_wait: float | None = None
    priority: int = 0

    @property
    def tasks(self) -> int:
        return self.gang * self.copies

    @property
    def stay(self) -> Stay:
        return self.arrival, self.duration, self.resources, self.tasks

    @property
    def recorded_stay(self) -> Stay:
        """When it really ran, as far as the trace says."""
        return self.arrival + (self.recorded_wait or 0), self.duration, self.resources, self.tasks


class ProcessorPool(NamedTuple):
    """The machine of a log whose jobs ask only for a number of processors, on any nodes."""

    processors: int
    nodes: int | None
    source: str
    """Where the number of processors comes from, as it reads after "Going by"."""


@dataclass
class Trace:
    kind: str
    jobs: list[TraceJob] = field(default_factory=list)
    agents: list[dict[str, Any]] = field(default_factory=list)
    """Entries for the scenario's `agents`."""
    pool: ProcessorPool | None = None
    """Becomes the agents, unless another file lists some."""
    is_batch_log: bool = False
    """Whether it comes from a batch scheduler, which serves a queue in order and backfills."""
    assumptions: list[Assumption] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def assume(self, text: str, *fields: str) -> None:
        self.assumptions.append(Assumption(topic="workload", text=text, fields=list(fields)))
