"""When each round of a run took place."""

from bisect import bisect_left, bisect_right
from functools import cache
from typing import NamedTuple

from allocator.engine.config import SECOND
from allocator.simulation.history import Loader, pack, unpack

TIMES_IN_A_BLOCK = 4096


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

    def store(self, name: str, chunks: dict[str, bytes]) -> list[tuple[int, int]]:
        """Adds blocks to `chunks`, and returns the round and time at which each begins."""
        firsts = range(0, max(1, len(self.rounds) - 1), TIMES_IN_A_BLOCK)
        for number, first in enumerate(firsts):
            part = slice(first, first + TIMES_IN_A_BLOCK + 1)  # up to the next block's first
            chunks[_block_name(name, number)] = pack([self.rounds[part], self.times[part]])
        return [(self.rounds[first], self.times[first]) for first in firsts]


class StoredTimes:
    """Reads a block when it is first needed, since a direct run can have millions of rounds."""

    def __init__(self, name: str, starts: list[tuple[int, int]], load: Loader) -> None:
        self._rounds = [round for round, _ in starts]
        self._seconds = [time / SECOND for _, time in starts]

        def block(number: int) -> RoundTimes:
            chunk = _block_name(name, number)
            return RoundTimes(*unpack(load([chunk])[chunk]))

        self._block = cache(block)

    def time_of(self, round: int) -> float:
        return self._block(bisect_right(self._rounds, round, 1) - 1).time_of(round)

    def round_at(self, seconds: float, last: int) -> int:
        """The last round at or before a time, or else the first."""
        number = bisect_right(self._seconds, seconds, 1) - 1
        end = self._rounds[number + 1] if number + 1 < len(self._rounds) else last + 1
        first, time_of = self._rounds[number], self._block(number).time_of
        return max(1, first - 1 + bisect_right(range(first, end), seconds, key=time_of))


def _block_name(name: str, number: int) -> str:
    return f"{name}/{number}" if number else name
