"""Sums of resources."""

from collections.abc import Callable, ItemsView, Iterable
from typing import Any, TypeAlias

from allocator.errors import InputError
from allocator.resources.kinds import (
    COUNTABLE,
    NOT_PLAIN,
    RESERVED,
    REVOCABLE,
    SHARED,
    SOURCED,
    Kind,
)
from allocator.resources.quantities import (
    USUAL_RESOURCES,
    Limits,
    Quantities,
    UsualAmounts,
    format_scalar,
)
from allocator.resources.ranges import Ranges

Amount: TypeAlias = Any
"""Thousandths as an `int`, a `Ranges` or a `frozenset[str]`, as the kind's type says."""

FEW_KINDS = 16
"""Only for a bundle of so few is it worth keeping what was made from it: each is a whole copy."""


class Bundle:
    """An immutable sum of resources.

    Invariant: no amount is empty, and nothing changes after construction. So bundles share their
    kinds and amounts, and an operation that changes nothing returns the bundle itself.

    Cost: `+`, `-` and `contains` look up each kind of the right-hand side once. `+` and `-` also
    copy the left-hand table of pointers, in one block.
    """

    __slots__ = (
        "_hash",
        "_last_cut",
        "_parts",
        "_quantities",
        "_traits",
        "_unreserved",
        "meets",
        "text",
        "usual_amounts",
    )

    def __init__(self, parts: dict[Kind, Amount]) -> None:
        """Adopt `parts`, which must hold the invariant. `Bundle.of` takes any resources."""
        self._parts = parts
        self._quantities: Quantities | None = None
        self._traits = -1  # Every trait, until it is measured.
        self._unreserved: Bundle | None = None
        self.text: str | None = None
        self._hash: int | None = None
        self._last_cut: tuple[Limits, Bundle, Bundle] | None = None
        self.usual_amounts: UsualAmounts | None = None
        """Once it is measured, if it has only plain scalars of the usual resources, and members."""
        self.meets: object = None
        """The last minimum that it was found to meet."""

    @classmethod
    def of(cls, resources: Iterable[tuple[Kind, Amount]]) -> "Bundle":
        """The sum of (kind, amount) pairs."""
        parts: dict[Kind, Amount] = {}
        for kind, amount in resources:
            if not amount:
                continue
            if kind.indivisible and not kind.size:
                kind = kind.replace(size=amount)
            elif kind.indivisible and amount % kind.size:
                raise InputError(f"{kind} cannot be divided")
            if kind in parts:
                amount = parts[kind] + amount if kind.scalar else parts[kind] | amount
            parts[kind] = amount
        return cls(parts) if parts else EMPTY

    def items(self) -> ItemsView[Kind, Amount]:
        return self._parts.items()

    def get(self, kind: Kind) -> Amount | None:
        return self._parts.get(kind)

    def has_members(self, name: str) -> bool:
        """Whether it has this resource as ranges or a set."""
        for kind in self._parts:  # noqa: SIM110
            if kind.name == name and not kind.scalar:
                return True
        return False

    def in_order_of_use(self, name: str, type: str) -> Iterable[tuple[Kind, Amount]]:
        """The kinds of one resource, starting with the one that a task would take first."""
        kinds = [kind for kind in self._parts if kind.name == name and kind.type == type]
        return [(kind, self._parts[kind]) for kind in sorted(kinds, key=Kind.preference)]

    def __add__(self, other: "Bundle") -> "Bundle":
        if not other._parts:
            return self
        if not self._parts:
            return other
        parts = self._parts.copy()
        for kind, amount in other._parts.items():
            if kind not in parts:
                parts[kind] = amount
            elif kind.scalar:
                parts[kind] += amount
            else:
                parts[kind] |= amount
        return Bundle(parts)

    def __sub__(self, other: "Bundle") -> "Bundle":
        """What is left, kind by kind, never going below nothing."""
        if other is self:
            return EMPTY
        if self._last_cut and other is self._last_cut[1]:
            return self._last_cut[2]
        if not other._parts:
            return self
        parts = self._parts.copy()
        for kind, amount in other._parts.items():
            if kind in parts:
                left = parts[kind] is not amount and parts[kind] - amount
                if left > 0 if kind.scalar else left:
                    parts[kind] = left
                else:
                    del parts[kind]
        return Bundle(parts) if parts else EMPTY

    def contains(self, other: "Bundle") -> bool:
        if other is self:
            return True
        parts = self._parts
        if len(other._parts) > len(parts):
            return False
        for kind, amount in other._parts.items():
            if kind not in parts:
                return False
            if (mine := parts[kind]) is not amount and not (
                mine.contains(amount) if kind.type == "RANGES" else mine >= amount
            ):
                return False
        return True

    def filter(self, keep: Callable[[Kind], object]) -> "Bundle":
        return self._subset({kind: amount for kind, amount in self._parts.items() if keep(kind)})

    def without(self, traits: int) -> "Bundle":
        """The resources that have none of these traits."""
        if not traits & self._traits or not traits & self.traits:
            return self
        return self._subset(
            {k: amount for k, amount in self._parts.items() if not k.traits & traits}
        )

    def only(self, traits: int) -> "Bundle":
        """The resources that have any of these traits."""
        return self.filter(lambda kind: kind.traits & traits) if self.traits & traits else EMPTY

    def usable_by(self, role: str) -> "Bundle":
        """What is unreserved, or reserved to `role` or one of its ancestors."""
        if not self.traits & RESERVED:
            return self
        usable = self.filter(lambda kind: kind.usable_by(role))
        return usable if usable.traits & RESERVED else self.unreserved

    def _subset(self, parts: dict[Kind, Amount]) -> "Bundle":
        if len(parts) == len(self._parts):
            return self
        return Bundle(parts) if parts else EMPTY

    @property
    def unreserved(self) -> "Bundle":
        if not self.traits & RESERVED:
            return self
        if self._unreserved is None:
            self._unreserved = self.without(RESERVED)
        return self._unreserved

    @property
    def plain(self) -> "Bundle":
        """The scalars that are neither reserved nor revocable."""
        return self.without(NOT_PLAIN)

    @property
    def traits(self) -> int:
        """The traits that any of the kinds has."""
        if self._traits < 0:
            self._measure()
        return self._traits

    @property
    def quantities(self) -> Quantities:
        """The scalars summed by name, each shared volume once."""
        return self._measure() if self._quantities is None else self._quantities

    @property
    def plain_quantities(self) -> Quantities:
        quantities = self._measure() if self._quantities is None else self._quantities
        return self.plain.quantities if self._traits & (RESERVED | REVOCABLE) else quantities

    def _measure(self) -> Quantities:
        quantities: Quantities = {}
        traits = 0
        for kind, amount in self._parts.items():
            traits |= kind.traits
            if kind.scalar:
                if kind.shared:
                    amount = kind.size
                name = kind.name
                quantities[name] = quantities[name] + amount if name in quantities else amount
        self._traits, self._quantities = traits, quantities
        if not traits & ~COUNTABLE and quantities.keys() <= USUAL_RESOURCES.keys():
            get = quantities.get
            self.usual_amounts = get("cpus", 0), get("mem", 0), get("disk", 0), get("gpus", 0)
        return quantities

    def sizes(self) -> Quantities:
        """The quantities, and a unit for each member of a range or set."""
        sizes = dict(self.quantities)
        for kind, amount in self._parts.items():
            if not kind.scalar:
                sizes[kind.name] = sizes.get(kind.name, 0) + size_of(amount)
        return sizes

    def shared_once(self) -> "Bundle":
        """The same, with one copy of each shared volume."""
        if not self.traits & SHARED:
            return self
        return Bundle({k: k.size if k.shared else amount for k, amount in self._parts.items()})

    def capped(self, caps: Limits) -> "Bundle":
        """The same with at most so much of the plain resources, of which each name has one kind.

        The part and the rest are kept, since quota cuts an idle agent alike round after round.
        """
        if self._last_cut and self._last_cut[0] == caps:
            return self._last_cut[1]
        kept, rest = self._parts.copy(), {}
        for kind, amount in self._parts.items():
            if kind.name in caps and kind.plain and (cap := caps[kind.name]) < amount:
                kept[kind], rest[kind] = cap, amount - cap
                if not cap:
                    del kept[kind]
        if not rest:
            return self
        part = Bundle(kept) if kept else EMPTY
        if len(self._parts) <= FEW_KINDS:
            self._last_cut = caps, part, Bundle(rest)
        return part

    def shrink_to(self, target: Quantities) -> "Bundle":
        """These plain resources, cut down to `target`. A name that it lacks keeps nothing."""
        return self.shrink_within(dict.fromkeys(self.quantities, 0) | target)

    def shrink_within(self, limits: Limits) -> "Bundle":
        """These plain resources, cut down to `limits`. A name that it lacks keeps everything."""
        parts: dict[Kind, Amount] = {}
        left = dict(limits)
        for kind, amount in self._in_fixed_order():
            if kind.name in left:
                amount = min(amount, left[kind.name])
                if kind.indivisible:
                    amount -= amount % kind.size
                left[kind.name] -= amount
            if amount:
                parts[kind] = amount
        if parts == self._parts:
            return self
        return Bundle(parts) if parts else EMPTY

    def _in_fixed_order(self) -> Iterable[tuple[Kind, Amount]]:
        """Disks compete for one name, so their order must not depend on the bundle's history."""
        if not self.traits & SOURCED:
            return self._parts.items()
        return sorted(self._parts.items(), key=lambda part: repr(part[0].identity))

    def __bool__(self) -> bool:
        return bool(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Bundle) and self._parts == other._parts

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self._parts.items()))
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Bundle.of, (list(self._parts.items()),)

    def __str__(self) -> str:
        """Mesos resource text, in a fixed order. What text cannot say is only hinted at."""
        if self.text is None:
            terms = [
                f"{kind.text or kind}:{format_amount(amount)}"
                for kind, amount in self._parts.items()
            ]
            self.text = ";".join(sorted(terms))
        return self.text

    def __repr__(self) -> str:
        return f"Bundle({str(self)!r})"


EMPTY = Bundle({})


def size_of(amount: Ranges | frozenset[str]) -> int:
    """The number of members, in thousandths."""
    return 1000 * (amount.size if isinstance(amount, Ranges) else len(amount))


def format_amount(amount: Amount) -> str:
    if isinstance(amount, int):
        return format_scalar(amount)
    return str(amount) if isinstance(amount, Ranges) else "{" + ",".join(sorted(amount)) + "}"
