"""The roles of one round, as the rows of a tree and as a sentence's worth of facts."""

import math
from collections.abc import Callable, Iterator, Set
from typing import Any

from allocator.analysis.offer_line import OfferLine
from allocator.analysis.own_parts import OWN_PART, own_parts
from allocator.resources import to_units
from allocator.resources.lineage import ROOT, lineage, parent_of
from allocator.resources.quantities import plus
from explorer.api.listing import ordered
from explorer.pages.results import Results

# A tree of at most this many roles starts fully open.
SMALL_TREE = 30
ORDERINGS = [
    f"{sign}{key}"
    for key in ("role", "weight", "share", "rank", "place", "running", "pending")
    for sign in ("", "-")
]
AMOUNTS = ("allocated", "offered", "reserved", "consumed", "guarantees", "limits")


class RoleRows:
    """A role's own frameworks are its first child, `eng/.`, so that children add up to it."""

    def __init__(self, results: Results, round: int) -> None:
        self.recording = recording = results.recording
        self.round = round
        roles = recording.roles_at(round)
        own = own_parts(recording, round, roles, results.children)
        self.states = roles | own
        self.children: dict[str, list[str]] = results.children | {part: [] for part in own}
        for part in own:
            self.children[parent_of(part)] = [part, *results.children[parent_of(part)]]
        self.total = recording.cluster_at(round).total
        self.line = OfferLine(recording, round, roles)
        self.open_by_default = len(roles) <= SMALL_TREE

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
        if key in ("rank", "place"):
            return lambda path: self.earliest(path, key)
        return lambda path: getattr(self.states[path], key)

    def earliest(self, path: str, key: str) -> int | None:
        """The best rank or place at or below a role."""
        if self.children[path]:
            below = (self.earliest(child, key) for child in self.children[path])
            return min(filter(None, below), default=None)
        return self.states[path].rank if key == "rank" else self.in_line(path)["place"]

    def in_line(self, path: str) -> dict[str, Any]:
        place = None if self.children[path] else self.line.roles.get(path.removesuffix(OWN_PART))
        return place._asdict() if place else {"service": None, "place": None}

    def row(self, path: str) -> dict[str, Any]:
        state = self.states[path]
        held = plus(state.allocated, state.offered)
        return {
            "role": path,
            "depth": path.count("/"),
            "own": path.endswith(OWN_PART),
            "subroles": self.subroles(path),
            "weight": state.weight,
            "share": state.share,
            "dominant": self.recording.dominant_resource(held, self.round),
            "weighted_share": state.weighted_share,
            "rank": state.rank,
            **self.in_line(path),
            "running": state.running,
            "pending": state.pending,
            **{name: to_units(getattr(state, name)) for name in AMOUNTS},
        }

    def subroles(self, path: str) -> int:
        return len(self.children[path]) - (path + OWN_PART in self.states)

    def held(self, path: str, name: str) -> int:
        state = self.states[path]
        return state.allocated.get(name, 0) + state.offered.get(name, 0)

    def held_by_all(self, name: str) -> int:
        return sum(self.held(path, name) for path in self.children[ROOT])

    def standing(self) -> dict[str, Any]:
        """Who leads, and who is served next."""
        states = self.states
        top = sorted(self.children[ROOT], key=lambda path: -states[path].share)
        holders = [path for path in top[:2] if states[path].share]
        level = len(holders) == 2 and math.isclose(*(states[path].share for path in holders))
        first = self.line.first
        if first and self.children[first]:
            first += OWN_PART
        waiting = [path for path in states if states[path].pending and not self.children[path]]
        most_pending = max(waiting, key=lambda path: states[path].pending, default=None)
        return {
            "pending": sum(states[path].pending for path in top),
            "most_pending": most_pending and self.row(most_pending),
            "largest": self.row(holders[0]) if holders else None,
            "tied": self.row(holders[1]) if level else None,
            "next": first and self.row(first),
            "next_is_owed": first is not None and self.in_line(first)["service"] == "guarantee",
            "anyone_next": self.line.anyone,
            "exhausted": self.line.exhausted,
            "withheld": self.line.withheld,
            "weighted": any(states[path].weight != 1 for path in top),
        }
