"""What a task asks for, and which part of an offer it takes."""

from functools import lru_cache

from allocator.resources import EMPTY, Amount, Bundle, Kind
from allocator.resources.kinds import RESERVED, REVOCABLE, SOURCED
from allocator.resources.stock import Stock

_OTHER_KINDS = RESERVED | REVOCABLE | SOURCED


class Demand:
    """The amounts that one task needs, whatever their kinds. Ranges and sets name their members."""

    __slots__ = ("_members", "_ordinary", "quantities", "resources")

    def __init__(self, resources: Bundle) -> None:
        self.resources = resources
        self.quantities = resources.quantities
        self._members = {kind.name: wanted for kind, wanted in resources.items() if not kind.scalar}
        self._ordinary = not resources.traits & _OTHER_KINDS

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Demand) and self.resources == other.resources

    def __hash__(self) -> int:
        return hash(self.resources)

    def fits(self, bundle: Bundle) -> bool:
        return self.take(bundle) is not None

    def take(self, bundle: Bundle) -> Bundle | None:
        """The part of `bundle` that one task takes, or None if it does not fit."""
        count, taken = self.take_many(bundle, 1)
        return taken if count else None

    def take_many(self, bundle: Bundle | Stock, most: int) -> tuple[int, Bundle]:
        """How many tasks, up to `most`, start together in `bundle`, and what they take of it.

        A task takes an indivisible disk whole, so where there is one, tasks start one at a time.
        """
        free = bundle.quantities
        count = 1 if self._members or bundle.traits & SOURCED else most
        for name, amount in self.quantities.items():
            room = free.get(name, 0) // amount
            if room < count:
                if not room:
                    return 0, EMPTY
                count = room
        if bundle.traits & _OTHER_KINDS or not self._ordinary:
            taken = self._choose_kinds(bundle, count)
            return (0, EMPTY) if taken is None else (count, taken)
        if count > 1:
            return count, Bundle({kind: each * count for kind, each in self.resources.items()})
        if self._members and not bundle.contains(self.resources):
            return 0, EMPTY
        return 1, self.resources

    def _choose_kinds(self, bundle: Bundle | Stock, count: int) -> Bundle | None:
        wanted: dict[tuple[str, str], Amount] = {
            (kind.name, kind.type): self.quantities[kind.name] * count if kind.scalar else members
            for kind, members in self.resources.items()
        }
        taken: dict[Kind, Amount] = {}
        for (name, type), missing in wanted.items():
            for kind, amount in bundle.in_order_of_use(name, type):
                if kind.scalar:
                    taken[kind] = kind.size if kind.indivisible else min(amount, missing)
                    missing = max(missing - taken[kind], 0)
                elif found := missing - (missing - amount):
                    taken[kind] = found
                    missing -= found
                if not missing:
                    break
            else:
                return None
        return Bundle(taken)


shared_demand = lru_cache(maxsize=8192)(Demand)
"""The many jobs of one size share a demand."""
