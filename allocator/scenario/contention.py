"""How much of its cluster a workload wants at once, and the scale at which it would contend."""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from allocator.resources import Bundle, Quantities
from allocator.scenario.capacity import cluster_total
from allocator.scenario.expansion import expand
from allocator.scenario.footprint import too_large_to_run
from allocator.scenario.model import Scenario
from allocator.scenario.times import FOREVER, count_rounds

CONTENDED = 0.7  # of some resource: from here on, fragments make tasks wait

Stay = tuple[float, float, Bundle, int]
"""Equal tasks' arrival, duration, resources and count."""


class Slack(NamedTuple):
    resource: str
    """The one that comes nearest to running out."""
    load: float
    scale: float
    """The `scale.cluster` that the peak just fills, counting whole rounds if there are offers."""


def trace_slack(scenario: Scenario) -> Slack | None:
    """None unless this is an imported trace that never comes near filling its cluster.

    A scenario that was written by hand is left alone, since its author chose the load.
    """
    is_trace = scenario.assumed("interval") or scenario.assumed("scheduling")
    if not is_trace:
        return None
    total, interval = cluster_total(scenario), scenario.allocator.interval
    if has_contending_job(scenario, total) or too_large_to_run(scenario):
        return None
    if scenario.scale.cluster < 1 and scenario.counts()["agents"] == 1:
        return None  # it can be made no smaller
    stays: list[Stay] = []
    for framework in expand(scenario).frameworks:
        jobs = [*framework.jobs, *(running.job for running in framework.running)]
        stays += [
            (job.arrival, job.duration, job.demand.resources, job.count * job.spec.gang)
            for job in jobs
        ]

    def rounded(time: float) -> float:
        is_exact = time == FOREVER or scenario.is_direct
        return time if is_exact else count_rounds(time, interval) * interval

    in_rounds = [(rounded(at), rounded(lasts), each, count) for at, lasts, each, count in stays]
    loads = peak_load(in_rounds, total)
    fullest = max(loads.values(), default=0)
    if not 0 < fullest < CONTENDED:
        return None
    exact_loads = loads if in_rounds == stays else peak_load(stays, total)
    resource, load = max(exact_loads.items(), key=lambda pair: pair[1])
    return Slack(resource, load, float(f"{scenario.scale.cluster * fullest:.2g}"))


def has_contending_job(scenario: Scenario, total: Quantities) -> bool:
    """Whether one job alone nearly fills the cluster, as in most logs of supercomputers."""
    for tasks in (tasks for group in scenario.frameworks if group.count for tasks in group.tasks):
        if tasks.count and tasks.has_equal_jobs and tasks.duration and tasks.size == 1:
            for name, amount in tasks.resources.quantities.items():
                if total.get(name) and tasks.gang * amount / total[name] >= CONTENDED:
                    return True
    return False


def peak_load(stays: Sequence[Stay], total: Quantities) -> dict[str, float]:
    peak = peak_demand(stays)
    return {name: peak[name] / total[name] for name in sorted(peak) if total.get(name)}


def peak_demand(stays: Sequence[Stay]) -> Quantities:
    """The most of each resource that is wanted at once, if no task ever waits."""
    changes = []
    for arrival, duration, resources, count in stays:
        if duration:
            changes += [(arrival, count, resources), (arrival + duration, -count, resources)]
    now: defaultdict[str, int] = defaultdict(int)
    peak: Quantities = {}
    for _, count, resources in sorted(changes, key=itemgetter(0, 1)):
        for name, amount in resources.quantities.items():
            now[name] += amount * count
            if now[name] >= peak.setdefault(name, 0):
                peak[name] = now[name]
    return peak
