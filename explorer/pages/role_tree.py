"""The roles of one round, as the rows of a tree and as a sentence's worth of facts."""

import math
from collections.abc import Callable, Iterator, Set
from typing import Any

from allocator.resources import to_units
from allocator.resources.lineage import lineage, parent_of
from allocator.resources.quantities import covers
from allocator.simulation import RoleState
from explorer.api.listing import ordered
from explorer.pages.hierarchy import ROOT
from explorer.pages.results import Results

# A tree of at most this many roles starts fully open.
SMALL_TREE = 30
ORDERINGS = [
    f"{sign}{key}" for key in ("role", "weight", "share", "rank", "pending") for sign in ("", "-")
]
# Running out of another, such as gpus, need not hold up whoever is next.
BASIC_RESOURCES = ("cpus", "mem")
AMOUNTS = ("allocated", "offered", "reserved", "consumed", "guarantees", "limits")


class RoleTree:
    def __init__(self, results: Results, round: int) -> None:
        self.states = results.recording.roles_at(round)
        self.total = results.recording.cluster_at(round).total
        self.children = results.children
        self.open_by_default = len(self.states) <= SMALL_TREE

    def open_roles(self, by_default: bool, toggled: Set[str], selected: str) -> set[str]:
        opened = self.states.keys() - toggled if by_default else set(toggled)
        return opened.union(lineage(selected)[1:])

    def matching(self, search: str) -> set[str]:
        """The roles whose paths have `search` in them, and their ancestors."""
        wanted = search.casefold()
        found = {path for path in self.states if wanted in path.casefold()}
        return found.union(*map(lineage, set(map(parent_of, found))))

    def walk(
        self, opened: Set[str], among: Set[str], ordering: str, parent: str = ROOT
    ) -> Iterator[str]:
        """Depth first, below open roles only. The ordering applies among siblings."""
        siblings = [path for path in self.children[parent] if path in among]
        for path in ordered(siblings, self.sort_value(ordering.lstrip("-")), ordering[0] == "-"):
            yield path
            if path in opened and self.children[path]:
                yield from self.walk(opened, among, ordering, path)

    def sort_value(self, key: str) -> Callable[[str], Any]:
        if key == "role":
            return str
        return self.first_rank if key == "rank" else lambda path: getattr(self.states[path], key)

    def first_rank(self, path: str) -> int | None:
        if not self.children[path]:
            return self.states[path].rank
        ranks = [self.states[path].rank, *map(self.first_rank, self.children[path])]
        return min(filter(None, ranks), default=None)

    def row(self, path: str) -> dict[str, Any]:
        state = self.states[path]
        return {
            "role": path,
            "depth": path.count("/"),
            "subroles": len(self.children[path]),
            "weight": state.weight,
            "share": state.share,
            "dominant": self.dominant_resource(state),
            "weighted_share": state.weighted_share,
            "rank": state.rank,
            "running": state.running,
            "pending": state.pending,
            **{name: to_units(getattr(state, name)) for name in AMOUNTS},
        }

    def held(self, path: str, name: str) -> int:
        state = self.states[path]
        return state.allocated.get(name, 0) + state.offered.get(name, 0)

    def held_by_all(self, name: str) -> int:
        return sum(self.held(path, name) for path in self.children[ROOT])

    def is_exhausted(self, name: str) -> bool:
        return 0 < self.total.get(name, 0) <= self.held_by_all(name)

    def dominant_resource(self, state: RoleState) -> str | None:
        """Found from the share, so that a resource left out of fairness is not named."""

        def distance(name: str) -> float:
            held = state.allocated.get(name, 0) + state.offered.get(name, 0)
            return abs(held / self.total[name] - state.share)

        return min(filter(self.total.get, self.total), key=distance) if state.share else None

    def standing(self) -> dict[str, Any]:
        """Who leads, and who is served next."""
        states = self.states
        top = sorted(self.children[ROOT], key=lambda path: -states[path].share)
        holders = [path for path in top[:2] if states[path].share]
        level = len(holders) == 2 and math.isclose(*(states[path].share for path in holders))
        ranked = [path for path, state in states.items() if state.rank]
        owed = [path for path in ranked if is_owed(states[path])]
        first = min(owed or ranked, key=lambda path: states[path].rank or 0, default=None)
        return {
            "largest": self.row(holders[0]) if holders else None,
            "tied": self.row(holders[1]) if level else None,
            "next": first and self.row(first),
            "next_is_owed": bool(owed),
            "exhausted": next(filter(self.is_exhausted, BASIC_RESOURCES), None),
            "weighted": any(states[path].weight != 1 for path in top),
        }


def is_owed(state: RoleState) -> bool:
    """Whether the first stage of a round has work to do for it."""
    return bool(state.guarantees and state.pending) and not covers(state.consumed, state.guarantees)
