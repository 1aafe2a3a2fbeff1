"""A scenario's roles, generated ones included, and which of them each framework has."""

from itertools import cycle
from typing import NamedTuple

from allocator.resources.lineage import with_ancestors
from allocator.scenario.distributions import draw
from allocator.scenario.model import Scenario
from allocator.scenario.naming import ids_of, role_levels
from allocator.scenario.plan import PlannedRole

DEFAULT_ROLE = PlannedRole(1.0, {}, {})
LEAST_WEIGHT = 0.001


class Member(NamedTuple):
    """One copy of a framework."""

    id: str
    group: int
    roles: tuple[str, ...]


def resolve_roles(scenario: Scenario, seed: int) -> dict[str, PlannedRole]:
    roles = {}
    for tree in scenario.role_trees:
        for depth, (level, paths) in enumerate(zip(tree.levels, role_levels(tree), strict=True)):
            weights = draw(level.weight, len(paths), f"{seed}/{tree.name}/{depth}/weight")
            guarantees, limits = dict(level.guarantees), dict(level.limits)
            for path, weight in zip(paths, weights, strict=True):
                weight = max(round(weight, 3), LEAST_WEIGHT)
                roles[path] = PlannedRole(weight, guarantees, limits)
    for path, settings in scenario.roles.items():
        role = roles.get(path, DEFAULT_ROLE)
        roles[path] = PlannedRole(
            settings.weight or role.weight,
            role.guarantees if settings.guarantees is None else dict(settings.guarantees),
            role.limits if settings.limits is None else dict(settings.limits),
        )
    return roles


def list_members(scenario: Scenario) -> list[Member]:
    leaves = {tree.name: role_levels(tree)[-1] for tree in scenario.role_trees}
    members = []
    for position, group in enumerate(scenario.frameworks):
        own = tuple(dict.fromkeys(group.roles))
        dealt = leaves.get(group.role_tree or "", [])[: group.count]
        turns: list[tuple[str, ...]] = [(leaf,) for leaf in dealt] or [own]
        members += [Member(id, position, roles) for id, roles in zip(ids_of(group), cycle(turns))]
    return members


def roles_in_use(scenario: Scenario) -> set[str]:
    """Those that a framework subscribes to, and their ancestors."""
    return set(with_ancestors(subscribed_roles(scenario)))


def subscribed_roles(scenario: Scenario) -> set[str]:
    leaves = {tree.name: role_levels(tree)[-1] for tree in scenario.role_trees}
    return {
        role
        for group in scenario.frameworks
        if group.count
        for role in leaves.get(group.role_tree or "", [])[: group.count] or group.roles
    }


def all_roles(scenario: Scenario) -> set[str]:
    """Those in use, declared or generated, and their ancestors."""
    declared = resolve_roles(scenario, scenario.seed)
    return roles_in_use(scenario).union(with_ancestors(declared))
