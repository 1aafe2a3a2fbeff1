"""The ids that a scenario's groups and role trees stand for."""

from collections.abc import Sequence
from itertools import product
from typing import Protocol

from allocator.scenario.model import GeneratedRoles


class Group(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def count(self) -> int: ...


def ids_of(group: Group) -> list[str]:
    if group.count == 1:
        return [group.name]
    return [f"{group.name}-{number}" for number in range(1, group.count + 1)]


def role_levels(tree: GeneratedRoles) -> list[list[str]]:
    """The paths of a generated tree, level by level."""
    levels: list[list[str]] = []
    prefixes = [""]
    for level in tree.levels:
        levels.append([prefix + name for prefix, name in product(prefixes, ids_of(level))])
        prefixes = [f"{path}/" for path in levels[-1]]
    return levels


class Directory:
    """The agents or the frameworks, found by an id or by the name of a whole group."""

    def __init__(self, groups: Sequence[Group]) -> None:
        self.group_of: dict[str, int] = {}
        self.clashes: list[tuple[str, int]] = []  # an id, and a later group that repeats it
        self._members: dict[str, list[str]] = {}
        for position, group in enumerate(groups):
            ids = ids_of(group)
            if clash := next((each for each in ids if each in self.group_of), None):
                self.clashes.append((clash, position))
            self.group_of.update(dict.fromkeys(ids, position))
            self._members.setdefault(group.name, ids)

    def __contains__(self, name: str) -> bool:
        return name in self.group_of or name in self._members

    def find(self, name: str) -> list[str]:
        return [name] if name in self.group_of else self._members.get(name, [])
