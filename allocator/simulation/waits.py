"""Waits and slowdowns, which count jobs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Self

from typing_extensions import TypedDict

from allocator.simulation.job_log import QUEUED_AGAIN, Attempt
from allocator.statistics import percentile

SHORTEST_BOUNDED_RUN = 10.0
"""Seconds. Without this usual bound, jobs that crash at once would decide the mean."""
DECIMALS = 6


class WaitSummary(TypedDict):
    mean: float
    median: float
    p95: float


class AgainstRecorded(TypedDict):
    """The waits of those jobs for which a trace has one: the real ones, and this run's."""

    jobs: int
    recorded: WaitSummary
    simulated: WaitSummary


@dataclass(slots=True)
class JobFigures:
    count: int = 0
    waits: list[float] = field(default_factory=list)
    """Of each job that was ever queued. One that still is counts with its wait so far."""
    recorded: list[float] = field(default_factory=list)
    simulated: list[float] = field(default_factory=list)
    """The real wait and this run's, of each job for which a trace has the real one."""
    timed: int = 0
    slowdowns: float = 0.0
    finished: int = 0
    bounded_slowdowns: float = 0.0

    @classmethod
    def of_all(cls, parts: Iterable[Self]) -> Self:
        whole = cls()
        for part in parts:
            for name in cls.__slots__:
                total = getattr(whole, name)
                total += getattr(part, name)
                setattr(whole, name, total)
        return whole

    def add(self, last: Attempt, shortest_run: float) -> None:
        count, wait, run = last.count, last.wait, last.duration
        self.count += count
        if last.queued is not None:
            self.waits += [wait] * count
            if run is not None:
                self.timed += count
                self.slowdowns += count * (1 + wait / max(run, shortest_run))
            if last.recorded_wait is not None:
                self.recorded += [last.recorded_wait] * count
                self.simulated += [wait] * count
        if last.fate == "finished" and run is not None:
            self.finished += count
            self.bounded_slowdowns += count * max(1, (wait + run) / max(run, SHORTEST_BOUNDED_RUN))

    @property
    def slowdown(self) -> float | None:
        return round(self.slowdowns / self.timed, DECIMALS) if self.timed else None

    @property
    def bounded_slowdown(self) -> float | None:
        return round(self.bounded_slowdowns / self.finished, DECIMALS) if self.finished else None

    def waits_summary(self) -> WaitSummary | None:
        return summarise(self.waits) if self.waits else None

    def recorded_summary(self) -> WaitSummary | None:
        return summarise(self.recorded) if self.recorded else None

    def against_recorded(self) -> AgainstRecorded | None:
        if not self.recorded:
            return None
        recorded, simulated = summarise(self.recorded), summarise(self.simulated)
        return {"jobs": len(self.recorded), "recorded": recorded, "simulated": simulated}


def summarise(waits: Iterable[float]) -> WaitSummary:
    ordered = sorted(waits)
    mean, median, p95 = fmean(ordered), percentile(ordered, 0.5), percentile(ordered, 0.95)
    return WaitSummary(
        mean=round(mean, DECIMALS), median=round(median, DECIMALS), p95=round(p95, DECIMALS)
    )


def tally_jobs(
    attempts: Iterable[Attempt], shortest_run: float
) -> dict[tuple[str, str], JobFigures]:
    """By framework and role."""
    figures: defaultdict[tuple[str, str], JobFigures] = defaultdict(JobFigures)
    for attempt in attempts:
        if attempt.fate not in QUEUED_AGAIN:
            figures[attempt.framework, attempt.role].add(attempt, shortest_run)
    return dict(figures)
