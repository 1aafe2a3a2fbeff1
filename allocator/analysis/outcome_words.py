"""How a run went as a whole, in sentences."""

from collections.abc import Iterator

from allocator.analysis.recorded_waits import judge_waits
from allocator.analysis.round_cost import describe_costs
from allocator.scenario.phrases import duration, plural, work
from allocator.simulation import Result


def describe_outcome(result: Result) -> Iterator[str]:
    """The first sentence sums it up."""
    cluster, rounds = result.cluster, plural(result.rounds, "round")
    tasks = f"{plural(cluster.launched, 'task')} launched and {cluster.pending:,} still pending"
    if result.mode == "direct":
        yield f"{plural(cluster.jobs or 0, 'job')} scheduled directly in {rounds}, with {tasks}."
    else:
        yield f"{tasks}, after {rounds} and {plural(result.offers, 'offer')}."
    if cluster.utilisation:
        yield f"Mean utilisation: {_parts(cluster.utilisation)}."
    if result.mode == "direct" and cluster.mean_wait is not None:
        waits = map(duration, (cluster.mean_wait, cluster.median_wait, cluster.p95_wait))
        yield "Waits by job: mean {}, median {}, 95% {}.".format(*waits)
    if result.mode == "direct" and cluster.bounded_slowdown is not None:
        yield f"Bounded slowdown: {cluster.bounded_slowdown:,.2f}."
    if cluster.restarts:
        yield (
            f"Restarts: {cluster.restarts:,}, of which {cluster.evictions:,} by eviction. "
            f"Work lost: {work(cluster.lost_work or {})}."
        )
    if cluster.fragmentation and any(cluster.fragmentation.values()):
        yield f"Free while a job had no space (fragmentation): {_parts(cluster.fragmentation)}."
    if cluster.recorded:
        yield judge_waits(cluster.recorded)
    if result.round_costs:
        yield describe_costs(result.round_costs)


def _parts(parts: dict[str, float]) -> str:
    return ", ".join(f"{name} {part:.1%}" for name, part in parts.items())
