"""Changing a scenario to ask what would happen, and refusing changes that could only mislead."""

from collections.abc import Iterator, Mapping
from typing import Any

from allocator.errors import InputError, Problem
from allocator.resources import EMPTY
from allocator.scenario import Scenario, edit_scenario, field_path, phrases
from allocator.scenario.capacity import AgentSizes
from allocator.scenario.warnings import STANDARD_RESOURCES, every_quota
from allocator.scenario.yaml_text import Fault, Location


def try_changes(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """As `edit_scenario`, but a misspelt resource or a quota that no master accepts is an error.

    In a file these are warnings. A what-if shows no warnings, and would answer "no difference"
    for a limit on `cpu`. Mistakes that the scenario already had are let through.
    """
    changed = edit_scenario(scenario, changes)
    known = AgentSizes(scenario).names.union(STANDARD_RESOURCES)
    if mistakes := list(_mistakes(changed, known)):
        old = set(_mistakes(scenario, known))
        if new := [mistake for mistake in mistakes if mistake not in old]:
            raise InputError(*(Problem(text, field=field_path(*place)) for place, text in new))
    return changed


def setting_path(scenario: Scenario, role: str, field: str, time: float) -> str:
    """Where a role's weight, guarantees or limits in force at `time` are written."""
    action = "set_weight" if field == "weight" else "set_quota"
    past = [
        (event.at, position)
        for position, event in enumerate(scenario.events)
        if getattr(event, action) and event.subject == role and event.at <= time
    ]
    if past:
        return field_path("events", max(past)[1], action, field)
    return field_path("roles", role, field)


def _mistakes(scenario: Scenario, known: set[str]) -> Iterator[Fault]:
    on_agents, in_tasks = AgentSizes(scenario).names, _names_in_tasks(scenario)
    known = known | (on_agents & in_tasks.keys())
    # A new kind of hardware may be meant, so only a name much like a known one is refused.
    for name in sorted(in_tasks.keys() - known):
        if hint := phrases.did_you_mean(name, known):
            yield in_tasks[name], f'no agent has any "{name}".{hint}'
    for name in sorted(on_agents - known):
        if hint := phrases.did_you_mean(name, known | in_tasks.keys() - {name}):
            yield ("agents",), f'no task asks for any "{name}".{hint}'
    for place, names in _names_in_settings(scenario):
        for name in sorted(names - known - on_agents):
            yield place, f'no agent has any "{name}".{phrases.did_you_mean(name, known)}'
    for place, role, guarantees, limits in every_quota(scenario):
        for name, limit in limits.items():
            if guarantees.get(name, 0) > limit:
                guarantee, most = (phrases.amount(name, n, True) for n in (guarantees[name], limit))
                whose = phrases.possessive(role)
                yield place, f"{whose} guarantee of {guarantee} is above its limit of {most}."


def _names_in_tasks(scenario: Scenario) -> dict[str, Location]:
    """Each resource that a task or an executor asks for, and the last entry that does."""
    in_executors: dict[str, Location] = {
        kind.name: ("frameworks", position, "executor")
        for position, group in enumerate(scenario.frameworks)
        for kind, _ in (group.executor or EMPTY).items()
    }
    return in_executors | {
        kind.name: ("frameworks", position, "tasks", index, "resources")
        for position, group in enumerate(scenario.frameworks)
        for resources, index in {each.resources: n for n, each in enumerate(group.tasks)}.items()
        for kind, _ in resources.items()
    }


def _names_in_settings(scenario: Scenario) -> Iterator[tuple[Location, set[str]]]:
    for place, _, guarantees, limits in every_quota(scenario):
        yield place, {*guarantees, *limits}
    flags = scenario.allocator
    yield ("allocator", "fairness_exclude"), set(flags.fairness_exclude)
    yield ("allocator", "min_allocatable"), set().union(*flags.min_allocatable)
    for position, group in enumerate(scenario.frameworks):
        for sizes in group.min_allocatable.values():
            yield ("frameworks", position, "min_allocatable"), set().union(*sizes)
