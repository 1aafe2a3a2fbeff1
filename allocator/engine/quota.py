"""A round's quota budget, and how it cuts an offer down."""

from typing import Self, TypeAlias

from allocator.engine.accounts import NO_TERMS, Account, Terms, open_account
from allocator.engine.cluster import Cluster
from allocator.engine.roles import Role
from allocator.resources import EMPTY, Bundle, Quantities
from allocator.resources.quantities import minus, room_under, total

Cut: TypeAlias = tuple[Bundle, Quantities]
"""An offer, and how much of it serves a guarantee."""

NO_CORE: Quantities = {}
NO_CUT: Cut = (EMPTY, NO_CORE)


class QuotaBudget:
    """The figures that open a round. After that they change only through `charge`."""

    def __init__(
        self, accounts: dict[Role, Account], required: Quantities, headroom: Quantities
    ) -> None:
        self.accounts = accounts  # By top-level role.
        self.required = required
        self.headroom = headroom

    @classmethod
    def open(cls, cluster: Cluster) -> Self:
        accounts = {top: open_account(cluster, top) for top in cluster.roles.with_quota}
        required = total(account.required for account in accounts.values())
        return cls(accounts, required, cluster.headroom())

    def terms(self, role: Role) -> Terms:
        account = self.accounts.get(role.top)
        return NO_TERMS if account is None else account.terms(role)

    @property
    def surplus(self) -> Quantities | None:
        """What can go to anyone with all guarantees still safe; None if none is missing."""
        return minus(self.headroom, self.required) if self.required else None

    def cut_for_guarantee(self, role: Role, free: Bundle) -> Cut:
        """Stage 1: what the guarantee lacks, and as much more as limits and headroom allow."""
        missing, room = self.terms(role)
        core = free.plain.shrink_to(missing)
        if not core:
            return NO_CUT
        extra = (free.plain - core).shrink_within(room_under(room, core.quantities))
        return core + self.within_surplus(extra) + (free - free.plain), core.quantities

    def cut_for_remainder(self, role: Role, free: Bundle) -> Cut:
        """Stage 2: as much as limits and headroom allow."""
        _, room = self.terms(role)
        return self.within_surplus(free.plain.shrink_within(room)) + (free - free.plain), {}

    def within_surplus(self, plain: Bundle) -> Bundle:
        surplus = self.surplus
        return plain if surplus is None else plain.shrink_to(surplus)

    def charge(self, role: Role, cut: Cut) -> None:
        offer, core = cut
        if account := self.accounts.get(role.top):
            account.charge(role, offer.plain_quantities)
        self.required = minus(self.required, core)
        self.headroom = minus(self.headroom, offer.plain_quantities)
