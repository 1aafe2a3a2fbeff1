"""Whether a scenario is within the documented limits."""

import re
from collections.abc import Iterator
from contextlib import suppress

import orjson

from allocator import limits
from allocator.errors import InputError, Problem
from allocator.scenario.frameworks import FrameworkGroup
from allocator.scenario.model import Scenario
from allocator.scenario.yaml_text import Fault

LONGEST_LISTS = {
    "agents": limits.MAX_AGENTS,
    "frameworks": limits.MAX_FRAMEWORKS,
    "events": limits.MAX_EVENTS,
    "roles": limits.MAX_ROLES,
}


def refuse_long_lists(text: str) -> None:
    """A quick count of a large file's entries, which would take many seconds to parse as YAML."""
    if len(text) > 1_000_000:
        for section, count in count_entries(text).items():
            if count > (limit := LONGEST_LISTS.get(section, count)):
                message = f"{count:,} {section} are more than the limit of {limit:,}."
                raise InputError(Problem(message, field=section))


def count_entries(text: str) -> dict[str, int]:
    with suppress(orjson.JSONDecodeError, AttributeError):
        return {key: len(v) for key, v in orjson.loads(text).items() if isinstance(v, list | dict)}
    counts = {}
    for block in re.split(r"\n(?=\w+:)", text, maxsplit=100):
        if start := re.match(r"(\w+): *(\n *- )", block):
            counts[start[1]] = block.count(start[2])
        elif start := re.match(r"(roles): *(\n +)", block):
            counts[start[1]] = len(re.findall(rf"{start[2]}[^\s#]", block))
    return counts


def past_limits(scenario: Scenario) -> Iterator[Fault]:
    """Comes before anything that expands the scenario, and takes no memory itself."""
    for position, tree in enumerate(scenario.role_trees):
        depth = sum(level.name.count("/") + 1 for level in tree.levels)
        if depth > limits.MAX_ROLE_DEPTH:
            message = f"its roles are {depth} levels deep; the limit is {limits.MAX_ROLE_DEPTH}."
            yield ("role_trees", position, "levels"), message
            return
        if sum(len(level.name) + 8 for level in tree.levels) > limits.MAX_NAME_LENGTH:
            message = f"its roles' paths pass the limit of {limits.MAX_NAME_LENGTH:,} characters."
            yield ("role_trees", position, "levels"), message
    counts, jobs = scenario.counts(), scenario.jobs
    written = sum(group.count for group in scenario.agents)
    sizes = {
        "agents": (max(counts["agents"], written), limits.MAX_AGENTS, "agents"),
        "frameworks": (counts["frameworks"], limits.MAX_FRAMEWORKS, "frameworks"),
        "roles": (counts["roles"], limits.MAX_ROLES, "roles" if scenario.roles else "role_trees"),
        "tasks" if jobs == counts["tasks"] else "jobs": (jobs, limits.MAX_TASKS, "frameworks"),
        "events": (len(scenario.events), limits.MAX_EVENTS, "events"),
        "rounds": (0 if scenario.is_direct else counts["rounds"], limits.MAX_ROUNDS, "duration"),
    }
    for noun, (count, limit, field) in sizes.items():
        if count > limit:
            advice = " Shorten it, or lengthen allocator.interval." if noun == "rounds" else ""
            yield (field,), f"{count:,} {noun} are more than the limit of {limit:,}.{advice}"
    yield from past_limits_by_group(scenario)


def past_limits_by_group(scenario: Scenario) -> Iterator[Fault]:
    """An event or holding that names a group counts once for each of the group's copies."""
    agents = {group.name: group.count for group in scenario.agents}
    copies = {"agents": agents, "frameworks": {g.name: g.count for g in scenario.frameworks}}
    events = sum(copies.get(e.section, {}).get(e.subject, 1) for e in scenario.events)
    if len(scenario.events) <= limits.MAX_EVENTS < events:
        yield ("events",), f"{events:,} events are more than the limit of {limits.MAX_EVENTS:,}."
    entries = sum(group.count * entries_in(group, agents) for group in scenario.frameworks)
    entries = scenario.scale.grown(entries)
    if entries > limits.MAX_TASKS + limits.MAX_FRAMEWORKS:
        message = (
            f"their roles, task groups and holdings come to {entries:,} over all copies; "
            f"the limit is {limits.MAX_TASKS:,}."
        )
        yield ("frameworks",), message


def entries_in(group: FrameworkGroup, agents: dict[str, int]) -> int:
    holdings = (*group.running, *group.offers)
    held = sum(agents.get(each.agent, 1) * getattr(each, "count", 1) for each in holdings)
    return len(group.roles) + len(group.tasks) + held
