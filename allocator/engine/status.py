"""Snapshots of a role or a framework, for whoever records or shows the cluster."""

from typing import NamedTuple, Self

from allocator.engine.frameworks import Subscription
from allocator.engine.roles import Role
from allocator.resources import Limits, Quantities
from allocator.resources.quantities import minus, nonzero


class RoleStatus(NamedTuple):
    """A role's figures, summed over it and its descendants."""

    weight: float
    guarantees: Quantities
    limits: Limits
    reserved: Quantities
    allocated: Quantities
    offered: Quantities
    consumed: Quantities

    @classmethod
    def of(cls, role: Role) -> Self:
        allocated = role.allocated.quantities
        offered = minus(role.held.quantities, allocated)
        reserved = nonzero(role.reserved)
        consumed = role.consumed
        return cls(
            role.weight, role.guarantees, role.limits, reserved, allocated, offered, consumed
        )


class FrameworkStatus(NamedTuple):
    """A framework's figures in one role."""

    allocated: Quantities
    offered: Quantities
    grants: int
    eligible: bool

    @classmethod
    def of(cls, subscription: Subscription) -> Self:
        allocated = subscription.allocated.quantities
        offered = minus(subscription.held.quantities, allocated)
        return cls(allocated, offered, subscription.held.grants, subscription.eligible)
