"""What each round of a run would cost Mesos, for a run that was asked to estimate that."""

from bisect import bisect_right
from typing import NamedTuple

from allocator.engine.mesos_cost import COST_CAUSES


class RoundCost(NamedTuple):
    """`rounds` rounds in a row, from `first`, that each cost these seconds, by cause."""

    first: int
    rounds: int
    by_cause: dict[str, float]

    @property
    def seconds(self) -> float:
        return sum(self.by_cause.values())


class RoundCosts(list[RoundCost]):
    """A jumped round costs what the one before it did: Mesos runs it, and finds the same state."""

    def add(self, round: int, by_cause: dict[str, float]) -> None:
        self.extend_to(round - 1)
        if self and self[-1].by_cause == by_cause:
            self.extend_to(round)
        else:
            self.append(RoundCost(round, 1, by_cause))

    def extend_to(self, round: int) -> None:
        if self:
            self[-1] = self[-1]._replace(rounds=round - self[-1].first + 1)

    def at(self, round: int) -> RoundCost:
        return self[bisect_right(self, round, key=lambda each: each.first) - 1]

    def mean_by_cause(self) -> dict[str, float]:
        rounds = sum(each.rounds for each in self) or 1
        return {
            cause: sum(each.by_cause[cause] * each.rounds for each in self) / rounds
            for cause in COST_CAUSES
        }

    def mean(self) -> float:
        return sum(self.mean_by_cause().values())

    def median(self) -> float:
        left = sum(each.rounds for each in self) / 2
        for each in sorted(self, key=lambda each: each.seconds):
            if (left := left - each.rounds) <= 0:
                return each.seconds
        return 0.0
