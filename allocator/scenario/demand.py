"""What a task asks for, and which part of an agent or an offer it takes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Literal, TypeAlias

from allocator.resources import EMPTY, Amount, Bundle, Kind, Ranges
from allocator.resources.bundle import size_of
from allocator.resources.kinds import COUNTABLE, RESERVED, REVOCABLE, SOURCED
from allocator.resources.stock import Stock

DiskKind = Literal["any", "root", "path", "mount"]
Accepts = Literal["any", "reserved", "unreserved"]
Part: TypeAlias = tuple[Kind, Amount]

_OTHER_KINDS = RESERVED | REVOCABLE | SOURCED


class Demand:
    """The amounts that one task needs, of any kind that `disk` and `accepts` allow.

    Ranges and sets name their members. A number for what an agent has as ranges or a set asks for
    any so many members.
    """

    __slots__ = ("_hash", "_members", "accepts", "disk", "is_simple", "quantities", "resources")

    def __init__(self, resources: Bundle, disk: DiskKind = "any", accepts: Accepts = "any") -> None:
        self.resources, self.disk, self.accepts = resources, disk, accepts
        self.quantities = resources.quantities
        self._members = bool(resources.traits & COUNTABLE)
        self._hash = hash((resources, disk, accepts))
        self.is_simple = disk == accepts == "any" and not resources.traits & _OTHER_KINDS
        """Whether it takes any kind at all."""

    def __eq__(self, other: object) -> bool:
        mine = self.resources, self.disk, self.accepts
        return isinstance(other, Demand) and mine == (other.resources, other.disk, other.accepts)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return Demand, (self.resources, self.disk, self.accepts)

    def fits(self, bundle: Bundle | Stock) -> bool:
        return bool(self.take_many(bundle, 1)[0])

    def take(self, bundle: Bundle) -> Bundle | None:
        """The part of `bundle` that one task takes, or None if it does not fit."""
        count, taken = self.take_many(bundle, 1)
        return taken if count else None

    def take_many(self, bundle: Bundle | Stock, most: int) -> tuple[int, Bundle]:
        """How many tasks, up to `most`, start together in `bundle`, and what they take of it.

        Where tasks take members, or choose among kinds of their own accord, that is one at a time.
        """
        free, traits = bundle.quantities, bundle.traits
        count = 1 if self._members or traits & SOURCED or not self.is_simple else most
        takes_as_written = self.is_simple and not traits & _OTHER_KINDS
        for name, amount in self.quantities.items():
            room = free.get(name, 0) // amount
            if room < count:
                if not room and (name in free or not bundle.has_members(name)):
                    return 0, EMPTY
                count, takes_as_written = room or 1, takes_as_written and room > 0
        if not takes_as_written:
            taken = self._choose_kinds(bundle, count)
            return (0, EMPTY) if taken is None else (count, taken)
        if count > 1:
            return count, Bundle({kind: each * count for kind, each in self.resources.items()})
        if self._members and not bundle.contains(self.resources):
            return 0, EMPTY
        return 1, self.resources

    def _choose_kinds(self, bundle: Bundle | Stock, count: int) -> Bundle | None:
        taken: dict[Kind, Amount] = {}
        for kind, amount in self.resources.items():
            name, parts = kind.name, self._accepted(bundle, kind.name, kind.type)
            if not kind.scalar:
                found = _take_members(parts, amount)
            elif name == "disk" and (bundle.traits & SOURCED or self.disk != "any"):
                found = self._take_one_disk(parts, amount * count)
            elif name in bundle.quantities:
                found = _take_amount(parts, amount * count)
            else:
                members = (self._accepted(bundle, name, type) for type in ("RANGES", "SET"))
                found = _take_amount(chain.from_iterable(members), amount)
            if found is None:
                return None
            taken |= found
        return Bundle(taken)

    def _accepted(self, bundle: Bundle | Stock, name: str, type: str) -> Iterator[Part]:
        for kind, amount in bundle.in_order_of_use(name, type):
            if self.accepts in ("any", "reserved" if kind.role else "unreserved"):
                yield kind, amount

    def _take_one_disk(self, parts: Iterable[Part], amount: int) -> dict[Kind, Amount] | None:
        disks: defaultdict[object, list[Part]] = defaultdict(list)
        for kind, size in parts:
            if self.disk in ("any", kind.source.type.lower() if kind.source else "root"):
                if kind.indivisible and kind.size >= amount and not disks:
                    return {kind: kind.size}
                disks[kind if kind.indivisible else kind.source].append((kind, size))
        return next(filter(None, (_take_amount(disk, amount) for disk in disks.values())), None)


shared_demand = lru_cache(maxsize=8192)(Demand)
"""The many jobs of one size share a demand."""


def _take_amount(parts: Iterable[Part], missing: int) -> dict[Kind, Amount] | None:
    taken: dict[Kind, Amount] = {}
    for kind, amount in parts:
        if kind.scalar:
            taken[kind] = kind.size if kind.indivisible else min(amount, missing)
            missing -= taken[kind]
        else:
            taken[kind] = _lowest(amount, -(-missing // 1000))
            missing -= size_of(taken[kind])
        if missing <= 0:
            return taken
    return None


def _take_members(parts: Iterable[Part], missing: Amount) -> dict[Kind, Amount] | None:
    taken = {}
    for kind, amount in parts:
        if found := missing - (missing - amount):
            taken[kind] = found
            if not (missing := missing - found):
                return taken
    return None


def _lowest(members: Ranges | frozenset[str], count: int) -> Amount:
    if isinstance(members, Ranges):
        return members.first(count)
    return frozenset(sorted(members)[:count])
