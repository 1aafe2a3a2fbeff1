"""Who has how much of the cluster: the figures that sorters go by."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from math import inf
from typing import TypeAlias

from allocator.engine.ledger import Ledger

ShareBasis: TypeAlias = defaultdict[str, float]
"""The cluster's total of each resource; infinite for one that no share counts."""


class Contender:
    """A role, a stand-in or a framework's subscription: anything that is ranked among siblings."""

    __slots__ = ("held", "path", "usage", "weight")

    def __init__(self, path: str) -> None:
        self.path = path
        self.weight = 1.0
        self.held = Ledger()
        self.usage = 0.0  # Kept by `UsageHistory`, and only for a sorter that needs it.


def as_double(thousandths: int) -> float:
    """Mesos's own arithmetic. An exact ratio would break some ties the other way."""
    return thousandths // 1000 + thousandths % 1000 / 1000.0


ROUNDS_ONCE = 64_000
"""From here up `as_double` equals one division: its first rounding is too fine to matter."""

small_as_double = cache(as_double)


def share_basis(total: Mapping[str, int], excluded: Collection[str] = ()) -> ShareBasis:
    counted = {name: as_double(n) for name, n in total.items() if n and name not in excluded}
    return defaultdict(lambda: inf, counted)


def dominant_share(held: Mapping[str, int], basis: ShareBasis) -> float:
    largest = 0.0
    for name, n in held.items():
        share = (n / 1000 if n >= ROUNDS_ONCE else small_as_double(n)) / basis[name]
        if share > largest:
            largest = share
    return largest
