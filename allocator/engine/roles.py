"""The role tree: its ledgers, and which of its roles compete for offers."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from allocator.engine.fairness import Contender
from allocator.engine.journal import Journal
from allocator.engine.ledger import Ledger
from allocator.resources import Limits, Quantities
from allocator.resources.lineage import parent_of
from allocator.resources.quantities import nonzero, plus
from allocator.resources.role_names import check_role

if TYPE_CHECKING:
    from allocator.engine.frameworks import Subscription


class Role(Contender):
    """A role. Each of its ledgers covers its descendants too."""

    __slots__ = (
        "allocated",
        "allocated_ledgers",
        "children",
        "guarantees",
        "limits",
        "lineage",
        "parent",
        "reserved",
        "stand_in",
        "subscriptions",
        "top",
    )

    def __init__(self, path: str, parent: Role | None) -> None:
        super().__init__(path)
        self.parent = parent
        self.lineage: tuple[Role, ...] = (self, *parent.lineage) if parent else (self,)
        self.top: Role = parent.top if parent and parent.parent else self
        self.guarantees: Quantities = {}
        self.limits: Limits = {}
        self.reserved: defaultdict[str, int] = defaultdict(int)
        self.allocated = Ledger()
        self.allocated_ledgers = tuple([role.allocated for role in self.lineage])
        self.subscriptions: dict[Subscription, None] = {}  # Its tracked frameworks.
        self.children: dict[Role, None] = {}  # Only those that compete.
        # While it has both frameworks and subroles, the frameworks compete with the subroles as
        # this one child. Mesos calls it a virtual leaf.
        self.stand_in: Contender | None = None

    @property
    def competes(self) -> bool:
        return bool(self.subscriptions or self.children)

    @property
    def consumed(self) -> Quantities:
        return plus(nonzero(self.reserved), self.allocated.plain)

    @property
    def offered_or_consumed(self) -> Quantities:
        return plus(nonzero(self.reserved), self.held.plain) if self.reserved else self.held.plain


class RolesByPath(dict[str, Role]):
    """Every role that was ever named, by path. Looking one up makes it and its ancestors."""

    def __init__(self, journal: Journal) -> None:
        self.root = Role("", None)
        self.with_quota: dict[Role, dict[Role, None]] = {}  # By top-level role.
        self._journal = journal

    def __missing__(self, path: str) -> Role:
        above = parent_of(check_role(path))
        role = self[path] = Role(path, self[above] if above else self.root)
        return role

    def set_quota(self, role: Role, guarantees: Quantities, limits: Limits) -> None:
        role.guarantees, role.limits = guarantees, limits
        family = self.with_quota.setdefault(role.top, {})
        family[role] = None
        if not (guarantees or limits):
            del family[role]
        if not family:
            del self.with_quota[role.top]
        self._journal.accounts.add(role.top)
        self._journal.quota_changed = True

    def track(self, subscription: Subscription) -> None:
        """Make a framework count in a role. The role and its ancestors then compete for offers."""
        role = subscription.role
        if not role.competes:
            self._enter(role)
        elif not role.subscriptions:
            role.stand_in = Contender(role.path + "/.")
        role.subscriptions[subscription] = None
        subscription.trace_lineage()

    def untrack(self, subscription: Subscription) -> None:
        role = subscription.role
        del role.subscriptions[subscription]
        subscription.held.grants = 0
        if not role.subscriptions:
            role.stand_in = None
            self._leave_if_idle(role)

    def _enter(self, role: Role) -> None:
        parent = role.parent
        if parent is None:
            return
        if not parent.competes:
            self._enter(parent)
        elif not parent.children:
            stand_in = Contender(parent.path + "/.")
            stand_in.held = parent.held.copy()
            self._set_stand_in(parent, stand_in)
        parent.children[role] = None

    def _leave_if_idle(self, role: Role) -> None:
        parent = role.parent
        if role.competes or parent is None:
            return
        role.held.grants = 0
        del parent.children[role]
        if not parent.children:
            self._set_stand_in(parent, None)
            self._leave_if_idle(parent)

    def _set_stand_in(self, role: Role, stand_in: Contender | None) -> None:
        role.stand_in = stand_in
        for subscription in role.subscriptions:
            subscription.trace_lineage()
        self._journal.moved.update(role.subscriptions)
        self._journal.opened.update(role.subscriptions)
