"""Adding traces to a scenario: the jobs in the window, their agents, and how they are scheduled."""

import math

from allocator.errors import InputError
from allocator.importers.draft import Draft
from allocator.importers.options import ImportOptions
from allocator.importers.traces.agents import add_pool, agent_width, in_whole_agents, size_a_cluster
from allocator.importers.traces.frameworks import add_frameworks
from allocator.importers.traces.records import SINCE_1970, Trace, TraceJob
from allocator.importers.traces.scheduling import report_load, schedule_by_offers, schedule_directly
from allocator.limits import MAX_TASKS
from allocator.scenario import format_time


def add_workload(traces: list[Trace], options: ImportOptions, direct: bool, draft: Draft) -> None:
    draft.document["agents"] = [*draft.document["agents"], *(a for t in traces for a in t.agents)]
    jobs: list[TraceJob] = []
    for trace in traces:
        if trace.pool and not draft.document["agents"]:
            add_pool(trace.pool, direct, draft)
        if trace.pool and not direct:
            width = agent_width(trace.pool, direct)
            jobs += (part for job in trace.jobs for part in in_whole_agents(job, width))
        else:
            jobs += trace.jobs
        for assumption in trace.assumptions:
            draft.adopt(assumption)
    if not jobs:
        draft.warn("The files list no tasks. Import the pod or task list with the node list.")
        return
    draft.figures["jobs"] = sum(job.copies for trace in traces for job in trace.jobs)
    jobs, span = cut(sorted(jobs, key=lambda job: job.arrival), options, direct, draft)
    if not draft.document["agents"]:
        size_a_cluster(jobs, direct, draft)
    if direct:
        schedule_directly(any(trace.is_batch_log for trace in traces), span, draft)
    else:
        schedule_by_offers(jobs, options.interval, span, draft)
    add_frameworks(jobs, options, direct, draft)
    report_load(jobs, direct, draft)


def cut(
    jobs: list[TraceJob], options: ImportOptions, direct: bool, draft: Draft
) -> tuple[list[TraceJob], float | None]:
    """The jobs in the window, with its start as time 0, and its length if it has an end."""
    origin = jobs[0].arrival if abs(jobs[0].arrival) >= SINCE_1970 or jobs[0].arrival < 0 else 0
    start, until = options.start or 0, math.inf if options.until is None else options.until
    if until <= start:
        raise InputError('The window is empty: "until" must be later than "from".')
    shifted = (from_time(job, origin + start, direct) for job in jobs)
    kept = [job for job in shifted if job and job.arrival < until - start]
    if not kept:
        first, last = (format_time(round(job.arrival - origin)) for job in (jobs[0], jobs[-1]))
        raise InputError(f"No task falls in the window. Tasks arrive from {first} to {last}.")
    if (count := sum(job.copies if direct else job.tasks for job in kept)) > MAX_TASKS:
        raise InputError(
            f"{count:,} {'jobs' if direct else 'tasks'} are more than the limit of {MAX_TASKS:,}. "
            'Take a part of the trace, with "from" and "until".'
        )
    if start:
        present = "running or waiting" if direct else "running"
        draft.assume(
            "workload",
            f"The run starts {format_time(start)} into the trace. Tasks that were {present} "
            "then arrive at once, with the time that they had left.",
        )
    return kept, None if until == math.inf else until - start


def from_time(job: TraceJob, start: float, direct: bool) -> TraceJob | None:
    """The job with `start` as time 0, or what was then left of it. Offers ignore recorded waits."""
    arrival = round(job.arrival - start, 6)
    if arrival >= 0:
        return job._replace(arrival=arrival)
    ran = max(-arrival - (job.recorded_wait or 0 if direct else 0), 0)
    if ran and ran >= job.duration:
        return None
    return job._replace(
        arrival=0,
        duration=round(job.duration - ran, 6),
        estimate=round(job.estimate - ran, 6) if job.estimate and job.estimate > ran else None,
        recorded_wait=None,
    )
