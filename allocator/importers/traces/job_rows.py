"""A table's row as a job: its times, its owner and its gang."""

import math
import re
from collections.abc import Iterator

from allocator.errors import InputError
from allocator.importers.traces.columns import TableColumn
from allocator.importers.traces.records import QOS_PRIORITIES, SINCE_1970, Owner, Trace, TraceJob
from allocator.importers.traces.rows import TableRow, as_bundle
from allocator.resources.role_names import check_role
from allocator.scenario.phrases import plural
from allocator.scenario.times import FOREVER

BEFORE_THE_TRACE = -math.inf  # an arrival, until the trace's start is known


def job_in(row: TableRow, of_task: dict[str, float], gang: int, models: str) -> TraceJob:
    """A job from before the trace has no start, so a negative duration stands for its end."""
    submitted, start, end = row.time("arrival"), row.time("start"), row.time("end")
    arrival = start if submitted is None else submitted
    if arrival == FOREVER:
        raise InputError("This job has no arrival time.")
    duration, wait = row.time("duration"), row.optional("wait", row.time)
    if wait is None and submitted is not None and start is not None and submitted <= start:
        wait = start - submitted
    if arrival is None and (row.has("arrival") or row.has("start")):
        arrival = BEFORE_THE_TRACE
        duration = -end if duration is None and end is not None else duration
    elif duration is None and end is not None:
        duration = time_between((arrival or 0) + (wait or 0) if start is None else start, end)
    return TraceJob(
        arrival or 0,
        FOREVER if duration is None else round(duration, 6),
        as_bundle(of_task),
        owner_in(row, models if of_task["gpus"] else ""),
        gang,
        row.count(),
        row.optional("estimate", row.time) or None,
        None if wait is None or wait == FOREVER else round(wait, 6),
    )


def time_between(start: float, end: float) -> float:
    if start < SINCE_1970 and 10 * SINCE_1970 < end < FOREVER:
        raise InputError("This task's end is a date, so it needs a start that is one too.")
    if not end - start >= 0:
        raise InputError("This task ends before it starts.")
    return end - start


def owner_in(row: TableRow, models: str) -> Owner:
    role = check_role(re.sub(r"\s+", "_", row.text("role")) or "*")
    framework = row.text("framework") or ("tasks" if role == "*" else role.replace("/", "-"))
    accepted = "|".join(sorted(set(filter(None, map(str.strip, models.split("|"))))))
    qos = row.text("qos")
    return Owner(framework, role, accepted, qos if qos.lower() in QOS_PRIORITIES else "")


def split_over_nodes(total: dict[str, float], nodes: int) -> tuple[dict[str, float], int]:
    """One task's resources, and the number of tasks: one for each node, if they divide evenly.

    Otherwise there is a task for each GPU, or failing that each cpu, so that none is cut in parts.
    """
    whole = next((total[name] for name in ("gpus", "cpus") if total[name]), nodes)
    tasks = int(whole) if whole % nodes and not whole % 1 else nodes
    # Rounded down, so that the tasks still fit where the job did.
    return {name: round(amount * 1000) // tasks / 1000 for name, amount in total.items()}, tasks


def start_early_jobs(jobs: list[TraceJob]) -> Iterator[TraceJob]:
    """Jobs from before the trace arrive as it begins: at 0, or at its first date."""
    times = [job.arrival for job in jobs if job.arrival != BEFORE_THE_TRACE]
    times += [-job.duration for job in jobs if job.duration < 0]
    first = min(times, default=0)
    begins = first if first >= SINCE_1970 else 0
    for job in jobs:
        if job.arrival == BEFORE_THE_TRACE:
            duration = -job.duration - begins if job.duration < 0 else abs(job.duration)
            yield job._replace(arrival=begins, duration=duration, recorded_wait=None)
        else:
            yield job


def add_jobs(trace: Trace, jobs: list[TraceJob], columns: dict[str, TableColumn]) -> None:
    """Adds those that ask for anything, and says how the columns were taken."""
    if empty := sum(not job.resources for job in jobs):
        trace.notes.append(f"Left out {plural(empty, 'row')} without any resources.")
    jobs = [job for job in jobs if job.resources and job.copies]
    trace.jobs = list(start_early_jobs(jobs))
    if "role" in columns:
        message = f'Roles come from the column "{columns["role"].heading}".'
        trace.assume(message, "frameworks[*].roles")
    if "wait" in columns:
        trace.assume(f'The column "{columns["wait"].heading}" is the wait that each job had.')
    if columns.keys().isdisjoint(("arrival", "start")):
        trace.assume("No column gives an arrival time, so every task arrives at the start.")
    if early := sum(job.arrival == BEFORE_THE_TRACE for job in jobs):
        trace.assume(
            "A job without an arrival time is from before the trace began, and arrives at the "
            f"start: {plural(early, 'row')}."
        )
    if endless := sum(job.duration == FOREVER for job in trace.jobs):
        trace.assume(
            f"A task without a duration or an end runs for ever: {plural(endless, 'row')}."
        )
    if "nodes" in columns and any(job.gang > 1 for job in jobs):
        trace.assume(
            f'A job\'s resources are split evenly over its nodes ("{columns["nodes"].heading}"), '
            "one task for each. Its tasks may share an agent."
        )
