"""Random orders that are pure functions of the seed, the clock and the stage.

No generator's state is carried along, so a skipped agent, stage or round changes nothing later.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import accumulate
from math import log
from typing import Generic, TypeVar

PRIME = 2**61 - 1
_BITS = 2**64 - 1

Entrant = TypeVar("Entrant")


def ticket(name: str) -> int:
    """A number from 1 up to `PRIME` that looks random, and is the same in every process."""
    digest = blake2b(name.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest) % (PRIME - 1) + 1


class Lottery(Generic[Entrant]):
    """Weighted random orders of some entrants: each pick among those left follows the weights.

    Cost: O(n) to set up, then O(log n) on average for each entrant drawn.
    """

    def __init__(self, weighted: Iterable[tuple[Entrant, float]]) -> None:
        self._weighted = list(weighted)
        self._bounds = list(accumulate(weight for _, weight in self._weighted))

    def draw(self, seed: int) -> Iterator[Entrant]:
        """Every entrant, in the order that `seed` decides."""
        count = len(self._weighted)
        drawn: set[int] = set()
        repeats = 0
        while len(drawn) < count and repeats <= count // 4:
            seed = _scramble(seed)
            index = bisect_right(self._bounds, seed / 2**64 * self._bounds[-1], hi=count - 1)
            if index in drawn:
                repeats += 1
            else:
                drawn.add(index)
                yield self._weighted[index][0]
        if len(drawn) < count:
            yield from self._race(seed, drawn)

    def _race(self, seed: int, drawn: set[int]) -> Iterator[Entrant]:
        """Order all who are left at once, when drawing one by one keeps hitting those drawn.

        Each gets an exponential time with its weight as the rate, which gives the same chances.
        """
        finishes = []
        for index, (_, weight) in enumerate(self._weighted):
            if index not in drawn:
                seed = _scramble(seed)
                finishes.append((-log((seed + 1) / 2**64) / weight, index))
        return (self._weighted[index][0] for _, index in sorted(finishes))


def _scramble(state: int) -> int:
    """The SplitMix64 output function. Seeding a `random.Random` would cost more than a grant."""
    state = (state + 0x9E3779B97F4A7C15) & _BITS
    state = ((state ^ state >> 30) * 0xBF58476D1CE4E5B9) & _BITS
    state = ((state ^ state >> 27) * 0x94D049BB133111EB) & _BITS
    return state ^ state >> 31
