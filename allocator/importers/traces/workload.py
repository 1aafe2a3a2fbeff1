"""A trace's jobs as frameworks and tasks, on its own cluster or one that is sized for it."""

import math
from collections import defaultdict
from typing import Any

import re2

from allocator.errors import InputError
from allocator.importers.draft import Draft
from allocator.importers.traces.pace_advice import set_pace
from allocator.importers.traces.pacing import within
from allocator.importers.traces.records import SINCE_1970, Job, Owner, Trace, Window
from allocator.limits import MAX_TASKS
from allocator.resources import format_quantities
from allocator.scenario import format_time
from allocator.scenario.contention import peak_demand
from allocator.scenario.phrases import plural

MOST_GUESSED_AGENTS = 1_000


def add_workload(traces: list[Trace], window: Window, draft: Draft) -> None:
    add_agents(traces, draft)
    for trace in traces:
        for assumption in trace.assumptions:
            draft.adopt(assumption)
    jobs = sorted((job for trace in traces for job in trace.jobs), key=lambda job: job.arrival)
    if not jobs:
        draft.warn("The files list no tasks. Import the pod or task list with the node list.")
        return
    draft.figures["jobs"] = sum(trace.rows for trace in traces if trace.jobs)
    jobs, span = cut(jobs, window, draft)
    if not draft.document["agents"]:
        size_a_cluster(jobs, draft)
    add_frameworks(jobs, draft)
    set_pace(jobs, window, span, draft)


def add_agents(traces: list[Trace], draft: Draft) -> None:
    """Every list of nodes; or, if there are no other agents, the first guess at them."""
    listed = [agent for trace in traces if not trace.guess_at_agents for agent in trace.agents]
    draft.document["agents"] = [*draft.document["agents"], *listed]
    for trace in traces:
        if trace.guess_at_agents and not draft.document["agents"]:
            draft.document["agents"] = trace.agents
            draft.adopt(trace.guess_at_agents)


def cut(jobs: list[Job], window: Window, draft: Draft) -> tuple[list[Job], float | None]:
    """The jobs in the window, with its start as time 0, and its length if it has an end."""
    origin = jobs[0].arrival if abs(jobs[0].arrival) >= SINCE_1970 or jobs[0].arrival < 0 else 0
    start, until = window.start or 0, math.inf if window.until is None else window.until
    if until <= start:
        raise InputError("The window is empty: --until must be later than --from.")
    kept = within(jobs, origin + start, until - start)
    if not kept:
        first, last = (format_time(round(job.arrival - origin)) for job in (jobs[0], jobs[-1]))
        raise InputError(f"No task falls in the window. Tasks arrive from {first} to {last}.")
    if (tasks := sum(job.tasks for job in kept)) > MAX_TASKS:
        raise InputError(
            f"{tasks:,} tasks are more than the limit of {MAX_TASKS:,}. "
            "Take a part of the trace with --from and --until."
        )
    if start:
        draft.assume(
            "workload",
            f"The run starts {format_time(start)} into the trace. Tasks that were running then "
            "arrive at once, with the time that they had left.",
        )
    return kept, None if until == math.inf else until - start


def size_a_cluster(jobs: list[Job], draft: Draft) -> None:
    size: dict[str, int] = {}
    for resources in {job.resources for job in jobs}:
        size |= {name: max(n, size.get(name, 0)) for name, n in resources.quantities.items()}
    peak = peak_demand([job.stay for job in jobs])
    needed = max((math.ceil(n / size[name]) for name, n in peak.items()), default=1)
    # Fewer and larger agents keep rounds cheap.
    together = math.ceil(needed / MOST_GUESSED_AGENTS)
    count = math.ceil(needed / together)
    resources_text = format_quantities({name: n * together for name, n in size.items()})
    draft.document["agents"] = [{"name": "node", "count": count, "resources": resources_text}]
    draft.assume(
        "cluster",
        f"No file describes the cluster, so it has {plural(count, 'agent')} of {resources_text}: "
        "each fits any task, and together they just hold the peak load.",
        *("agents[0].count", "agents[0].resources"),
    )


def add_frameworks(jobs: list[Job], draft: Draft) -> None:
    by_owner: dict[Owner, list[Job]] = defaultdict(list)
    for job in jobs:
        by_owner[job.owner].append(job)
    frameworks = list(draft.document["frameworks"])
    taken = {entry["name"] if isinstance(entry, dict) else entry.name for entry in frameworks}
    for owner in sorted(by_owner):
        name = f"{owner.name}@{owner.models}" if owner.models else owner.name
        while name in taken:
            name += f"@{owner.role}"
        taken.add(name)
        frameworks.append(framework_entry(name, owner, by_owner[owner]))
    draft.document["frameworks"] = frameworks
    if "frameworks" in draft.figures:
        draft.figures["frameworks"] += len(by_owner)
    draft.assume(
        "behavior",
        "A trace does not show how schedulers behave. Each answers at once, launches its oldest "
        "tasks that fit, suppresses when it has none, and revives for new ones.",
        *("frameworks[*].behavior.refuse", "frameworks[*].behavior.suppress_when_idle"),
    )


def framework_entry(name: str, owner: Owner, jobs: list[Job]) -> dict[str, Any]:
    models = "|".join(map(re2.escape, owner.models.split("|")))
    test = {"attribute": "model", "test": "matches", "value": models}
    return {
        "name": name,
        "roles": [owner.role],
        "capabilities": ["GPU_RESOURCES"],
        "constraints": [[test]] if owner.models else {},
        "behavior": {"suppress_when_idle": True},
        "tasks": [
            {
                "count": j.tasks,
                "resources": j.resources,
                "arrival": j.arrival,
                "duration": j.duration,
            }
            for j in jobs
        ],
    }
