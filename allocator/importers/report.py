"""What an import read, and what it had to assume."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from allocator.importers.master import MasterEvidence
from allocator.importers.master.summary import master_json
from allocator.resources import Bundle, Kind, to_units
from allocator.resources.kinds import SHARED
from allocator.scenario import Scenario, format_time
from allocator.scenario.capacity import cluster_total
from allocator.scenario.naming import Directory
from allocator.scenario.roles import list_members, resolve_roles
from allocator.scenario.workload import draw_jobs

ALWAYS_SHOWN = ("cpus", "mem", "disk", "gpus")


@dataclass(frozen=True)
class Report:
    files: list[tuple[str, str]]
    """Each file's name, and what it turned out to be."""
    figures: dict[str, Any]
    assumptions: list[str]
    warnings: list[str]
    master: MasterEvidence | None = None
    is_of_master_alone: bool = False
    """There was no cluster to apply the master's log or metrics to."""

    def as_json(self) -> dict[str, Any]:
        return {
            "files": [{"name": name, "kind": kind} for name, kind in self.files],
            **self.figures,
            **({"master": master_json(self.master)} if self.master else {}),
            "assumptions": self.assumptions,
            "warnings": self.warnings,
        }


def figures_of(scenario: Scenario) -> dict[str, Any]:
    counts = scenario.counts()
    return {
        "name": scenario.name,
        "mesos_version": scenario.source.mesos_version,
        "agents": counts["agents"],
        "inactive_agents": sum(group.count for group in scenario.agents if not group.active),
        "frameworks": counts["frameworks"],
        "tasks": counts["tasks"],
        "jobs": scenario.jobs,
        "mode": scenario.allocator.mode,
        "total": in_units(cluster_total(scenario)),
        "allocated": in_units(held(scenario, "running")),
        "offered": in_units(held(scenario, "offers")),
        "roles": {
            path: {
                "weight": role.weight,
                "guarantees": to_units(role.guarantees),
                "limits": to_units(role.limits),
            }
            for path, role in resolve_roles(scenario, scenario.seed).items()
        },
        "interval": format_time(scenario.allocator.interval),
        "rounds": scenario.rounds,
    }


def in_units(quantities: dict[str, int]) -> dict[str, float]:
    return dict.fromkeys(ALWAYS_SHOWN, 0.0) | to_units(quantities)


def held(scenario: Scenario, key: Literal["running", "offers"]) -> dict[str, int]:
    """Summed over the cluster, with each shared volume once."""
    agents = Directory(scenario.agents)
    copies: Counter[Bundle] = Counter()
    shared: set[tuple[str, Kind]] = set()
    for member in list_members(scenario):
        group = scenario.frameworks[member.group]
        for holding in getattr(group, key):
            for agent in agents.find(holding.agent):
                copies[holding.resources] += getattr(holding, "count", 1)
                shared.update((agent, kind) for kind, _ in holding.resources.items() if kind.shared)
        for position, placed in enumerate(group.tasks):
            if key == "running" and placed.running_on:
                for job in draw_jobs(placed, member, position, 1, scenario.seed):
                    copies[job.demand.resources] += job.count
    total: Counter[str] = Counter()
    for resources, count in copies.items():
        total.update({name: n * count for name, n in resources.without(SHARED).quantities.items()})
    for _, volume in shared:
        total[volume.name] += volume.size
    return total
