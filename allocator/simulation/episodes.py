"""Noticing, while a run is recorded, who starves, who hoards and which quota does not hold."""

from collections import defaultdict

from allocator.engine.status import RoleStatus
from allocator.resources import Quantities
from allocator.resources.quantities import minus, total
from allocator.simulation.states import Episode, EpisodeKind


class Episodes:
    """Keeps the longest episode of each kind for each subject. Only changes need be reported."""

    def __init__(self) -> None:
        self.guarantee_reached: dict[str, int | None] = {}
        self.roles_with_quota: set[str] = set()
        self._open: dict[tuple[EpisodeKind, str], tuple[int, Quantities]] = {}
        self._longest: dict[tuple[EpisodeKind, str], Episode] = {}
        self._on_offer: defaultdict[str, dict[str, Quantities]] = defaultdict(dict)

    def see_queue(self, round: int, framework: str, pending: int, launched: bool) -> None:
        if launched:
            self._see(round, "starved", framework, {})
            round += 1
        self._see(round, "starved", framework, {"tasks": pending} if pending else {})

    def see_offers(self, round: int, framework: str, by_role: dict[str, Quantities]) -> None:
        """`by_role` is what is on offer to the framework, in the roles where that has changed."""
        if not (any(by_role.values()) or ("hoarding", framework) in self._open):
            return
        self._on_offer[framework].update(by_role)
        self._see(round, "hoarding", framework, total(self._on_offer[framework].values()))

    def see_role(self, round: int, path: str, role: RoleStatus, pending: int) -> None:
        if role.guarantees or role.limits:
            self.roles_with_quota.add(path)
        elif path not in self.roles_with_quota:
            return
        missing = minus(role.guarantees, role.consumed)
        if role.guarantees and self.guarantee_reached.get(path) is None:
            self.guarantee_reached[path] = None if missing else round
        self._see(round, "under_guarantee", path, missing if pending else {})
        limited = {name: role.consumed.get(name, 0) for name in role.limits}
        self._see(round, "over_limit", path, minus(limited, role.limits))

    def close(self, last_round: int) -> list[Episode]:
        for kind, subject in list(self._open):
            self._see(last_round + 1, kind, subject, {})
        return sorted(self._longest.values(), key=lambda s: (-s.rounds, s.kind, s.subject))

    def _see(self, round: int, kind: EpisodeKind, subject: str, amount: Quantities) -> None:
        """From `round` on, the trouble has this size; an empty amount ends it."""
        key = kind, subject
        if amount:
            first, peak = self._open.setdefault(key, (round, dict(amount)))
            if first == round:
                peak.clear()
            for name, size in amount.items():
                peak[name] = max(size, peak.get(name, 0))
        elif key in self._open:
            first, peak = self._open.pop(key)
            if round - first > (self._longest[key].rounds if key in self._longest else 0):
                self._longest[key] = Episode(kind, subject, first, round - 1, peak)
