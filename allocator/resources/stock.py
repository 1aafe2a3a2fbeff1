"""A sum of resources from which many tasks take their part, one after another."""

from collections import defaultdict
from collections.abc import Iterator

from allocator.resources.bundle import Amount, Bundle
from allocator.resources.kinds import Kind

MOST_KINDS_TO_COPY = 12
"""Up to here, making a new bundle for each task is quicker than keeping a stock."""


class Stock:
    """Reads like a `Bundle`, but is changed in place. `traits` are those that it began with.

    Cost: O(n log n) to set up, then O(1) for each kind taken, where a bundle copies all n. That
    matters on an agent with thousands of labelled reservations.
    """

    def __init__(self, bundle: Bundle) -> None:
        self.quantities = dict(bundle.quantities)
        self.traits = bundle.traits
        self._parts = dict(bundle.items())
        # Most preferred last, so that those used up can be popped.
        self._kinds: defaultdict[tuple[str, str], list[Kind]] = defaultdict(list)
        for kind in sorted(self._parts, key=Kind.preference, reverse=True):
            self._kinds[kind.name, kind.type].append(kind)

    def has_members(self, name: str) -> bool:
        return bool(self._kinds[name, "RANGES"] or self._kinds[name, "SET"])

    def in_order_of_use(self, name: str, type: str) -> Iterator[tuple[Kind, Amount]]:
        kinds = self._kinds[name, type]
        while kinds and kinds[-1] not in self._parts:
            kinds.pop()
        return ((kind, self._parts[kind]) for kind in reversed(kinds) if kind in self._parts)

    def contains(self, other: Bundle) -> bool:
        return self._same_kinds(other).contains(other)

    def remove(self, taken: Bundle) -> None:
        before = self._same_kinds(taken)
        after = before - taken
        for kind, _ in before.items():
            del self._parts[kind]
        self._parts.update(after.items())
        for name, amount in before.quantities.items():
            self.quantities[name] -= amount - after.quantities.get(name, 0)

    def _same_kinds(self, other: Bundle) -> Bundle:
        return Bundle({kind: self._parts[kind] for kind, _ in other.items() if kind in self._parts})

    @property
    def left(self) -> Bundle:
        return Bundle.of(self._parts.items())


def take_out(free: Bundle | Stock, taken: Bundle) -> Bundle | Stock:
    """What is left, in the form from which it is cheapest to take more. `free` is used up."""
    if isinstance(free, Bundle):
        if len(free) <= MOST_KINDS_TO_COPY:
            return free - taken
        free = Stock(free)
    free.remove(taken)
    return free


def left_of(free: Bundle | Stock) -> Bundle:
    return free if isinstance(free, Bundle) else free.left
