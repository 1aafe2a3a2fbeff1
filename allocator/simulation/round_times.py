"""When each round of a run took place."""

from bisect import bisect_right
from typing import NamedTuple

from allocator.engine.config import SECOND


class RoundTimes(NamedTuple):
    """A round that is not listed came one `interval` after the round before. All in nanoseconds."""

    interval: int
    rounds: list[int]
    times: list[int]

    def note(self, round: int, time: int) -> None:
        if not self.rounds or time != self._nanoseconds(round):
            self.rounds.append(round)
            self.times.append(time)

    def time_of(self, round: int) -> float:
        return self._nanoseconds(round) / SECOND

    def _nanoseconds(self, round: int) -> int:
        listed = bisect_right(self.rounds, round) - 1
        return self.times[listed] + (round - self.rounds[listed]) * self.interval
