"""How each role's quota stands in one round, resource by resource."""

from typing import Any

from allocator.resources.lineage import lineage, top_of
from allocator.simulation import RoleState
from explorer.pages.hierarchy import subtrees
from explorer.pages.results import Results

WORST_FIRST = ["over_limit", "short", "unused", "at_limit", "forbidden", "met", "within_limit"]


class Quotas:
    """Reads only the top-level roles under which there is a quota, or the `chosen` role."""

    def __init__(self, results: Results, round: int, chosen: str = "") -> None:
        recording = results.recording
        self.children = results.children
        tops = {top_of(path) for path in (*recording.roles_with_quota, chosen) if path}
        wanted = set(subtrees(self.children, tops & self.children.keys()))
        self.states = recording.some_roles_at(round, wanted.__contains__)
        self.reached = recording.guarantee_periods
        self._unmet: dict[tuple[str, str], int] = {}

    def worst_first(self) -> list[tuple[str, str, str]]:
        """(verdict, role, resource) for every resource that a quota names."""
        named = [
            (verdict(state, name), path, name)
            for path, state in self.states.items()
            if state.guarantees or state.limits
            for name in sorted(state.guarantees | state.limits)
        ]
        return sorted(
            named, key=lambda entry: (WORST_FIRST.index(entry[0]), -self.miss(*entry[1:]))
        )

    def miss(self, path: str, name: str) -> float:
        """How far consumption is outside the quota, as a fraction, so that resources compare."""
        state = self.states[path]
        consumed, guarantee = state.consumed.get(name, 0), state.guarantees.get(name, 0)
        if consumed > state.limits.get(name, consumed):
            return 1 - state.limits[name] / consumed
        return 1 - consumed / guarantee if consumed < guarantee else 0

    def row(self, path: str, name: str) -> dict[str, Any]:
        state = self.states[path]
        consumed_below = sum(self.states[c].consumed.get(name, 0) for c in self.children[path])
        amounts = {
            "consumed": state.consumed.get(name, 0),
            "guarantee": state.guarantees.get(name),
            "limit": state.limits.get(name),
            "unmet": self.unmet(path, name),
            "consumed_below": consumed_below,
            "promised_below": self.promised_below(path, name) or None,
        }
        return {
            "role": path,
            "resource": name,
            "state": verdict(state, name),
            **{key: None if amount is None else amount / 1000 for key, amount in amounts.items()},
            "reached_round": next((each.reached_round for each in self.reached(path)), None),
        }

    def promised_below(self, path: str, name: str) -> int:
        """The nearest guarantees under a role. Deeper ones are part of those."""
        return sum(
            self.states[child].guarantees.get(name) or self.promised_below(child, name)
            for child in self.children[path]
        )

    def unmet(self, path: str, name: str) -> int:
        """max(own guarantee - consumed, the sum of the subroles' unmet guarantees)."""
        if (path, name) not in self._unmet:
            state = self.states[path]
            own = state.guarantees.get(name, 0) - state.consumed.get(name, 0)
            below = sum(self.unmet(child, name) for child in self.children[path])
            self._unmet[path, name] = max(own, below)
        return self._unmet[path, name]

    def room(self, path: str, name: str) -> dict[str, Any]:
        """Under hierarchical quota: the tightest limit at or above a role, and what it leaves."""
        rooms = []
        owed_elsewhere, branch = 0, None
        for ancestor in lineage(path):
            others = [child for child in self.children[ancestor] if branch and child != branch]
            owed_elsewhere += sum(self.unmet(other, name) for other in others)
            state, branch = self.states[ancestor], ancestor
            if name in state.limits:
                left = state.limits[name] - state.consumed.get(name, 0) - owed_elsewhere
                rooms.append((max(left, 0) / 1000, ancestor))
        room, under = min(rooms, default=(None, None))
        return {"room": room, "room_under": under}


def verdict(state: RoleState, name: str) -> str:
    consumed, limit = state.consumed.get(name, 0), state.limits.get(name)
    if limit is not None and consumed > limit:
        return "over_limit"
    if consumed < state.guarantees.get(name, 0):
        return "short" if state.pending else "unused"
    if limit == consumed:
        return "at_limit" if limit else "forbidden"
    if name in state.guarantees:
        return "met"
    return "no_quota" if limit is None else "within_limit"
