"""How an imported trace is scheduled: directly, or by offers at some interval."""

from allocator.importers.draft import Draft
from allocator.importers.traces.pacing import Pacing
from allocator.importers.traces.records import TraceJob
from allocator.scenario import Scenario, format_time, from_document
from allocator.scenario.capacity import AgentSizes, cluster_total
from allocator.scenario.contention import CONTENDED, peak_load
from allocator.scenario.phrases import plural
from allocator.scenario.times import FOREVER


def schedule_directly(is_batch_log: bool, span: float | None, draft: Draft) -> None:
    """A policy that the scenario already states is kept."""
    draft.settle("interval")
    draft.document["duration"] = span or FOREVER
    stated = draft.settings()
    policy = {"sorter": "fifo", "blocked": "backfill"} if is_batch_log else {}
    draft.configure(**(policy | stated | {"mode": "direct"}))
    draft.assume(
        "scheduling",
        "The scheduler sees the waiting jobs and places them itself, at their true times. "
        "Unlike Mesos, it makes no offers.",
        *("allocator.mode", "allocator.interval", "duration"),
    )
    if "sorter" not in stated:
        order = (
            "The log does not give its scheduler's priorities, so jobs go in order of arrival."
            if is_batch_log
            else "The trace does not give its scheduler's order, so roles take turns by DRF."
        )
        draft.assume("scheduling", order, "allocator.sorter")
    if "blocked" not in stated:
        blocked = (
            "A job may pass one that cannot start only if it does not delay it (EASY backfilling)."
            if is_batch_log
            else "A job that cannot start holds up no other."
        )
        draft.assume("scheduling", blocked, "allocator.blocked")
    if "placement" not in stated:
        message = "A task goes on the first agent where it fits."
        draft.assume("scheduling", message, "allocator.placement")


def schedule_by_offers(
    jobs: list[TraceJob], asked: float | None, span: float | None, draft: Draft
) -> None:
    draft.settle("scheduling")
    cluster = cluster_of(draft)
    sizes = AgentSizes(cluster)
    all_fit = all(sizes.fit(job.resources) for job in jobs)
    pacing = Pacing(jobs, cluster_total(cluster), cluster.counts()["agents"], all_fit)
    interval = asked or pacing.choose_interval(span)
    draft.configure(mode="offers", interval=interval)
    draft.document["duration"] = round(span + interval if span else pacing.duration(interval), 6)
    draft.assume(
        "behavior",
        "A trace does not show how schedulers behave. Each answers at once, launches its oldest "
        "tasks that fit, suppresses when it has none, and revives for new ones.",
        *("frameworks[*].behavior.refuse", "frameworks[*].behavior.suppress_when_idle"),
    )
    reason = "as asked" if asked else "which keeps the run to about a minute or less"
    message = f"A round runs every {format_time(interval)}, {reason}."
    draft.assume("interval", message, "allocator.interval", "duration")


def report_load(jobs: list[TraceJob], direct: bool, draft: Draft) -> None:
    total = cluster_total(cluster_of(draft))
    load = peak_load([job.stay for job in jobs], total)
    draft.figures["peak_load"] = {name: round(share, 4) for name, share in load.items()}
    if load and max(load.values()) < CONTENDED:
        message = "The trace has the whole cluster to itself, and arrives at its recorded pace."
        draft.assume("workload", message, "scale.cluster", "scale.arrival_rate")
    too_wide = sum(
        any(n * job.gang > total.get(name, 0) for name, n in job.resources.quantities.items())
        for job in jobs
        if direct and job.gang > 1
    )
    if too_wide:
        draft.warn(f"The whole cluster is too small for {plural(too_wide, 'job')}.")


def cluster_of(draft: Draft) -> Scenario:
    agents, scale = draft.document["agents"], draft.document.get("scale")
    return from_document({"agents": agents, "scale": scale, "frameworks": []})
