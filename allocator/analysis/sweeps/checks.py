"""What is wrong with a sweep, or would mislead, found before anything runs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from allocator.analysis.sweeps.grid import Grid
from allocator.analysis.what_if import try_changes
from allocator.errors import InputError, Problem
from allocator.scenario import Scenario, field_path, phrases
from allocator.scenario.events import ScenarioEvent
from allocator.scenario.model import AllocatorSettings
from allocator.scenario.modes import why_ignored
from allocator.scenario.naming import Directory, Group
from allocator.scenario.paths import EVERY, Step, parse_path
from allocator.scenario.roles import all_roles, resolve_roles

CHECKED_AT_EACH_END = 10
EVENTS_THAT_REPLACE = {
    ("roles", "weight"): ["set_weight"],
    ("roles", "guarantees"): ["set_quota"],
    ("roles", "limits"): ["set_quota"],
    ("agents", "resources"): ["update_agent"],
    ("agents", "attributes"): ["update_agent"],
    ("agents", "active"): ["activate_agent", "deactivate_agent"],
    ("agents", "maintenance"): ["set_maintenance"],
    ("frameworks", "active"): ["activate_framework", "deactivate_framework"],
    ("frameworks", "suppressed"): ["suppress", "revive"],
}


def check_grid(grid: Grid, scenario: Scenario) -> None:
    """Refuse a wrong field or value, such as a misspelt resource.

    Of a long list only the two ends are tried. A wrong value in its middle, or a wrong
    combination of values that are right alone, fails only its own points.
    """
    corners = [{axis.field: axis.values[end] for axis in grid.axes} for end in (0, -1)]
    ends = CHECKED_AT_EACH_END
    for axis in grid.axes:
        for value in (*axis.values[:ends], *axis.values[ends:][-ends:]):
            _check_value(scenario, {axis.field: value}, corners)
        _check_role(scenario, axis.field)


def _check_value(scenario: Scenario, change: dict[str, Any], corners: list[dict[str, Any]]) -> None:
    """It passes beside the other fields' first values, or their last, or by itself."""
    for others in corners:
        with suppress(InputError):
            try_changes(scenario, others | change)
            return
    try_changes(scenario, change)


def _check_role(scenario: Scenario, field: str) -> None:
    """An edit adds a role that is absent, so a misspelt one would only make every setting tie."""
    match parse_path(field):
        case ["roles", str(role), *_] if role not in (known := all_roles(scenario)):
            advice = phrases.did_you_mean(role, sorted(known)) or " Add it under roles first."
            raise InputError(Problem(f'The scenario has no role "{role}".{advice}', field=field))


def grid_warnings(grid: Grid, scenario: Scenario) -> list[str]:
    """A sentence for each field that will not have the effect that its name suggests."""
    policies = _under_each_policy(grid, scenario)
    return [
        f"{axis.field}: {warning}"
        for axis in grid.axes
        for steps in [parse_path(axis.field)]
        for warning in [*_ignored(policies, steps)] or _replaced_by_event(scenario, steps)
    ] + [*_instant_rounds(grid, scenario), *_nothing_to_lend(grid, scenario)]


def _nothing_to_lend(grid: Grid, scenario: Scenario) -> Iterator[str]:
    swept = [parse_path(axis.field) for axis in grid.axes]
    if not scenario.is_direct or ["allocator", "unused_guarantees"] not in swept:
        return
    if not (
        any("guarantees" in steps for steps in swept)
        or any(event.set_quota for event in scenario.events)
        or any(role.guarantees for role in resolve_roles(scenario, scenario.seed).values())
    ):
        yield (
            "allocator.unused_guarantees: this has no effect, since no role has a guarantee. "
            "Add one as another field, such as roles.NAME.guarantees.cpus."
        )


def _instant_rounds(grid: Grid, scenario: Scenario) -> Iterator[str]:
    swept = {tuple(parse_path(axis.field)): len(axis.values) for axis in grid.axes}
    takes_time = scenario.allocator.round_time or ("allocator", "round_time") in swept
    if swept.get(("allocator", "interval"), 0) > 1 and not (takes_time or scenario.is_direct):
        yield (
            "allocator.interval: rounds take no time here, which flatters a short interval. "
            "Set allocator.round_time to mesos to count what they would take a real master."
        )


def _under_each_policy(grid: Grid, scenario: Scenario) -> list[Scenario]:
    """The scenario with each swept mode, sorter and rule for blocked jobs. They are not checked."""
    swept = {tuple(parse_path(axis.field)): axis.values for axis in grid.axes}
    names = [name for name in ("mode", "sorter", "blocked") if ("allocator", name) in swept]
    defaults, scenarios = AllocatorSettings(), []
    for values in product(*(swept["allocator", name] for name in names)):
        chosen = {
            name: str(value or getattr(defaults, name)).lower()
            for name, value in zip(names, values, strict=True)
        }
        settings = scenario.allocator.model_copy(update=chosen)
        scenarios.append(scenario.model_copy(update={"allocator": settings}))
    return scenarios


def _ignored(policies: list[Scenario], steps: list[Step]) -> Iterator[str]:
    reasons = [why_ignored(scenario, field_path(*steps)) for scenario in policies]
    if all(reasons):
        yield f"this has no effect, since {reasons[0]}."


def _replaced_by_event(scenario: Scenario, steps: list[Step]) -> Iterator[str]:
    events = [(e.at, n, e) for n, e in enumerate(scenario.events) if _replaces(scenario, e, steps)]
    if events and (first := min(events))[0] < scenario.duration:
        time, position, event = first
        effect = f"holds only until {phrases.duration(time)}" if time else "has no effect"
        place = field_path("events", position, event.action)
        told = f"this {effect}, since an event replaces it: {place}."
        if event.action in ("set_weight", "set_quota", "update_agent"):
            told += f" To vary it from then on, sweep {place}.{field_path(*steps[2:])}."
        yield told


def _replaces(scenario: Scenario, event: ScenarioEvent, steps: list[Step]) -> bool:
    if len(steps) < 3 or event.action not in EVENTS_THAT_REPLACE.get(
        (event.section, str(steps[2])), ()
    ):
        return False
    section, name, key = steps[:3]
    if section != event.section or (event.update_agent and not getattr(event.details, str(key))):
        return False
    if section == "roles":
        return event.subject == name
    groups: Sequence[Group] = scenario.agents if section == "agents" else scenario.frameworks
    named = [group for n, group in enumerate(groups) if name in (n, group.name, EVERY)]
    return event.subject in Directory(named)
