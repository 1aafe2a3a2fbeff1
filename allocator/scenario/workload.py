"""Drawing a task group's arrivals, sizes and durations."""

import math
from itertools import accumulate

from allocator.resources import Bundle
from allocator.scenario.demand import Demand, shared_demand
from allocator.scenario.distributions import Distribution, draw
from allocator.scenario.frameworks import TaskGroup
from allocator.scenario.plan import Job
from allocator.scenario.roles import Member


def first_numbers(entries: list[TaskGroup]) -> list[int]:
    """The number of each entry's first job, and then of the job after the last entry."""
    return list(accumulate((entry.jobs for entry in entries), initial=1))


def draw_jobs(spec: TaskGroup, member: Member, entry: int, first: int, seed: int) -> list[Job]:
    """An entry's jobs for one framework, in order of arrival, equal neighbours together."""
    role, count = spec.role or member.roles[0], spec.jobs
    if not count:
        return []
    if not spec.every and isinstance(spec.size, float) and isinstance(spec.duration, float):
        each = demand_of(spec, spec.size)  # The usual entry of a trace, which has one for each job.
        return [Job(spec, entry, role, each, first, count, spec.arrival, spec.duration)]
    stream = f"{seed}/{member.id}/{entry}"
    burst = spec.burst if spec.every else count
    gaps = draw(spec.every, math.ceil(count / burst) - 1, f"{stream}/every")
    arrivals = [round(time, 9) for time in accumulate(gaps, initial=spec.arrival)]
    if not isinstance(spec.size, Distribution) and not isinstance(spec.duration, Distribution):
        each = demand_of(spec, spec.size)
        return [
            Job(spec, entry, role, each, first + n, min(burst, count - n), arrival, spec.duration)
            for n, arrival in zip(range(0, count, burst), arrivals, strict=True)
        ]
    sizes = [round(size, 3) for size in draw(spec.size, count, f"{stream}/size")]
    durations = draw(spec.duration, count, f"{stream}/duration")
    demands = {size: demand_of(spec, size) for size in set(sizes)}
    return [
        Job(spec, entry, role, demands[size], first + n, 1, arrivals[n // burst], round(lasts, 9))
        for n, (size, lasts) in enumerate(zip(sizes, durations, strict=True))
    ]


def demand_of(spec: TaskGroup, size: float) -> Demand:
    return shared_demand(resized(spec.resources, size), spec.disk, spec.accepts)


def resized(resources: Bundle, size: float) -> Bundle:
    """Scalars times `size`, never down to nothing. Whole GPUs stay whole, as Mesos requires."""
    if size == 1:
        return resources
    parts = dict(resources.items())
    for kind, amount in resources.items():
        if kind.scalar:
            step = 1000 if kind.name == "gpus" and amount % 1000 == 0 else 1
            parts[kind] = max(round(amount * size / step), 1) * step
    return Bundle(parts)
