"""Running totals of what a framework or a role holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from allocator.resources import Bundle, Kind, Quantities
from allocator.resources.kinds import RESERVED, REVOCABLE
from allocator.resources.quantities import minus, nonzero


class Ledger:
    """The quantities of many holdings, in which a shared volume counts once.

    Invariant: `amounts` equals a recount of all that was posted, and `reserved` and `revocable`
    are its parts that are not plain. A name that falls back to zero keeps its entry.

    Cost: one addition for each name posted.
    """

    __slots__ = ("_copies", "amounts", "reserved", "revocable")

    def __init__(self) -> None:
        self.amounts: defaultdict[str, int] = defaultdict(int)
        self.reserved: dict[str, int] = {}
        self.revocable: dict[str, int] = {}  # and not reserved
        self._copies: dict[tuple[str, Kind], int] = {}

    @property
    def quantities(self) -> Quantities:
        return nonzero(self.amounts)

    @property
    def plain(self) -> Quantities:
        plain = minus(self.amounts, self.reserved)
        return minus(plain, self.revocable) if self.revocable else plain

    def copy(self) -> "Ledger":
        ledger = Ledger()
        ledger.amounts, ledger._copies = self.amounts.copy(), self._copies.copy()
        ledger.reserved, ledger.revocable = self.reserved.copy(), self.revocable.copy()
        return ledger

    def post_special(self, agent: str, kind: Kind, amount: int) -> None:
        """Add a scalar that is not plain, or take it off if `amount` is negative."""
        if kind.shared:
            amount = self._count_copies(agent, kind, amount)
        part = self.revocable if kind.role is None else self.reserved
        part[kind.name] = part.get(kind.name, 0) + amount
        self.amounts[kind.name] += amount

    def _count_copies(self, agent: str, volume: Kind, amount: int) -> int:
        """What a change in copies does to the total: only the first and the last count."""
        before = self._copies.pop((agent, volume), 0)
        if after := before + amount:
            self._copies[agent, volume] = after
        return volume.size * (bool(after) - bool(before))


def post(ledgers: Sequence[Ledger], agent: str, bundle: Bundle, sign: int) -> None:
    """Add a bundle held on an agent to each ledger, or with a `sign` of -1 take it off."""
    if bundle.traits & (RESERVED | REVOCABLE):
        for kind, amount in bundle.items():
            if kind.scalar and not kind.plain:
                for ledger in ledgers:
                    ledger.post_special(agent, kind, sign * amount)
        bundle = bundle.plain
    for name, amount in bundle.quantities.items():
        amount *= sign
        for ledger in ledgers:
            ledger.amounts[name] += amount


def post_many(ledgers: Sequence[Ledger], parts: Iterable[tuple[str, Bundle]], sign: int) -> None:
    """`post` for bundles on several agents. What is plain is summed first, and posted once."""
    summed: defaultdict[str, int] = defaultdict(int)
    for agent, bundle in parts:
        if bundle.traits & (RESERVED | REVOCABLE):
            post(ledgers, agent, bundle, sign)
        else:
            for name, amount in bundle.quantities.items():
                summed[name] += amount
    for name, amount in summed.items():
        amount *= sign
        for ledger in ledgers:
            ledger.amounts[name] += amount
