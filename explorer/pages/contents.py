"""What a scenario holds, as the tables and totals of its page."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

from allocator.engine.sorters import describe_sorter
from allocator.errors import InputError
from allocator.resources import Bundle, format_quantities, to_units
from allocator.resources.lineage import lineage
from allocator.scenario import Agent, Framework, Role, Scenario, expand, value_at
from explorer.api.listing import ordered
from explorer.api.tables import Row
from explorer.pages.display import coloured_roles, resources_in_order, shown_resources
from explorer.scenarios.models import Revision

MOST_FRAMEWORK_CHOICES = 300
MOST_ROLE_CHOICES = 20
UNDECLARED = Role(1.0, {}, {})


@lru_cache(maxsize=2)
def contents_of(revision: Revision, digest: str) -> "Contents":
    """A page asks for four tables at once, and expanding a large scenario takes a second."""
    return Contents(revision.load())


class Contents:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.plan = expand(scenario)

    @cached_property
    def totals(self) -> dict[str, Any]:
        total = added((agent.resources, 1) for agent in self.plan.agents)
        running = [each for framework in self.plan.frameworks for each in framework.running]
        settings = self.scenario.allocator
        return {
            "counts": self.scenario.counts() | {"roles": len(self.roles)},
            "total": {name: total[name] / 1000 for name in shown_resources(total)},
            "allocated": to_units(added((each.held, 1) for each in running)),
            "running": sum(row["running"] for row in self.frameworks),
            "arriving": sum(row["arriving"] for row in self.frameworks),
            "duration": self.scenario.duration,
            "interval": settings.interval,
            "sorter": settings.sorter,
            "sorter_title": describe_sorter(settings.sorter)["title"],
            "quota_model": settings.quota_model,
            "roles": coloured_roles(row["role"] for row in self.roles),
            "frameworks": [choice(each) for each in self.plan.frameworks[:MOST_FRAMEWORK_CHOICES]],
            "assumptions": [
                each.model_dump() | {"fields": [self.field(path) for path in each.fields]}
                for each in self.scenario.assumptions
            ],
        }

    def field(self, path: str) -> dict[str, Any]:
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
    def agents(self) -> list[Row]:
        """One row for each entry of the scenario, however many copies it stands for."""
        groups = defaultdict(list)
        for agent in self.plan.agents:
            groups[agent.group].append(agent)
        entries = self.scenario.agents
        return [agent_row(entries[i].name, copies[0], len(copies)) for i, copies in groups.items()]

    @cached_property
    def frameworks(self) -> list[Row]:
        return [framework_row(framework) for framework in self.plan.frameworks]

    @cached_property
    def roles(self) -> list[Row]:
        """Every role that is named anywhere. A parent's figures include its subroles'."""
        frameworks: Counter[str] = Counter()
        allocated: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for framework in self.plan.frameworks:
            frameworks.update({each for role in framework.roles for each in lineage(role)})
            for running in framework.running:
                for name, amount in running.held.quantities.items():
                    allocated[running.job.role][name] += amount
        rolled = {"reserved": rolled_up(self.reserved()), "allocated": rolled_up(allocated)}
        declared = {each for role in self.plan.roles for each in lineage(role)}
        paths = sorted(declared.union(frameworks, *rolled.values()))
        rows: list[Row] = []
        for path in ordered(paths, str, descending=False):
            weight, guarantees, limits = self.plan.roles.get(path, UNDECLARED)
            quota = {"guarantees": to_units(guarantees), "limits": to_units(limits)}
            held = {column: to_units(by_role[path]) for column, by_role in rolled.items()}
            rows.append(
                {"role": path, "weight": weight, "frameworks": frameworks[path], **quota, **held}
            )
        return rows

    def reserved(self) -> dict[str, Counter[str]]:
        by_role: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for agent in self.plan.agents:
            for kind, amount in agent.resources.items():
                if kind.role and kind.scalar:
                    by_role[kind.role][kind.name] += amount
        return by_role


def added(bundles: Iterable[tuple[Bundle, int]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for bundle, count in bundles:
        for name, amount in bundle.quantities.items():
            total[name] += amount * count
    return total


def rolled_up(by_role: dict[str, Counter[str]]) -> defaultdict[str, Counter[str]]:
    sums: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for role, amounts in by_role.items():
        for path in lineage(role):
            sums[path].update(amounts)
    return sums


def agent_row(name: str, agent: Agent, count: int) -> Row:
    quantities = agent.resources.quantities
    return {
        "name": name,
        "count": count,
        "amounts": {name: quantities[name] / 1000 for name in resources_in_order(quantities)},
        "resources": str(agent.resources),
        "reserved_to": " ".join(
            sorted({kind.role for kind, _ in agent.resources.items() if kind.role})
        ),
        "attributes": agent.attributes,
        "hostname": agent.hostname,
        "joins": finite(agent.joins),
        "active": agent.active,
    }


def framework_row(framework: Framework) -> Row:
    return {
        "framework": framework.id,
        "roles": " ".join(framework.roles),
        "running": sum(each.job.count for each in framework.running),
        "arriving": sum(job.count for job in framework.jobs),
        "task": to_units(first_task(framework)),
        "refuse": finite(framework.behavior.refuse),
        "suppress_when_idle": framework.behavior.suppress_when_idle,
    }


def choice(framework: Framework) -> Row:
    """What the form that asks for more tasks needs to know of a framework."""
    task = format_quantities(first_task(framework))
    return {"framework": framework.id, "roles": framework.roles[:MOST_ROLE_CHOICES], "task": task}


def first_task(framework: Framework) -> dict[str, int]:
    jobs = framework.jobs or [running.job for running in framework.running]
    return jobs[0].demand.quantities if jobs else {}


def finite(seconds: float) -> float | None:
    return seconds if math.isfinite(seconds) else None
