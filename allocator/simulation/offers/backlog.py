"""Pending tasks, oldest first."""

from collections.abc import Iterator
from dataclasses import dataclass

from allocator.resources import Bundle, Quantities
from allocator.resources.quantities import covers
from allocator.resources.stock import Stock, left_of, take_out
from allocator.simulation.workload import Batch

BLOCK = 128


class Backlog:
    """One framework's pending tasks in one role.

    Invariant: batches are in blocks, oldest first, and a full block may know its `smallest`
    demands: every batch in it asks for at least as much as one of those.

    Cost: an offer passes over a block in which nothing fits by testing only those few, so a long
    queue of unlike tasks is not read again for every offer that is too small for it.
    """

    __slots__ = ("_blocks",)

    def __init__(self) -> None:
        self._blocks: list[_Block] = []

    def __iter__(self) -> Iterator[Batch]:
        for block in self._blocks:
            yield from block.batches

    def add(self, batch: Batch) -> None:
        if not self._blocks or len(self._blocks[-1].batches) == BLOCK:
            self._blocks.append(_Block([]))
        self._blocks[-1].batches.append(batch)
        self._blocks[-1].smallest = None

    def take(self, offered: Bundle, most: int) -> tuple[list[tuple[Batch, int, Bundle]], Bundle]:
        """Remove every task that fits, oldest first, up to `most` of them.

        Returns how many of which batch took what, and what is left of the offer.
        """
        launches: list[tuple[Batch, int, Bundle]] = []
        emptied = False
        left: Bundle | Stock = offered
        for block in self._blocks:
            if block.smallest and not _any_covered(block.smallest, left.quantities):
                continue
            before = len(launches)
            free = left.quantities
            for batch in block.batches:
                while most and batch.count and covers(free, batch.job.demand.quantities):
                    count, taken = batch.job.demand.take_many(left, min(most, batch.count))
                    if not count:
                        break
                    launches.append((batch, count, taken))
                    batch.count -= count
                    most -= count
                    left = take_out(left, taken)
                    free = left.quantities
            if len(launches) > before:
                block.batches = [batch for batch in block.batches if batch.count]
                block.exact = False
                emptied = emptied or not block.batches
            elif not (block.smallest and block.exact):
                block.smallest, block.exact = _smallest(block.batches), True
            if not most:
                break
        if emptied:
            self._blocks = [block for block in self._blocks if block.batches]
        return launches, left_of(left)


@dataclass(slots=True)
class _Block:
    batches: list[Batch]
    smallest: list[Quantities] | None = None
    exact: bool = False


def _any_covered(demands: list[Quantities], free: Quantities) -> bool:
    return any(covers(free, wanted) for wanted in demands)


def _smallest(batches: list[Batch]) -> list[Quantities]:
    """The demands that cover no other."""
    demands = [demand.quantities for demand in dict.fromkeys(batch.job.demand for batch in batches)]
    smallest: list[Quantities] = []
    for wanted in sorted(demands, key=lambda wanted: sum(wanted.values())):
        if not _any_covered(smallest, wanted):
            smallest.append(wanted)
    return smallest
