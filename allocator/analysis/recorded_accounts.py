"""The engine's own quota accounts, opened on the figures of a recorded round."""

from collections import defaultdict
from collections.abc import Mapping

from allocator.engine.accounts import NO_TERMS, Terms, account_for
from allocator.engine.roles import Role
from allocator.resources import Limits, Quantities
from allocator.resources.lineage import ROOT, parent_of, top_of
from allocator.resources.quantities import minus, plus
from allocator.simulation import RoleState


class RecordedRole(Role):
    """A role whose charge is a recorded figure, where the engine's is summed from ledgers."""

    charged: Quantities

    @property
    def offered_or_consumed(self) -> Quantities:
        return self.charged


class RecordedAccounts:
    """`states` must include every ancestor. With `offers`, what is on offer counts as consumed."""

    def __init__(self, states: Mapping[str, RoleState], model: str, offers: bool = False) -> None:
        self._states, self._offers = states, offers
        self._roles = {ROOT: Role(ROOT, None)}
        families: defaultdict[Role, list[Role]] = defaultdict(list)
        for path, state in states.items():
            if state.guarantees or state.limits:
                role = self._role(path)
                families[role.top].append(role)
        self._accounts = {top: account_for(model, top, roles) for top, roles in families.items()}
        self._tops = {top.path for top in families}

    def terms(self, path: str) -> Terms:
        """What the role may claim as guaranteed, and the room that limits leave it."""
        if top_of(path) not in self._tops:
            return NO_TERMS
        role = self._role(path)
        return self._accounts[role.top].terms(role)

    def required_for(self, path: str) -> Quantities:
        """What the role lacks of its guarantee, or its subroles of theirs, whichever is more."""
        role = self._role(path)
        return self._accounts[role.top].required_for(role) if role.top in self._accounts else {}

    def rooms(self, path: str) -> dict[str, Limits]:
        """What each limit that binds the role leaves it, by the role that has the limit."""
        role = self._role(path)
        rooms = self._accounts[role.top].rooms(role) if role.top in self._accounts else {}
        return {limited.path: room for limited, room in rooms.items()}

    def _role(self, path: str) -> Role:
        if path not in self._roles:
            state, role = self._states[path], RecordedRole(path, self._role(parent_of(path)))
            role.guarantees, role.limits = state.guarantees, state.limits
            role.charged = _with_offers(state) if self._offers else state.consumed
            self._roles[path] = role
        return self._roles[path]


def _with_offers(role: RoleState) -> Quantities:
    """An idle reservation is consumed already, and an offer to the role holds it first."""
    return plus(role.consumed, minus(role.offered, minus(role.consumed, role.allocated)))
