"""Waiting jobs, oldest first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from allocator.resources import Bundle
from allocator.resources.stock import Stock, left_of, take_out
from allocator.scenario.demand import Demand
from allocator.simulation.workload import Batch

BLOCK = 128


class Backlog:
    """One framework's waiting jobs of one role and priority.

    Invariant: batches are in blocks, oldest first, and a full block may know its `smallest`
    demands: every batch in it asks for at least as much as one of those.

    Cost: an offer passes over a block in which nothing fits by testing only those few, so a long
    queue of unlike tasks is not read again for every offer that is too small for it.
    """

    __slots__ = ("_blocks", "_too_small")

    def __init__(self) -> None:
        self._blocks: list[_Block] = []
        self._too_small: Bundle | None = None  # Like agents are offered the very same bundle.

    def __iter__(self) -> Iterator[Batch]:
        return (batch for block in self._blocks for batch in block.batches if batch.count)

    def add(self, batch: Batch) -> None:
        if not self._blocks or len(self._blocks[-1].batches) == BLOCK:
            self._blocks.append(_Block([]))
        self._blocks[-1].batches.append(batch)
        self._blocks[-1].smallest = self._too_small = None

    def take(self, offered: Bundle, most: int) -> tuple[list[tuple[Batch, Bundle]], Bundle]:
        """Remove every task that fits, oldest first, up to `most` of them.

        Returns those, in batches with what they took, and what is left of the offer.
        """
        launches: list[tuple[Batch, Bundle]] = []
        if offered is self._too_small or self._is_too_small(offered):
            self._too_small = offered
            return launches, offered
        left: Bundle | Stock = offered

        def may_fit(demand: Demand) -> bool:
            return most > 0 and demand.fits(left)

        for batch in self.search(may_fit):
            while most and batch.count:
                count, taken = batch.job.demand.take_many(left, min(most, batch.count))
                if not count:
                    break
                launches.append((batch.split(count), taken))
                most -= count
                left = take_out(left, taken)
        return launches, left_of(left)

    def _is_too_small(self, offered: Bundle) -> bool:
        """True of most offers to a framework that waits, and quicker to tell than to search."""
        for block in self._blocks:
            if not block.smallest:
                return False
            for demand in block.smallest:
                if demand.take_many(offered, 1)[0]:
                    return False
        return True

    def search(self, may_fit: Callable[[Demand], bool]) -> Iterator[Batch]:
        """At least the batches that may fit, oldest first. Any that the caller empties go."""
        for block in self._blocks:
            if block.smallest and not any(map(may_fit, block.smallest)):
                continue
            yield from block.batches
            remaining = [batch for batch in block.batches if batch.count]
            if len(remaining) < len(block.batches):
                block.batches, block.exact = remaining, False
            elif not (block.smallest and block.exact):
                block.smallest, block.exact = _smallest(remaining), True
        self._blocks = [block for block in self._blocks if block.batches]


@dataclass(slots=True)
class _Block:
    batches: list[Batch]
    smallest: list[Demand] | None = None
    exact: bool = False


def _smallest(batches: list[Batch]) -> list[Demand]:
    """Demands of which at least one fits wherever any of the batches does."""
    demands = dict.fromkeys(batch.job.demand for batch in batches)
    smallest: list[Demand] = []
    for wanted in sorted(demands, key=lambda demand: sum(demand.quantities.values())):
        if not any(
            less.is_simple and wanted.resources.contains(less.resources) for less in smallest
        ):
            smallest.append(wanted)
    return smallest
