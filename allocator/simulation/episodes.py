"""Noticing, while a run is recorded, who starves, who hoards and which quota does not hold."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from allocator.engine.status import RoleStatus
from allocator.resources import Quantities
from allocator.resources.quantities import minus, total
from allocator.simulation.states import (
    BREACH_KINDS,
    Episode,
    EpisodeKind,
    GuaranteePeriod,
    RoleState,
)

# Past this many, a role keeps only its longest, largest and last, so that a page can read them all.
MOST_BREACHES = 20_000
NANOSECOND = 1e-9


class Episodes:
    """Keeps every breach of a quota. Of a framework's episodes of each kind, it keeps the longest,
    the largest and the one that reaches the end of the run. Only changes need be reported.
    """

    def __init__(self, time_of: Callable[[int], float]) -> None:
        self._time_of = time_of
        self.roles_with_quota: set[str] = set()
        self._open: dict[tuple[EpisodeKind, str], tuple[int, Quantities]] = {}
        self._longest: dict[tuple[EpisodeKind, str], tuple[float, Episode]] = {}
        self._largest: dict[tuple[EpisodeKind, str, str], Episode] = {}  # By resource too.
        self._breaches: list[Episode] = []
        self._breach_count = 0
        self._guarantees: dict[str, Quantities] = {}
        self._periods: defaultdict[str, list[GuaranteePeriod]] = defaultdict(list)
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

    def see_role(self, round: int, path: str, role: RoleStatus | RoleState, pending: int) -> None:
        if role.guarantees or role.limits:
            self.roles_with_quota.add(path)
        elif path not in self.roles_with_quota:
            return
        missing = minus(role.guarantees, role.consumed)
        if role.guarantees != self._guarantees.get(path, {}):
            self._guarantees[path] = role.guarantees
            self._periods[path].append(GuaranteePeriod(round, None))
        if role.guarantees and not missing and self._periods[path][-1].reached_round is None:
            self._periods[path][-1] = self._periods[path][-1]._replace(reached_round=round)
        self._see(round, "under_guarantee", path, missing if pending else {})
        limited = {name: role.consumed.get(name, 0) for name in role.limits}
        self._see(round, "over_limit", path, minus(limited, role.limits))

    def close(self, last_round: int) -> dict[str, Any]:
        """What the recording stores."""
        last = [self._end(last_round + 1, key, is_last=True) for key in list(self._open)]
        longest = (episode for _, episode in self._longest.values())
        kept = [*self._breaches, *longest, *self._largest.values(), *last]
        distinct = {(each.kind, each.subject, each.first_round): each for each in kept if each}
        return {
            "spells": list(distinct.values()),
            "breach_count": self._breach_count,
            "guarantees": dict(self._periods),
        }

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
            self._end(round, key)

    def _end(
        self, round: int, key: tuple[EpisodeKind, str], is_last: bool = False
    ) -> Episode | None:
        first, peak = self._open.pop(key)
        seconds = self._time_of(round) - self._time_of(first)
        # Several rounds can share an instant, and what is put right within it is no trouble.
        if round <= first or (seconds <= 0 and not is_last):
            return None
        episode = Episode(*key, first, round - 1, peak)
        if seconds > self._longest.setdefault(key, (seconds, episode))[0] + NANOSECOND:
            self._longest[key] = seconds, episode
        for name, size in peak.items():
            if size > self._largest.setdefault((*key, name), episode).amount[name]:
                self._largest[*key, name] = episode
        if episode.kind in BREACH_KINDS:
            self._breach_count += 1
            if self._breach_count <= MOST_BREACHES:
                self._breaches.append(episode)
        return episode
