"""Could this framework launch so many more tasks of this size?"""

import re
from typing import Any

from allocator.analysis.what_if import try_changes
from allocator.errors import InputError, Problem
from allocator.scenario import PlannedFramework, Scenario, field_path, phrases
from allocator.scenario.naming import Directory

# Leaves room within the limit on a name for what a question adds to it.
NAME_KEPT = 80


def with_more_tasks(
    scenario: Scenario, framework: str, *, executor: Any = None, **tasks: Any
) -> tuple[Scenario, str]:
    """The scenario in which a framework has this group of tasks too, and the id to explain.

    `tasks` are the fields of a scenario's task entry. `executor` replaces the framework's own.
    An error names the field of `tasks`, since whoever asks knows nothing of its place.
    """
    directory = Directory(scenario.frameworks)
    if not (ids := directory.find(framework)):
        message = no_such_framework(framework, list(directory.group_of))
        raise InputError(Problem(message, field="framework"))
    more = phrases.plural(tasks["count"], "more task")
    edits = {
        "name": f"{scenario.name[:NAME_KEPT]}: {more} for {framework[:NAME_KEPT]}",
        field_path("frameworks", directory.group_of[ids[0]], "tasks") + "[+]": tasks,
    }
    if executor:
        edits[field_path("frameworks", directory.group_of[ids[0]], "executor")] = executor
    try:
        return try_changes(scenario, edits), ids[0]
    except InputError as error:
        raise InputError(*map(_by_own_field, error.problems)) from None


def job_to_explain(asked: Scenario, framework: str) -> int | None:
    """In direct mode, the last job that `with_more_tasks` added: if that starts, all have.

    A direct run may go on until nothing waits, so its last round would not tell.
    """
    group = asked.frameworks[Directory(asked.frameworks).group_of[framework]]
    return sum(tasks.jobs for tasks in group.tasks) if asked.is_direct else None


def arrival_of(framework: PlannedFramework, number: int) -> float:
    """When its job of this number arrives, in seconds."""
    jobs = [*framework.jobs, *(running.job for running in framework.running)]
    for job in jobs:
        if job.number <= number < job.number + job.count:
            return max(job.arrival, framework.joins)
    last = max((job.number + job.count - 1 for job in jobs), default=0)
    message = f"{framework.id} has no job {number:,}: it has {last:,}, numbered from 1."
    raise InputError(Problem(message, field="job"))


def no_such_framework(name: str, known: list[str]) -> str:
    hint = phrases.did_you_mean(name, known) or f" It has {phrases.names(known) or 'none'}."
    return f'the scenario has no framework "{name}".{hint}'


def _by_own_field(problem: Problem) -> Problem:
    field = re.search(r"(?<=\]\.)(?!tasks\[)\w+", problem.field or "")
    return Problem(problem.message, field=field[0] if field else None)
