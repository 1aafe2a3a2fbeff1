"""When each round of a run took place."""

from bisect import bisect_left
from typing import NamedTuple

from allocator.engine.config import SECOND


class RoundTimes(NamedTuple):
    """Some rounds, and their times in nanoseconds. Those between two of them are evenly spaced."""

    rounds: list[int]
    times: list[int]

    def note(self, round: int, time: int) -> None:
        rounds, times = self
        if len(rounds) > 1:
            step = (times[-1] - times[-2]) // (rounds[-1] - rounds[-2])
            if time == times[-1] + step * (round - rounds[-1]):
                del rounds[-1], times[-1]
        rounds.append(round)
        times.append(time)

    def time_of(self, round: int) -> float:
        rounds, times = self
        after = min(bisect_left(self.rounds, round), len(rounds) - 1)
        if rounds[after] == round or not after:
            return times[after] / SECOND
        step = (times[after] - times[after - 1]) // (rounds[after] - rounds[after - 1])
        return (times[after] + step * (round - rounds[after])) / SECOND
