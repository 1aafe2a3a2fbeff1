"""Could this framework launch so many more tasks of this size?"""

from typing import Any

from allocator.analysis.what_if import try_changes
from allocator.errors import InputError, Problem
from allocator.scenario import Scenario, field_path, phrases
from allocator.scenario.naming import Directory

# Leaves room within the limit on a name for what a question adds to it.
NAME_KEPT = 80


def with_more_tasks(scenario: Scenario, framework: str, **tasks: Any) -> tuple[Scenario, str]:
    """The scenario in which a framework has this group of tasks too, and the id to explain.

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
    try:
        return try_changes(scenario, edits), ids[0]
    except InputError as error:
        raise InputError(*map(_by_last_field, error.problems)) from None


def no_such_framework(name: str, known: list[str]) -> str:
    hint = phrases.did_you_mean(name, known) or f" It has {phrases.names(known) or 'none'}."
    return f'the scenario has no framework "{name}".{hint}'


def _by_last_field(problem: Problem) -> Problem:
    return Problem(problem.message, field=(problem.field or "").rpartition(".")[2] or None)
