"""Errors between a scenario's parts, such as an event on an agent that does not exist."""

from collections.abc import Iterator

from allocator.engine.placements import PLACEMENTS
from allocator.engine.sorters import sorter_fault
from allocator.scenario.footprint import too_large_to_run
from allocator.scenario.frameworks import EVERY_ROLE, FrameworkGroup
from allocator.scenario.model import Scenario
from allocator.scenario.naming import Directory
from allocator.scenario.phrases import did_you_mean
from allocator.scenario.placement import StartingState, holds_anything
from allocator.scenario.quota_checks import quota_faults
from allocator.scenario.roles import list_members
from allocator.scenario.times import FOREVER, format_time
from allocator.scenario.yaml_text import Fault, Location


def contradictions(scenario: Scenario, unsure: frozenset[str] = frozenset()) -> Iterator[Fault]:
    """`unsure` names sections with errors of their own, in which a name may only seem missing."""
    known = {"agents": Directory(scenario.agents), "frameworks": Directory(scenario.frameworks)}
    for section, directory in known.items():
        for id, position in directory.clashes:
            message = f'an earlier {section[:-1]} already has the id "{id}".'
            yield (section, position, "name"), message
    names = NameChecker(scenario, {key: value for key, value in known.items() if key not in unsure})
    for position, agent in enumerate(scenario.agents):
        if agent.leaves < agent.joins:
            yield ("agents", position, "leaves"), "it leaves before it joins."
        if agent.zone and not agent.region:
            yield ("agents", position, "zone"), "a zone needs a region."
    for position, group in enumerate(scenario.frameworks):
        for place, message in framework_faults(scenario, group, names, unsure):
            yield ("frameworks", position, *place), message
    for position, event in enumerate(scenario.events):
        if why := names.fault(event.section, event.subject, event.at):
            yield ("events", position, event.action), why
        if (request := event.reserve or event.unreserve) and request.role == "*":
            yield ("events", position, event.action, "role"), 'nothing can be reserved to "*".'
    yield from policy_faults(scenario, "quota_model" not in unsure)
    if "quota_model" not in unsure:
        yield from quota_faults(scenario)


def policy_faults(scenario: Scenario, is_mode_sure: bool) -> Iterator[Fault]:
    settings = scenario.allocator
    if why := sorter_fault(settings.sorter, settings.mode if is_mode_sure else "direct"):
        yield ("allocator", "sorter"), why
    placements: dict[Location, str] = {("allocator", "placement"): settings.placement}
    for position, group in enumerate(scenario.frameworks):
        placements["frameworks", position, "behavior", "placement"] = group.behavior.placement
    for place, name in placements.items():
        if name not in PLACEMENTS:
            yield place, PLACEMENTS.not_found(name)
    if is_mode_sure and not scenario.is_direct and scenario.duration == FOREVER:
        yield ("duration",), "cannot be forever with offers. Give a time, such as 10m."


class NameChecker:
    def __init__(self, scenario: Scenario, known: dict[str, Directory]) -> None:
        self._scenario, self._known = scenario, known
        self._hints_left = 20  # each compares against many names

    def fault(self, section: str, name: str, at: float) -> str | None:
        """Why `name` is not in `section` at that time, if it is not."""
        if (directory := self._known.get(section)) is None:
            return None
        if name not in directory:
            self._hints_left -= 1
            hint = did_you_mean(name, directory.group_of) if self._hints_left >= 0 else ""
            return f'no {section[:-1]} is named "{name}".{hint}'
        for id in directory.find(name)[:1]:
            joins = getattr(self._scenario, section)[directory.group_of[id]].joins
            if joins > at:
                return (
                    f'"{name}" is not there at {format_time(at)}: it joins at {format_time(joins)}.'
                )
        return None


def framework_faults(
    scenario: Scenario, group: FrameworkGroup, names: NameChecker, unsure: frozenset[str]
) -> Iterator[Fault]:
    if group.leaves < group.joins:
        yield ("leaves",), "it leaves before it joins."
    trees = [tree.name for tree in scenario.role_trees]
    if group.role_tree and group.role_tree not in trees and "role_trees" not in unsure:
        hint = did_you_mean(group.role_tree, trees)
        yield ("role_tree",), f'no role tree is named "{group.role_tree}".{hint}'
    if group.role_tree and group.roles != ["*"]:
        yield ("role_tree",), "give either roles or role_tree."
    own = set() if group.role_tree else set(group.roles)
    for place, role in named_roles(group):
        if role not in own and "subscriptions" not in unsure:
            advice = did_you_mean(role, own) or " Add it to its roles."
            yield place, f'{group.name} does not subscribe to "{role}".{advice}'
    for position, tasks in enumerate(group.tasks):
        if tasks.running_on and (tasks.arrival or tasks.every):
            yield ("tasks", position), "tasks with running_on start out running, so never arrive."
    for place, agent in named_agents(group):
        if group.joins:
            yield place, f"{group.name} joins later, so it holds nothing at the start."
        elif message := names.fault("agents", agent, 0.0):
            yield place, message


def named_roles(group: FrameworkGroup) -> Iterator[tuple[Location, str]]:
    for position, tasks in enumerate(group.tasks):
        if tasks.role:
            yield ("tasks", position, "role"), tasks.role
    for position, role in enumerate(group.suppressed):
        yield ("suppressed", position), role
    for key in ("constraints", "min_allocatable"):
        yield from (((key, role), role) for role in getattr(group, key) if role != EVERY_ROLE)


def named_agents(group: FrameworkGroup) -> Iterator[tuple[Location, str]]:
    for position, tasks in enumerate(group.tasks):
        for index, agent in enumerate(tasks.running_on):
            yield ("tasks", position, "running_on", index), agent
    for key in ("running", "offers"):
        for position, holding in enumerate(getattr(group, key)):
            yield (key, position, "agent"), holding.agent


def misfits(scenario: Scenario) -> Iterator[Fault]:
    if not holds_anything(scenario) or too_large_to_run(scenario):
        return
    yield from StartingState(scenario, list_members(scenario), scenario.seed).misfits.items()
