"""What quota promises and allows each role, under Mesos's model and the hierarchical one."""

from collections.abc import Iterable
from typing import Protocol, TypeAlias

from allocator.engine.cluster import Cluster
from allocator.engine.fairness import Contender
from allocator.engine.roles import Role
from allocator.resources import Limits, Quantities
from allocator.resources.quantities import minus, nonzero, plus, room_under

Terms: TypeAlias = tuple[Quantities, Limits]
"""What a role may claim as guaranteed, and the room that limits leave it."""

NO_TERMS: Terms = ({}, {})


class Account(Protocol):
    """The quota of one top-level role and its subtree. A charge never loosens anyone's terms."""

    required: Quantities
    """The headroom that its guarantees need."""

    @property
    def claimants(self) -> Contender | None:
        """Every framework that may claim one of its guarantees is below this one."""

    def terms(self, role: Role) -> Terms: ...

    def required_for(self, role: Role) -> Quantities:
        """The part of `required` that is for this role and those below it."""

    def rooms(self, role: Role) -> dict[Role, Limits]:
        """What each limit that binds the role leaves it, by the role that has the limit."""

    def charge(self, role: Role, granted: Quantities) -> bool:
        """Count a grant of plain resources. False if the account leaves it for the next round."""


def open_account(cluster: Cluster, top: Role) -> Account:
    return account_for(cluster.config.quota_model, top, cluster.roles.with_quota[top])


def account_for(model: str, top: Role, with_quota: Iterable[Role]) -> Account:
    return TreeAccount(top, with_quota) if model == "hierarchical" else MesosAccount(top)


class MesosAccount:
    """Quota binds only the top-level role's own frameworks, though subroles count against it."""

    def __init__(self, role: Role) -> None:
        charged = role.offered_or_consumed
        self._role = role
        self.required = minus(role.guarantees, charged)
        self._room = room_under(role.limits, charged)

    @property
    def claimants(self) -> Contender | None:
        return self._role.stand_in if self._role.children else self._role

    def terms(self, role: Role) -> Terms:
        return (self.required, self._room) if role is self._role else NO_TERMS

    def required_for(self, role: Role) -> Quantities:
        return self.required if role is self._role else {}

    def rooms(self, role: Role) -> dict[Role, Limits]:
        return {role: self._room} if role is self._role else {}

    def charge(self, role: Role, granted: Quantities) -> bool:
        if role is not self._role:
            return False
        if self.required:
            self.required = minus(self.required, granted)
        if self._room:
            self._room = room_under(self._room, granted)
        return True


class RoleQuota:
    """One role's figures in a `TreeAccount`."""

    def __init__(self, role: Role) -> None:
        charged = role.offered_or_consumed
        self.missing = minus(role.guarantees, charged)
        self.room = room_under(role.limits, charged)
        self.promised: Quantities = {}  # The sum of its children's `required`.
        self.required: Quantities = {}  # The larger of `missing` and `promised`.

    @property
    def unpromised(self) -> Quantities:
        return minus(self.missing, self.promised)


class TreeAccount:
    """A guarantee serves, and a limit bounds, a role's whole subtree.

    Invariant: there is a branch for each role with a quota and for each of its ancestors.

    Cost: O(depth) for `terms` and for `charge`.
    """

    def __init__(self, top: Role, with_quota: Iterable[Role]) -> None:
        self.claimants = top
        roles = {above for role in with_quota for above in role.lineage[:-1]}
        self._branches = {role: RoleQuota(role) for role in roles}
        self.required: Quantities = {}
        for role in sorted(roles, key=lambda role: len(role.lineage), reverse=True):
            self._pass_requirement_up(role)

    def required_for(self, role: Role) -> Quantities:
        return self._branches[role].required if role in self._branches else {}

    def terms(self, role: Role) -> Terms:
        claim: Quantities = {}
        room: Limits = {}
        for above, left_under in self.rooms(role).items():
            claim = plus(claim, self._branches[above].unpromised)
            for name, left in left_under.items():
                room[name] = min(left, room.get(name, left))
        return nonzero({name: min(n, room.get(name, n)) for name, n in claim.items()}), room

    def rooms(self, role: Role) -> dict[Role, Limits]:
        rooms = {}
        others: Quantities = {}  # What the branches that do not lead to `role` require.
        on_path: Quantities = {}
        for above in role.lineage:
            if branch := self._branches.get(above):
                others = plus(others, minus(branch.promised, on_path))
                on_path = branch.required
                rooms[above] = room_under(branch.room, others)
        return rooms

    def charge(self, role: Role, granted: Quantities) -> bool:
        for above in role.lineage:
            if branch := self._branches.get(above):
                branch.missing = minus(branch.missing, granted)
                branch.room = room_under(branch.room, granted)
                self._pass_requirement_up(above)
        return True

    def _pass_requirement_up(self, role: Role) -> None:
        branch = self._branches[role]
        before, branch.required = branch.required, plus(branch.promised, branch.unpromised)
        if role.parent in self._branches:
            parent = self._branches[role.parent]
            parent.promised = plus(minus(parent.promised, before), branch.required)
        else:
            self.required = branch.required
