"""A trace's load, and a round interval and duration that suit it."""

import math
from bisect import bisect_left

from allocator.importers.traces.records import Job
from allocator.resources import Quantities
from allocator.scenario.contention import CONTENDED, peak_load
from allocator.scenario.times import FOREVER
from allocator.statistics import weighted_median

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


def median_duration(jobs: list[Job]) -> float:
    """Over tasks, so that a wide job counts for each of its own."""
    return weighted_median([(job.duration, job.tasks) for job in jobs])


def within(jobs: list[Job], start: float, length: float) -> list[Job]:
    """With `start` as time 0. Those running then arrive at once, with what time is left."""
    kept = []
    for job in jobs:
        arrival = round(job.arrival - start, 6)
        if 0 <= arrival < length:
            kept.append(job._replace(arrival=arrival))
        elif arrival < 0 < arrival + job.duration:
            left = job.duration if job.duration == FOREVER else round(arrival + job.duration, 6)
            kept.append(job._replace(arrival=0, duration=left))
    return kept


class Pacing:
    def __init__(self, jobs: list[Job], total: Quantities, agents: int, all_fit: bool) -> None:
        """`jobs` are in order of arrival."""
        self._jobs, self._total = jobs, total
        self.load = peak_load([job.stay for job in jobs], total)
        self.contended = max(self.load.values(), default=0) >= CONTENDED
        self._always_busy = self.contended or not all_fit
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
            for name, amount in job.resources.quantities.items() if self.contended else ():
                if name in self._total:
                    work = amount * job.tasks * held / (PACKING * self._total[name])
                    drained[name] = max(drained.get(name, 0), job.arrival) + work
                    start = max(start, drained[name])
            end = max(end, start + held)
        return (math.ceil(end / interval) + 10) * interval

    def busy_window(self, median: float) -> tuple[float, float, float]:
        """The start, end and interval of the busiest stretch that can run undistorted."""
        interval = max((each for each in INTERVALS if each <= median / 10), default=INTERVALS[0])
        length = max(self._rounds_afforded // 10 * 10, 10) * interval
        arrivals = [job.arrival for job in self._jobs]
        first = max(
            range(len(arrivals)), key=lambda n: bisect_left(arrivals, arrivals[n] + length) - n
        )
        start = arrivals[first] // interval * interval
        # Busy stretches have shorter tasks than the whole, and may need a shorter interval still.
        own = median_duration(within(self._jobs, start, length))
        if interval > max(own / 10, INTERVALS[0]):
            return self.busy_window(own)
        return start, start + length, interval
