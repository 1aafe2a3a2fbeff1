"""Running totals of what a framework or a role holds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING, Self

from allocator.resources import Bundle, Kind, Quantities
from allocator.resources.kinds import RESERVED, REVOCABLE
from allocator.resources.quantities import UsualAmounts, minus, nonzero, split_usual

if TYPE_CHECKING:
    from allocator.engine.agents import Agent


class Ledger:
    """The quantities of many holdings, in which a shared volume counts once.

    The four resources that nearly every cluster has are attributes, which are quicker to change
    than a table: a grant posts to a ledger at each level of the role tree.

    Invariant: `quantities` equals a recount of all that was posted, and `reserved` and `revocable`
    are its parts that are not plain.
    """

    __slots__ = (
        "_copies",
        "cpus",
        "disk",
        "gpus",
        "grants",
        "mem",
        "others",
        "reserved",
        "revocable",
    )

    def __init__(self) -> None:
        self.cpus = self.mem = self.disk = self.gpus = 0
        self.others: dict[str, int] | None = None
        self.reserved: dict[str, int] = {}
        self.revocable: dict[str, int] = {}  # and not reserved
        self.grants = 0  # How many were ever posted. It breaks ties between equal keys.
        self._copies: dict[tuple[str, Kind], int] = {}

    @classmethod
    def of(cls, quantities: Mapping[str, int], grants: int) -> Self:
        ledger = cls()
        (ledger.cpus, ledger.mem, ledger.disk, ledger.gpus), others = split_usual(quantities)
        ledger.others, ledger.grants = others or None, grants
        return ledger

    @property
    def quantities(self) -> Quantities:
        quantities = {}
        if self.cpus:
            quantities["cpus"] = self.cpus
        if self.mem:
            quantities["mem"] = self.mem
        if self.disk:
            quantities["disk"] = self.disk
        if self.gpus:
            quantities["gpus"] = self.gpus
        return quantities | nonzero(self.others) if self.others else quantities

    @property
    def plain(self) -> Quantities:
        plain = minus(self.quantities, self.reserved) if self.reserved else self.quantities
        return minus(plain, self.revocable) if self.revocable else plain

    def copy(self) -> Ledger:
        ledger = copy(self)
        ledger.others, ledger._copies = copy(self.others), self._copies.copy()
        ledger.reserved, ledger.revocable = self.reserved.copy(), self.revocable.copy()
        return ledger

    def post_special(self, agent: str, kind: Kind, amount: int) -> None:
        """Add a scalar that is not plain, or take it off if `amount` is negative."""
        name = kind.name
        if kind.shared:
            amount = self._count_copies(agent, kind, amount)
        part = self.revocable if kind.role is None else self.reserved
        part[name] = part.get(name, 0) + amount
        if name == "cpus":
            self.cpus += amount
        elif name == "mem":
            self.mem += amount
        elif name == "disk":
            self.disk += amount
        elif name == "gpus":
            self.gpus += amount
        else:
            self.post_other(name, amount)

    def post_other(self, name: str, amount: int) -> None:
        if self.others is None:
            self.others = {}
        self.others[name] = self.others.get(name, 0) + amount

    def _count_copies(self, agent: str, volume: Kind, amount: int) -> int:
        """What a change in copies does to the total: only the first and the last count."""
        before = self._copies.pop((agent, volume), 0)
        if after := before + amount:
            self._copies[agent, volume] = after
        return volume.size * (bool(after) - bool(before))


def post_grant(ledgers: Sequence[Ledger], agent: str, bundle: Bundle) -> None:
    """Add a bundle that is granted on an agent to each ledger, and count the grant."""
    cpus, mem, disk, gpus = bundle.usual_amounts or _post_unusual(ledgers, agent, bundle, 1)
    for ledger in ledgers:
        ledger.grants += 1
        ledger.cpus += cpus
        ledger.mem += mem
    if disk:
        for ledger in ledgers:
            ledger.disk += disk
    if gpus:
        for ledger in ledgers:
            ledger.gpus += gpus


def post(ledgers: Sequence[Ledger], parts: Iterable[tuple[Agent, Bundle]], sign: int) -> None:
    """Add bundles that are held on agents to each ledger, or with a `sign` of -1 take them off."""
    cpus = mem = disk = gpus = 0
    for agent, bundle in parts:
        c, m, d, g = bundle.usual_amounts or _post_unusual(ledgers, agent.id, bundle, sign)
        cpus += c
        mem += m
        if d or g:
            disk += d
            gpus += g
    if sign < 0:
        cpus, mem, disk, gpus = -cpus, -mem, -disk, -gpus
    for ledger in ledgers:
        ledger.cpus += cpus
        ledger.mem += mem
        if disk or gpus:
            ledger.disk += disk
            ledger.gpus += gpus


def _post_unusual(ledgers: Sequence[Ledger], agent: str, bundle: Bundle, sign: int) -> UsualAmounts:
    """Post all but the plain amounts of the usual resources, and give those."""
    if bundle.traits & (RESERVED | REVOCABLE):
        for kind, amount in bundle.items():
            if kind.scalar and not kind.plain:
                for ledger in ledgers:
                    ledger.post_special(agent, kind, sign * amount)
    elif bundle.usual_amounts:  # Asking for its traits has measured it.
        return bundle.usual_amounts
    usual, others = split_usual(bundle.plain_quantities)
    for name, amount in others.items():
        for ledger in ledgers:
            ledger.post_other(name, sign * amount)
    return usual
