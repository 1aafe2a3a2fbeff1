"""The jobs that started and were stopped at the time of one round."""

from typing import Literal, NamedTuple

import numpy as np

from allocator.analysis.jobs.index import JobIndex
from allocator.resources import Quantities
from allocator.simulation.job_log import Attempt

Happening = Literal["started", "evicted", "displaced", "abandoned", "finished"]


class JobEvent(NamedTuple):
    """`seconds` is how long a job that starts had waited, or one that stops had run."""

    event: Happening
    framework: str
    job: int
    role: str
    tasks: int
    resources: Quantities
    agents: str
    seconds: float
    evicted_by: str | None


def job_events_at(index: JobIndex, round: int) -> list[JobEvent]:
    """Starts first. Rounds at one instant, as after an eviction, share one list."""
    time, starts, stops = index.recording.time_of(round), [], []
    for each in index.attempts(np.flatnonzero((index["start"] == time) | (index["stop"] == time))):
        if each.start is None:
            continue
        if each.start == time and each.queued is not None:
            starts += _events(each, "started", time - each.queued)
        if each.stop == time and each.fate not in ("running", "waiting"):
            stops += _events(each, each.fate, time - each.start)
    return sorted(starts) + sorted(stops, key=lambda event: event.event)


def _events(attempt: Attempt, event: Happening, seconds: float) -> list[JobEvent]:
    size = attempt.role, attempt.tasks, attempt.resources, " ".join(attempt.agents)
    by = attempt.evicted_by if event == "evicted" else None
    numbers = range(attempt.job, attempt.job + attempt.count)
    return [JobEvent(event, attempt.framework, job, *size, seconds, by) for job in numbers]
