"""What a scenario holds, as the tables and totals of its page.

No job is drawn for it, so it also shows a scenario that is too large to run.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache

from allocator.engine.sorters import describe_sorter
from allocator.errors import InputError
from allocator.resources import Quantities, format_quantities, to_units
from allocator.resources.lineage import lineage, with_ancestors
from allocator.scenario import Running, Scenario, value_at
from allocator.scenario.capacity import cluster_total
from allocator.scenario.distributions import Distribution
from allocator.scenario.expansion import attribute_text
from allocator.scenario.footprint import too_large_to_run
from allocator.scenario.frameworks import FrameworkGroup
from allocator.scenario.model import AgentGroup
from allocator.scenario.naming import ids_of
from allocator.scenario.placement import StartingState, holds_anything
from allocator.scenario.roles import DEFAULT_ROLE, Member, list_members, resolve_roles
from allocator.scenario.scaling import scaled_counts
from allocator.scenario.workload import resized
from allocator.simulation.states import Policy
from explorer.api.listing import ordered
from explorer.pages.display import coloured_roles, resources_in_order, shown_resources
from explorer.pages.scenario_replies import (
    AgentEntry,
    AssumedField,
    FrameworkChoice,
    FrameworkEntry,
    RoleEntry,
    ScenarioTotals,
)
from explorer.scenarios.models import Revision

MOST_FRAMEWORK_CHOICES = 300
MOST_ROLE_CHOICES = 20


@lru_cache(maxsize=2)
def contents_of(revision: Revision, digest: str) -> "ScenarioContents":
    """A page asks for four tables at once, and a large scenario takes seconds to open."""
    return ScenarioContents(revision.load())


class ScenarioContents:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.members = list_members(scenario)
        self.agent_counts = list(zip(scenario.agents, scaled_counts(scenario), strict=True))
        self.running_by_framework: Counter[str] = Counter()
        self.waiting_by_framework: Counter[str] = Counter()  # their agents were scaled away
        self.allocated: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.is_placed = not too_large_to_run(scenario)
        if self.is_placed and holds_anything(scenario):
            self._count(StartingState(scenario, self.members, scenario.seed).running)

    def _count(self, running: dict[str, list[Running]]) -> None:
        present = {id for group, count in self.agent_counts for id in ids_of(group)[:count]}
        for framework, holdings in running.items():
            for job, agent, held, tasks in holdings:
                if agent in present:
                    self.running_by_framework[framework] += tasks
                    self.allocated[job.role].update(held.quantities)
                else:
                    self.waiting_by_framework[framework] += tasks

    @cached_property
    def totals(self) -> ScenarioTotals:
        total, settings = cluster_total(self.scenario), self.scenario.allocator
        return {
            "counts": self.scenario.counts() | {"roles": len(self.roles)},
            "total": {name: total[name] / 1000 for name in shown_resources(total) if total[name]},
            "allocated": to_units(added(self.allocated.values())),
            "running": sum(row["running"] for row in self.frameworks),
            "arriving": sum(row["arriving"] for row in self.frameworks),
            "duration": finite(self.scenario.duration),
            "jobs": self.scenario.jobs,
            "has_quota": any(row["guarantees"] or row["limits"] for row in self.roles),
            "policy": settings.model_dump(include=set(Policy._fields)),
            "interval": settings.interval,
            "sorter": settings.sorter,
            "sorter_title": describe_sorter(settings.sorter)["title"],
            "quota_model": settings.quota_model,
            "roles": coloured_roles(row["role"] for row in self.roles),
            "frameworks": [self.choice(each) for each in self.members[:MOST_FRAMEWORK_CHOICES]],
            "assumptions": [
                {
                    "topic": each.topic,
                    "text": each.text,
                    "confirm": each.confirm,
                    "fields": [self.field(path) for path in each.fields],
                    "alternative": {
                        "label": other.label,
                        "text": other.text,
                        "changes": other.changes,
                    }
                    if (other := each.alternative)
                    else None,
                }
                for each in self.scenario.assumptions
            ],
        }

    def field(self, path: str) -> AssumedField:
        """The value at a path. One with a * has a value only if all that it names agree."""
        try:
            value = value_at(self.scenario, path)
        except InputError:  # an edit has removed what the assumption named
            return {"path": path, "value": None, "varies": False}
        values = value if "[*]" in path else [value]
        varies = any(each != values[0] for each in values)
        return {
            "path": path,
            "value": values[0] if values and not varies else None,
            "varies": varies,
        }

    @cached_property
    def first_tasks(self) -> list[Quantities]:
        return [first_task(group) for group in self.scenario.frameworks]

    def choice(self, member: Member) -> FrameworkChoice:
        task = format_quantities(self.first_tasks[member.group])
        return {"framework": member.id, "roles": [*member.roles[:MOST_ROLE_CHOICES]], "task": task}

    @cached_property
    def agents(self) -> list[AgentEntry]:
        """One row for each entry of the scenario, however many copies it stands for."""
        return [agent_row(group, count) for group, count in self.agent_counts if count]

    @cached_property
    def frameworks(self) -> list[FrameworkEntry]:
        rows = [self._shared_columns(n, group) for n, group in enumerate(self.scenario.frameworks)]
        in_words = cache(" ".join)
        return [
            {
                **(shared := rows[group]),
                "framework": id,
                "roles": in_words(roles),
                "running": shared["running"] + self.running_by_framework[id],
                "arriving": shared["arriving"] + self.waiting_by_framework[id],
            }
            for id, group, roles in self.members
        ]

    def _shared_columns(self, position: int, group: FrameworkGroup) -> FrameworkEntry:
        held = sum(tasks.count for tasks in group.running)
        written = held + sum(tasks.count for tasks in group.tasks if tasks.running_on)
        return {
            "framework": group.name,
            "roles": "",
            "running": 0 if self.is_placed else written,
            "arriving": sum(tasks.count for tasks in group.tasks if not tasks.running_on),
            "jobs": held + sum(tasks.jobs for tasks in group.tasks),
            "largest_gang": max((tasks.gang for tasks in group.tasks), default=1),
            "task": to_units(self.first_tasks[position]),
            "refuse": finite(group.behavior.refuse),
            "suppress_when_idle": group.behavior.suppress_when_idle,
        }

    @cached_property
    def roles(self) -> list[RoleEntry]:
        """Every role that is named anywhere. A parent's figures include its subroles'."""
        frameworks: Counter[str] = Counter()
        for roles, copies in Counter(member.roles for member in self.members).items():
            frameworks.update(dict.fromkeys(with_ancestors(roles), copies))
        reserved, allocated = rolled_up(self.reserved()), rolled_up(self.allocated)
        declared = resolve_roles(self.scenario, self.scenario.seed)
        paths = with_ancestors([*declared, *frameworks, *reserved, *allocated])
        rows: list[RoleEntry] = []
        for path in ordered(paths, str, descending=False):
            role = declared.get(path, DEFAULT_ROLE)
            rows.append(
                {
                    "role": path,
                    "weight": role.weight,
                    "frameworks": frameworks[path],
                    "guarantees": to_units(role.guarantees),
                    "limits": to_units(role.limits),
                    "reserved": to_units(reserved.get(path, {})),
                    "allocated": to_units(allocated.get(path, {})),
                }
            )
        return rows

    def reserved(self) -> dict[str, Counter[str]]:
        by_role: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for group, count in self.agent_counts:
            for kind, amount in group.resources.items():
                if count and kind.role and kind.scalar:
                    by_role[kind.role][kind.name] += amount * count
        return by_role


def added(amounts: Iterable[Counter[str]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for each in amounts:
        total.update(each)
    return total


def rolled_up(by_role: dict[str, Counter[str]]) -> dict[str, Counter[str]]:
    sums: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for role, amounts in by_role.items():
        for path in lineage(role):
            sums[path].update(amounts)
    return sums


def agent_row(group: AgentGroup, count: int) -> AgentEntry:
    quantities = group.resources.quantities
    return {
        "name": group.name,
        "count": count,
        "amounts": {name: quantities[name] / 1000 for name in resources_in_order(quantities)},
        "resources": str(group.resources),
        "reserved_to": " ".join(sorted({k.role for k, _ in group.resources.items() if k.role})),
        "attributes": attribute_text(group.attributes),
        "hostname": group.hostname or (group.name if group.count == 1 else f"{group.name}-1"),
        "joins": finite(group.joins),
        "active": group.active,
    }


def first_task(group: FrameworkGroup) -> Quantities:
    """The first to arrive, or else one that is running. A random size counts as 1."""
    arriving = [tasks for tasks in group.tasks if tasks.count and not tasks.running_on]
    if group.running and not arriving:
        return group.running[0].resources.quantities
    if not (first := min(arriving or group.tasks, key=lambda tasks: tasks.arrival, default=None)):
        return {}
    size = 1 if isinstance(first.size, Distribution) else first.size
    return resized(first.resources, size).quantities


def finite(seconds: float) -> float | None:
    return seconds if math.isfinite(seconds) else None
