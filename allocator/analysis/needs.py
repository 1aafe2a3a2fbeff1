"""What one task needs of an agent, and how far some resources fall short of that."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from allocator.resources import Bundle, Quantities
from allocator.resources.kinds import SHARED, SOURCED
from allocator.resources.quantities import covers, minus, total
from allocator.scenario.amounts import bare
from allocator.scenario.demand import Demand, shared_demand


class Need(NamedTuple):
    """A task, with its executor if none runs on the agent yet."""

    task: Demand
    executor: Demand | None = None

    @property
    def resources(self) -> Bundle:
        task = self.task.resources
        return task + self.executor.resources if self.executor else task

    def of_any_kind(self) -> "Need":
        """As if the task took any disk, reserved or not."""
        task = self.task
        return self if task.is_simple else Need(shared_demand(task.resources), self.executor)

    def fits(self, free: Bundle) -> bool:
        if not self.executor:
            return self.task.fits(free)
        taken = self.executor.take(free)
        return taken is not None and self.task.fits(free - taken.without(SHARED))

    def lacking(self, left: Bundle) -> Bundle:
        """How much more than `left` it needs. Only the largest disk counts."""
        wanted, has = self.resources, left.sizes()
        if left.traits & SOURCED and "disk" in has:
            has["disk"] = _largest_disk(left)
        members = wanted.filter(lambda kind: not kind.scalar) - bare(left)
        return self.as_bundle(minus(wanted.quantities, has)) + members

    def as_bundle(self, amounts: Quantities) -> Bundle:
        """These amounts, of the resources that it uses."""
        kinds = (kind for kind, _ in self.resources.items() if kind.scalar)
        return Bundle({kind: amounts[kind.name] for kind in kinds if amounts.get(kind.name)})

    def free_in_sum(self, pieces: Iterable[Bundle]) -> Quantities:
        """The sum of the pieces, if one agent with all of it could hold the task; or nothing."""
        lefts, wanted = list(pieces), self.resources
        free = total(left.sizes() for left in lefts)
        members = wanted.filter(lambda kind: not kind.scalar)
        if covers(free, wanted.quantities) and any(bare(left).contains(members) for left in lefts):
            return {name: free[name] for name in wanted.quantities}
        return {}


def _largest_disk(free: Bundle) -> int:
    disks: Counter[object] = Counter()
    for kind, amount in free.items():
        if kind.name == "disk":
            disks[kind if kind.indivisible else kind.source] += amount
    return max(disks.values())
