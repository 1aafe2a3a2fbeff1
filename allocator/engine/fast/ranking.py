"""Sorted sequences of keys, in the container that is quickest for their length."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import TypeAlias

from sortedcontainers import SortedList

from allocator.engine.sorters import Rank

Key: TypeAlias = Rank
"""A contender's rank, tagged with its place. Names never tie, so places are never compared."""

LONGEST_FLAT = 10_000
"""Up to here, shifting one list is cheaper than `SortedList`'s bookkeeping."""


class FlatRanking:
    """Invariant: `keys` is sorted. Cost: a bisection and one block move for each key changed."""

    __slots__ = ("keys",)

    def __init__(self, keys: list[Key]) -> None:
        self.keys = keys

    def replace(self, old: Key | None, new: Key | None) -> None:
        """Take `old` out if it is here, and put `new` in."""
        keys = self.keys
        if old and keys:
            index = 0 if keys[0] is old else bisect_left(keys, old)
            if index < len(keys) and keys[index] is old:
                del keys[index]
        if new:
            index = bisect_left(keys, new)
            keys[index:index] = (new,)  # One block move, where `insert` shifts item by item.

    def move(self, old: Key, new: Key) -> None:
        """`replace` for one that was just served. It was mostly first, and is often last now."""
        keys = self.keys
        del keys[0 if keys[0] is old else bisect_left(keys, old)]
        if keys[-1] < new:
            keys.append(new)
        else:
            index = bisect_left(keys, new)
            keys[index:index] = (new,)

    def after(self, key: Key) -> Iterable[Key]:
        keys = iter(self.keys)
        keys.__setstate__(bisect_right(self.keys, key))  # type: ignore[attr-defined]  # O(1) seek
        return keys


class LongRanking:
    """Invariant: `keys` is sorted. Cost: O(log n) for each key changed."""

    __slots__ = ("keys",)

    def __init__(self, keys: list[Key]) -> None:
        self.keys = SortedList(keys)

    def replace(self, old: Key | None, new: Key | None) -> None:
        if old and self.keys and self.keys[0] is old:
            self.keys.pop(0)
        elif old:
            self.keys.discard(old)
        if new:
            self.keys.add(new)

    move = replace

    def after(self, key: Key) -> Iterable[Key]:
        return self.keys.irange(key, inclusive=(False, False))


Ranking: TypeAlias = FlatRanking | LongRanking


def ranking_of(keys: Iterable[Key]) -> Ranking:
    ordered = sorted(keys)
    return FlatRanking(ordered) if len(ordered) <= LONGEST_FLAT else LongRanking(ordered)
