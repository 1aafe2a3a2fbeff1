"""The round interval and the duration that suit a trace under offers."""

import math

from allocator.importers.traces.records import TraceJob
from allocator.resources import Quantities
from allocator.scenario.contention import CONTENDED, peak_load
from allocator.scenario.times import FOREVER

MINUTE, HOUR, DAY = 60, 3600, 86400
INTERVALS = [
    count * unit
    for unit, counts in (
        (1, (1, 2, 5, 10, 15, 30)),
        (MINUTE, (1, 2, 5, 10, 15, 20, 30)),
        (HOUR, (1, 2, 3, 4, 6, 8, 12)),
        (DAY, (1, 2, 4, 7, 14, 30)),
    )
    for count in counts
]
MOST_ROUNDS = 1_000_000
PACKING = 0.7  # how full a cluster stays while it works off a queue

# What a run is expected to cost, in seconds. A round with a task waiting offers every agent.
BUDGET, PER_ROUND, PER_AGENT = 60.0, 500e-6, 60e-6


class Pacing:
    def __init__(self, jobs: list[TraceJob], total: Quantities, agents: int, all_fit: bool) -> None:
        """`jobs` are in order of arrival."""
        self._jobs, self._total = jobs, total
        load = peak_load([job.stay for job in jobs], total)
        self._contended = max(load.values(), default=0) >= CONTENDED
        self._always_busy = self._contended or not all_fit
        self._rounds_afforded = BUDGET / (PER_ROUND + PER_AGENT * agents)

    def choose_interval(self, span: float | None) -> float:
        """The shortest usual interval that keeps a run of `span`, or of all jobs, in budget."""
        for interval in INTERVALS:
            rounds = (span or self.duration(interval)) / interval
            busy = rounds if self._always_busy else len({j.arrival // interval for j in self._jobs})
            if busy <= self._rounds_afforded and rounds <= MOST_ROUNDS:
                return interval
        return INTERVALS[-1]

    def duration(self, interval: float) -> float:
        """Long enough for the last task to finish, with the queue estimated as a fluid."""
        end = 0.0
        drained: dict[str, float] = {}
        for job in self._jobs:
            held = 0 if job.duration == FOREVER else (job.duration // interval + 1) * interval
            start = job.arrival
            for name, amount in job.resources.quantities.items() if self._contended else ():
                if name in self._total:
                    work = amount * job.tasks * held / (PACKING * self._total[name])
                    drained[name] = max(drained.get(name, 0), job.arrival) + work
                    start = max(start, drained[name])
            end = max(end, start + held)
        return (math.ceil(end / interval) + 10) * interval
