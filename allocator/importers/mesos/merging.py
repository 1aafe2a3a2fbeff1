"""Several replies of one cluster as one, keeping the most detailed account of each thing."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from allocator.errors import InputError
from allocator.importers.mesos.records import (
    Dump,
    DumpedAgent,
    DumpedFramework,
    DumpedRole,
    Reported,
    newest,
)

K = TypeVar("K")
T = TypeVar("T")


def merge(first: Dump, second: Dump) -> Dump:
    """Where both are as detailed, the second wins."""
    if (
        first.agents
        and second.agents
        and (first.frameworks or second.frameworks)
        and first.agents.keys().isdisjoint(second.agents)
    ):
        raise InputError(
            "It shares no agent with the files before it, so it is from another cluster. "
            "Import each cluster by itself."
        )
    return Dump(
        first.kind,
        agents=merge_listed(first.agents, second.agents, merge_agent),
        frameworks=merge_listed(first.frameworks, second.frameworks, merge_framework),
        roles=merge_listed(first.roles, second.roles, merge_role) or {},
        has_quota=first.has_quota or second.has_quota,
        has_roles_page=first.has_roles_page or second.has_roles_page,
        has_weights=first.has_weights or second.has_weights,
        flags=first.flags if second.flags is None else second.flags,
        name=second.name or first.name,
        version=second.version or first.version,
        agent_version=newest([first.agent_version, second.agent_version]),
        at_least=max(first.at_least, second.at_least),
        maintenance=merge_listed(first.maintenance, second.maintenance, min),
        region=second.region or first.region,
        notes=list(dict.fromkeys(first.notes + second.notes)),
    )


def merge_listed(
    first: dict[K, T] | None, second: dict[K, T] | None, merge_one: Callable[[T, T], T]
) -> dict[K, T] | None:
    """None stands for a reply that has no such list, which is not the same as an empty one."""
    if first is None or second is None:
        return second if first is None else first
    return first | second | {id: merge_one(first[id], second[id]) for id in first.keys() & second}


def better(first: Reported | None, second: Reported | None) -> Reported | None:
    return first if second is None or (first and first.exact and not second.exact) else second


def merge_agent(first: DumpedAgent, second: DumpedAgent) -> DumpedAgent:
    return replace(
        second,
        total=better(first.total, second.total) or second.total,
        used=better(first.used, second.used),
        offered=better(first.offered, second.offered),
        attributes=second.attributes or first.attributes,
        region=second.region or first.region,
        zone=second.zone or first.zone,
    )


def merge_framework(first: DumpedFramework, second: DumpedFramework) -> DumpedFramework:
    def detail(framework: DumpedFramework) -> tuple[bool, bool]:
        return bool(framework.tasks), any(task.reported.exact for task in framework.tasks[:1])

    return replace(
        second,
        roles=first.roles if second.roles is None else second.roles,
        capabilities=second.capabilities or first.capabilities,
        used=better(first.used, second.used),
        offered=better(first.offered, second.offered),
        tasks=max(second, first, key=detail).tasks,
        offers=second.offers or first.offers,
        agents=second.agents or first.agents,
        constraints=second.constraints or first.constraints,
        min_allocatable=second.min_allocatable or first.min_allocatable,
    )


def merge_role(first: DumpedRole, second: DumpedRole) -> DumpedRole:
    # A new master still answers /quota in the old form, which cannot say what the limit is.
    quota = first if not second.quota or (second.old_quota and first.quota) else second
    return DumpedRole(
        first.weight if second.weight is None else second.weight,
        quota.quota,
        quota.old_quota,
        second.frameworks or first.frameworks,
        second.allocated or first.allocated,
    )
