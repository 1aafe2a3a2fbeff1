"""Quota for the fast round: accounts that last between rounds, and offers cut without copying."""

from collections import defaultdict

from allocator.engine.accounts import Account, Terms, open_account
from allocator.engine.cluster import Cluster
from allocator.engine.quota import NO_CORE, NO_CUT, Cut, QuotaBudget
from allocator.engine.roles import Role
from allocator.resources import Bundle, Limits, Quantities
from allocator.resources.kinds import SOURCED
from allocator.resources.quantities import minus, nonzero


class StandingAccounts:
    """Invariant: an account that is not in the journal equals one opened afresh, and `required`
    is the sum of what each account required when it was last counted.

    Cost: only the accounts under which something changed are reopened.
    """

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.by_role: dict[Role, Account] = {}
        self.unmet: dict[Role, Quantities] = {}  # Each account's part of `required`, if any.
        self.reopened: set[Role] = set()
        self._required: defaultdict[str, int] = defaultdict(int)

    @property
    def required(self) -> Quantities:
        return nonzero(self._required)

    def catch_up(self) -> None:
        cluster = self._cluster
        for top in cluster.journal.accounts:
            if top in cluster.roles.with_quota:
                self.by_role[top] = open_account(cluster, top)
            elif self.by_role.pop(top, None) is None:
                continue
            self.recount(top)
            self.reopened.add(top)
        cluster.journal.accounts.clear()

    def recount(self, top: Role) -> None:
        for name, amount in self.unmet.pop(top, {}).items():
            self._required[name] -= amount
        if top in self.by_role and (required := self.by_role[top].required):
            self.unmet[top] = required
            for name, amount in required.items():
                self._required[name] += amount


class FastBudget(QuotaBudget):
    """A `QuotaBudget` over standing accounts, which keeps its surplus and not its headroom."""

    def __init__(self, cluster: Cluster, standing: StandingAccounts) -> None:
        required = standing.required
        super().__init__(standing.by_role, required, cluster.headroom() if required else {})
        self.spare = super().surplus  # Changed in place.
        self.floors = dict.fromkeys(self.spare or (), 1)
        """How far each amount of the surplus can fall before its agent classes change."""
        self.is_below_floors = False
        self._outdated = cluster.journal.accounts
        self._standing = standing
        self._charged: set[Role] = set()

    @property
    def surplus(self) -> Quantities | None:
        return self.spare

    def cut(self, role: Role, terms: Terms, free: Bundle, guaranteed: bool) -> Cut:
        """The same as `cut_for_guarantee` or `cut_for_remainder`, often with no new bundle."""
        if not free.usual_amounts and free.traits & SOURCED and free.plain.traits & SOURCED:
            # Several disks share a name, and some cannot be divided.
            return (self.cut_for_guarantee if guaranteed else self.cut_for_remainder)(role, free)
        missing, caps = terms
        if guaranteed:
            plain = free.plain_quantities
            kept, core = allowance(plain, missing, caps, self.spare)
            return (free.capped(dict.fromkeys(plain, 0) | kept), core) if core else NO_CUT
        if self.spare is not None:
            room, caps = caps, self.caps_on(free)
            for name in room:
                caps[name] = min(room[name], caps.get(name, room[name]))
        return free.capped(caps) if caps else free, NO_CORE

    def caps_on(self, free: Bundle) -> Limits:
        """The surplus of each resource of which there is more here than the surplus allows."""
        caps = {}
        if (spare := self.spare) is not None:
            for name, amount in free.plain_quantities.items():
                if name not in spare:
                    caps[name] = 0
                elif spare[name] < amount:
                    caps[name] = spare[name]
        return caps

    def charge(self, role: Role, cut: Cut) -> None:
        account, spare = self.accounts.get(role.top), self.spare
        if account is None and spare is None:
            return
        offer, core = cut
        granted = offer.plain_quantities
        if account:
            (self._charged if account.charge(role, granted) else self._outdated).add(role.top)
        # What serves a guarantee leaves headroom and requirement alike, so the surplus stays.
        if spare and granted != core:
            floors = self.floors
            for name, amount in (minus(granted, core) if core else granted).items():
                spare[name] = left = spare[name] - amount
                if left < floors[name]:
                    self.is_below_floors = True
                    if not left:
                        del spare[name]
        if core:
            self.required = minus(self.required, core)
            if not self.required:
                self.spare, self.is_below_floors = None, True

    def close(self) -> None:
        for top in self._charged:
            self._standing.recount(top)


def is_within(surplus: Quantities | None, caps: Limits) -> bool:
    """Whether it cuts offers down to `caps`, or further."""
    if surplus is None:
        return False
    for name, cap in caps.items():  # noqa: SIM110
        if name in surplus and surplus[name] > cap:
            return False
    return True


def allowance(
    plain: Quantities, missing: Quantities, room: Quantities, surplus: Quantities | None
) -> tuple[Quantities, Quantities]:
    """How much of divisible plain resources a role may have, and how much of that is guaranteed.

    Neither grows when any of the four arguments shrinks.
    """
    kept: Quantities = {}
    core: Quantities = {}
    for name, amount in plain.items():
        due = 0
        if name in missing:
            due = core[name] = amount if amount < missing[name] else missing[name]
        if name in room and amount > room[name]:
            amount = room[name] if room[name] > due else due
        if surplus is not None and amount > due + surplus.get(name, 0):
            amount = due + surplus.get(name, 0)
        if amount:
            kept[name] = amount
    return kept, core
