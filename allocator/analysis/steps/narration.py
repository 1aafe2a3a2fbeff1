"""A round's steps, and the words for why a turn came to one role or framework before another."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from allocator.engine.cluster import Cluster
from allocator.engine.fairness import Contender, dominant_share
from allocator.engine.sorters import SortKey, weighted_share
from allocator.scenario.phrases import number

MOST_STEPS = 200
MOST_TURNS = 300_000  # looked at in all, which takes the literal rules a few seconds
PASSED_OVER_NAMED = 6
SHARES_SHOWN = 6

StepKind = Literal["offer", "answer", "start", "backfill", "evict", "head", "nobody"]


@dataclass
class MovingShare:
    """The dominant share of a role or a framework, before and after a step."""

    name: str
    role: str
    weight: float
    is_chosen: bool
    before: float
    after: float = 0.0
    resource: str | None = None
    """The one that it holds the largest share of, after the step."""


@dataclass
class RoundStep:
    kind: StepKind
    decision: str
    reasons: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """Why each of those who came earlier got nothing. Only the first few are named."""
    more_passed_over: int = 0
    shares: list[MovingShare] = field(default_factory=list)


@dataclass
class RoundSteps:
    steps: list[RoundStep]
    notes: list[str]
    complete: bool
    """False if the round is too large, and these are only its first steps."""


class Rival(NamedTuple):
    """One of the siblings among which a turn was decided."""

    name: str
    role: str
    contender: Contender
    key: SortKey
    is_chosen: bool


class TooManySteps(Exception):
    pass


class Narration:
    """Collects the steps. Those who are passed over go into the next step that is added."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.steps: list[RoundStep] = []
        self.notes: list[str] = []
        self.passed_over: list[str] = []
        self.unnamed = 0
        """How many more have been passed over."""
        self._turns = 0

    def count_turns(self, turns: int) -> None:
        self._turns += turns
        if self.steps and (self._turns > MOST_TURNS or len(self.steps) >= MOST_STEPS):
            raise TooManySteps

    @property
    def is_overdue(self) -> bool:
        """Whether so many have been passed over that it is time to say so, and stop."""
        return self._turns > MOST_TURNS

    @property
    def has_room_to_name(self) -> bool:
        return len(self.passed_over) < PASSED_OVER_NAMED

    def forget_passed_over(self) -> None:
        self.passed_over, self.unnamed = [], 0

    def add(
        self,
        kind: StepKind,
        decision: str,
        reasons: Sequence[str] = (),
        shares: Sequence[tuple[Rival, float]] = (),
    ) -> None:
        """Call it once the step is done, with what `shares_before` gave beforehand."""
        moved = [self._moved(rival, before) for rival, before in shares]
        self.steps.append(
            RoundStep(kind, decision, list(reasons), self.passed_over, self.unnamed, moved)
        )
        self.forget_passed_over()

    def shares_before(self, levels: Sequence[Sequence[Rival]]) -> list[tuple[Rival, float]]:
        """Of the chosen one and its nearest rivals, at the highest level where it had any."""
        rivals = next((level for level in levels if len(level) > 1), levels[-1] if levels else ())
        place = next((n for n, rival in enumerate(rivals) if rival.is_chosen), 0)
        first = max(0, min(place - SHARES_SHOWN // 2, len(rivals) - SHARES_SHOWN))
        return [(each, self.share(each)) for each in rivals[first : first + SHARES_SHOWN]]

    def share(self, rival: Rival) -> float:
        return dominant_share(rival.contender.held.quantities, self.cluster.share_basis)

    def why_before(self, chosen: Rival, other: Rival, at_a_tie: str) -> str:
        sorter, start = self.cluster.sorter, f"{chosen.name} goes before {other.name}"
        if sorter.drawn:
            return f"{start} by a random draw."
        if sorter.key is not weighted_share or not sorter.has_standing_order:
            if chosen.key == other.key:
                return f"{start}, since {at_a_tie}."
            mine, theirs = (f"{_first(each.key):.3g}" for each in (chosen, other))
            return f"{start}, since the sorter {sorter.name} puts it at {mine} against {theirs}."
        mine, theirs = self._share_in_words(chosen), self._share_in_words(other)
        if chosen.key == other.key:
            level = f"Both have a dominant share of {mine}"
            level = (
                level if mine == theirs else f"Their dominant shares are level, {mine} and {theirs}"
            )
            return f"{level}. {start}, since {at_a_tie}."
        return f"{start}, since its dominant share is smaller: {mine} against {theirs}."

    def _share_in_words(self, rival: Rival) -> str:
        share, weight = self.share(rival), rival.contender.weight
        if weight == 1:
            return _percent(share)
        return f"{_percent(share / weight)} ({_percent(share)} ÷ weight {number(weight)})"

    def _moved(self, rival: Rival, before: float) -> MovingShare:
        held, basis = rival.contender.held.quantities, self.cluster.share_basis
        after = self.share(rival)
        resource = max(sorted(held), key=lambda name: held[name] / basis[name]) if after else None
        weight = rival.contender.weight
        return MovingShare(rival.name, rival.role, weight, rival.is_chosen, before, after, resource)


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%" if share >= 1e-6 else "0%"


def _first(key: SortKey) -> float:
    return key[0] if isinstance(key, tuple) else key
