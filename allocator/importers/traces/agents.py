"""The agents that a trace runs on, where no file lists them."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from allocator.importers.draft import Draft
from allocator.importers.traces.records import ProcessorPool, TraceJob
from allocator.resources import Quantities, format_quantities
from allocator.scenario.amounts import bundle_from
from allocator.scenario.contention import peak_demand
from allocator.scenario.phrases import plural, series

MOST_GUESSED_AGENTS = 1_000
MOST_POOL_NODES = 256  # where the log does not say how many there are
# A job costs by the agents that it touches. This many still lets a sweep resize the machine by 3%.
MERGED_POOL_AGENTS = 32


def agent_width(pool: ProcessorPool, direct: bool) -> int:
    """The processors in one agent.

    Directly, a job is a gang of one-cpu tasks, which fit wherever processors are free. Several
    nodes can then be one agent, and no job starts at another time for it.
    """
    nodes = min(pool.nodes or MOST_POOL_NODES, pool.processors)
    together = math.ceil(nodes / MERGED_POOL_AGENTS) if direct else 1
    return math.ceil(pool.processors / nodes) * together


def add_pool(pool: ProcessorPool, direct: bool, draft: Draft) -> None:
    width = agent_width(pool, direct)
    count, rest = divmod(pool.processors, width)
    draft.document["agents"] = [{"name": "node", "count": count, "resources": f"cpus:{width}"}]
    if rest:
        draft.document["agents"].append({"name": "last-node", "resources": f"cpus:{rest}"})
    draft.assume(
        "workload",
        f"Going by {pool.source}, the machine has {plural(pool.processors, 'processor')}, "
        f"{width:,} to an agent.",
        *("agents[0].count", "agents[0].resources"),
    )


def in_whole_agents(job: TraceJob, width: int) -> Iterator[TraceJob]:
    """With offers, a pool's job is tasks that each fill an agent, and one for what is left."""
    whole, rest = divmod(job.gang, width)
    for cpus, tasks in ((width, whole), (rest, 1)):
        if cpus and tasks:
            yield job._replace(resources=bundle_from(f"cpus:{cpus}"), gang=tasks)


def size_a_cluster(jobs: list[TraceJob], direct: bool, draft: Draft) -> None:
    """Agents that just hold the peak load, with a group for each GPU model that jobs need."""
    by_model = defaultdict(list)
    for job in jobs:
        by_model[job.owner.models.partition("|")[0]].append(job)
    groups = [agents_for(by_model[model], model, direct) for model in sorted(by_model)]
    draft.document["agents"] = groups
    sizes = series([f"{plural(each['count'], 'agent')} of {each['resources']}" for each in groups])
    recorded = direct and any(job.recorded_wait for job in jobs)
    peak = "the most that really ran at once" if recorded else "the peak load"
    draft.assume(
        "cluster",
        f"No file describes the cluster, so it has {sizes}: each fits any of its tasks, and "
        f"together they just hold {peak}.",
        *("agents[0].count", "agents[0].resources"),
    )


def agents_for(jobs: list[TraceJob], model: str, direct: bool) -> dict[str, Any]:
    size: Quantities = {}
    for resources in {job.resources for job in jobs}:
        size |= {name: max(n, size.get(name, 0)) for name, n in resources.quantities.items()}
    peak = peak_demand([job.recorded_stay if direct else job.stay for job in jobs])
    needed = max((math.ceil(n / size[name]) for name, n in peak.items()), default=1)
    for resources, gang in {(job.resources, job.gang) for job in jobs if direct}:
        on_one = min(size[name] // n for name, n in resources.quantities.items())
        needed = max(needed, math.ceil(gang / on_one))
    # Fewer and larger agents keep rounds cheap.
    together = math.ceil(needed / MOST_GUESSED_AGENTS)
    return {
        "name": f"node-{model}" if model else "node",
        "count": math.ceil(needed / together),
        "resources": format_quantities({name: n * together for name, n in size.items()}),
        "attributes": {"model": model} if model else {},
    }
