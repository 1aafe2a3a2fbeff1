"""A trace's jobs as a scenario's frameworks and tasks."""

from collections import defaultdict
from typing import Any

import re2

from allocator.importers.draft import Draft
from allocator.importers.options import ImportOptions
from allocator.importers.traces.records import QOS_PRIORITIES, Owner, TraceJob
from allocator.scenario.model import Alternative, Assumption
from allocator.scenario.paths import field_path
from allocator.scenario.phrases import plural, series

ESTIMATES = "frameworks[*].tasks[*].estimate"
EXACT_ESTIMATES = "The scheduler knows every job's true run time in advance."


def add_frameworks(
    jobs: list[TraceJob], options: ImportOptions, direct: bool, draft: Draft
) -> None:
    """One for each owner, with its jobs in order of arrival."""
    by_owner: dict[Owner, list[TraceJob]] = defaultdict(list)
    for job in jobs:
        if options.qos == "priorities" and job.owner.qos:
            job = job._replace(priority=QOS_PRIORITIES[job.owner.qos.lower()])
        by_owner[job.owner].append(
            job._replace(estimate=None) if options.estimates == "exact" else job
        )
    frameworks = list(draft.document["frameworks"])
    taken = {entry["name"] if isinstance(entry, dict) else entry.name for entry in frameworks}
    classes = {}
    for owner in sorted(by_owner):
        qos = "" if owner.qos == owner.role else owner.qos
        name = "@".join(filter(None, [owner.name, qos, owner.models]))
        while name in taken:
            name += f"@{owner.role}"
        taken.add(name)
        frameworks.append(framework_entry(name, owner, by_owner[owner], direct))
        if owner.qos:
            classes[name] = owner.qos
    draft.document["frameworks"] = frameworks
    if "frameworks" in draft.figures:
        draft.figures["frameworks"] += len(by_owner)
    state_shapes(jobs, direct, draft)
    if options.qos == "priorities" and not classes:
        draft.warn("No job has a QoS class such as LS, Burstable or BE, to make a priority of.")
    if direct:
        state_estimates(jobs, options.estimates == "exact", draft)
    if direct and classes:
        state_classes(classes, options.qos == "priorities", draft)


def framework_entry(name: str, owner: Owner, jobs: list[TraceJob], direct: bool) -> dict[str, Any]:
    """It has what offers need in either mode, so that the scenario can run both ways."""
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
                "count": job.tasks,
                "gang": job.gang if direct else 1,
                "resources": job.resources,
                "arrival": job.arrival,
                "duration": job.duration,
                "estimate": job.estimate,
                "recorded_wait": job.recorded_wait,
                "priority": job.priority,
            }
            for job in jobs
        ],
    }


def state_shapes(jobs: list[TraceJob], direct: bool, draft: Draft) -> None:
    if any(job.resources.quantities.get("gpus", 0) % 1000 for job in jobs):
        draft.assume(
            "workload",
            "A task's fraction of a GPU lies on one card, which it shares with other such tasks."
            if direct
            else "GPUs are shared in fractions, which Mesos does not allow, and the free fractions "
            "of an agent's GPUs add up.",
        )
    if any(job.owner.models for job in jobs):
        message = "Tasks that need certain GPU models form a framework with that constraint."
        draft.assume("workload", message, "frameworks[*].constraints")
    if any(job.priority for job in jobs):
        draft.assume("workload", "In the trace's column of priorities, higher goes first.")
    if gangs := sum(job.copies for job in jobs if job.gang > 1):
        how = "start together, or not at all" if direct else "need not start together, with offers"
        draft.assume("workload", f"The tasks of a parallel job {how}: {plural(gangs, 'job')}.")


def state_estimates(jobs: list[TraceJob], exact: bool, draft: Draft) -> None:
    without = sum(job.copies for job in jobs if job.estimate is None)
    if exact:
        draft.assume("scheduling", EXACT_ESTIMATES)
    elif all(job.estimate is None for job in jobs):
        if draft.settings().get("blocked") == "backfill":
            draft.assume("scheduling", f"No job has a requested time. {EXACT_ESTIMATES}")
    else:
        text = "Backfilling goes by the time that each job requested"
        text += (
            f", or by its true run time for {plural(without, 'job')} with none." if without else "."
        )
        other = Alternative(
            label="Use true run times",
            option="estimates exact",
            text=EXACT_ESTIMATES,
            changes={ESTIMATES: None},
        )
        draft.adopt(Assumption(topic="scheduling", text=text, alternative=other))


def state_classes(classes: dict[str, str], as_priorities: bool, draft: Draft) -> None:
    """`classes` has the QoS class of each framework that has one."""
    ranks = {qos: QOS_PRIORITIES[qos.lower()] for qos in sorted(set(classes.values()))}
    listed = series([f"{qos} {ranks[qos]}" for qos in sorted(ranks, key=lambda qos: -ranks[qos])])
    ranked = f"QoS classes are priorities, and higher goes first: {listed}."
    if as_priorities:
        draft.assume("scheduling", ranked, "allocator.preempt")
        return
    changes: dict[str, int | None] = {
        field_path("frameworks", name) + ".tasks[*].priority": ranks[qos]
        for name, qos in classes.items()
        if ranks[qos]
    }
    text = f"No QoS class ({series(list(ranks))}) goes before another: all have the same priority."
    other = Alternative(
        label="Make them priorities", option="qos priorities", text=ranked, changes=changes
    )
    draft.adopt(Assumption(topic="scheduling", text=text, alternative=other if changes else None))
