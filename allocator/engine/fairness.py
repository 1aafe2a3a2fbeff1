"""Who has how much of the cluster: the figures that sorters go by."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from math import inf
from typing import TypeAlias

from allocator.engine.ledger import Ledger

ShareBasis: TypeAlias = defaultdict[str, float]
"""The cluster's total of each resource; infinite for one that no share counts."""


class Contender:
    """A role, a stand-in or a framework's subscription: anything that is ranked among siblings."""

    __slots__ = ("count", "held", "path", "usage", "weight")

    def __init__(self, path: str) -> None:
        self.path = path
        self.weight = 1.0
        self.count = 0  # Grants so far, which break ties between equal keys.
        self.held = Ledger()
        self.usage = 0.0  # Kept by `UsageHistory`, and only for a sorter that needs it.


def share_basis(total: Mapping[str, int], excluded: Collection[str] = ()) -> ShareBasis:
    counted = {
        name: amount // 1000 + amount % 1000 / 1000.0
        for name, amount in total.items()
        if amount and name not in excluded
    }
    return defaultdict(lambda: inf, counted)


def dominant_share(held: Mapping[str, int], basis: ShareBasis) -> float:
    largest = bar = 0.0
    for name, amount in held.items():
        if amount > bar * (total := basis[name]):  # Cheap, and true of any share near the largest.
            # Same double arithmetic as Mesos: an exact ratio would break some ties the other way.
            share = (amount // 1000 + amount % 1000 / 1000.0) / total
            if share > largest:
                largest, bar = share, share * 999.0
    return largest
