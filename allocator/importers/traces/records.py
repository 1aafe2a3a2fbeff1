"""What every workload trace is read into."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from allocator.resources import Bundle
from allocator.scenario import Assumption
from allocator.scenario.contention import Stay

SINCE_1970 = 1e8  # an arrival this late is a date


class Owner(NamedTuple):
    """The framework that a job goes to."""

    name: str
    role: str
    models: str = ""
    """The GPU models that it may run on, with | between them; any if empty."""


class Job(NamedTuple):
    arrival: float
    duration: float
    resources: Bundle
    """Of one task."""
    tasks: int
    owner: Owner

    @property
    def stay(self) -> Stay:
        return self.arrival, self.duration, self.resources, self.tasks


@dataclass
class Trace:
    kind: str
    jobs: list[Job] = field(default_factory=list)
    agents: list[dict[str, Any]] = field(default_factory=list)
    """Entries for the scenario's `agents`."""
    guess_at_agents: Assumption | None = None
    """Set if the agents are only a guess, which any other file's agents then replace."""
    assumptions: list[Assumption] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    rows: int = 0

    def assume(self, text: str, *fields: str) -> None:
        self.assumptions.append(Assumption(topic="workload", text=text, fields=list(fields)))


class Window(NamedTuple):
    """The import's options, in seconds of the trace's own clock."""

    interval: float | None
    start: float | None
    until: float | None
