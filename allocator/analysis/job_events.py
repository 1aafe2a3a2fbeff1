"""When jobs started and were stopped, read from a recording's attempts."""

from collections import Counter, defaultdict
from typing import Literal, NamedTuple

from allocator.resources import Quantities
from allocator.resources.lineage import lineage
from allocator.simulation import Recording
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


def job_events_at(recording: Recording, round: int) -> list[JobEvent]:
    """Starts first. Rounds at one instant, as after an eviction, share one list."""
    time, starts, stops = recording.time_of(round), [], []
    for each in recording.attempts():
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


def evictions_of(recording: Recording, role: str) -> tuple[Counter[int], Counter[int]]:
    """By round: the jobs of a role and its subroles that were evicted, and those evicted for it."""
    suffered: Counter[int] = Counter()
    caused: Counter[int] = Counter()
    # An eviction names only a framework. The job that then started tells in which of its roles.
    unclaimed: defaultdict[tuple[str | None, float | None], int] = defaultdict(int)
    for each in recording.attempts():
        is_own = role in lineage(each.role)
        if is_own and (count := unclaimed.pop((each.framework, each.start), 0)):
            caused[recording.round_at(each.start or 0)] += count
        if each.fate == "evicted":
            unclaimed[each.evicted_by, each.stop] += each.count
            if is_own:
                suffered[recording.round_at(each.stop)] += each.count
    return suffered, caused
