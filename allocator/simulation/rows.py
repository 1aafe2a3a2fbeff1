"""The rows of a recording's histories, and the states that they stand for.

Rows are stored as lists, so new fields go at the end.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from allocator.engine.fairness import ShareBasis, dominant_share
from allocator.resources import Limits, Quantities
from allocator.resources.quantities import plus
from allocator.simulation.states import FrameworkState, RoleState, Status


class RoleRow(NamedTuple):
    """The defaults are those of a role that the run has not yet named."""

    weight: float = 1.0
    guarantees: Quantities = {}
    limits: Limits = {}
    reserved: Quantities = {}
    allocated: Quantities = {}
    offered: Quantities = {}
    consumed: Quantities = {}
    declined: Quantities = {}
    pending: int = 0
    running: int = 0
    standing: Sequence[Any] | None = None
    """While it competes: its grants, whether it has subroles that do, and its stand-in's holding
    and grants. With `weight` and what it holds, that is all that its place depends on."""
    need: Quantities = {}
    excess: Quantities = {}


class FrameworkRow(NamedTuple):
    status: Status
    grants: int
    allocated: Quantities
    offered: Quantities
    pending: int
    running: int
    launched: int


def held_in(row: RoleRow | FrameworkRow) -> Quantities:
    return plus(row.allocated, row.offered) if row.offered else row.allocated


def role_state(row: RoleRow, basis: ShareBasis, rank: int | None = None) -> RoleState:
    share = dominant_share(held_in(row), basis)
    held = row.allocated, row.offered, row.declined, row.reserved, row.consumed
    rest = row.guarantees, row.limits, row.pending, row.running, row.need, row.excess
    figures = (*held, *rest)
    return RoleState(row.weight, share, share / row.weight, rank, *figures)


def framework_state(
    subscription: Sequence[str], row: FrameworkRow, basis: ShareBasis, rank: int | None = None
) -> FrameworkState:
    (framework, role), share = subscription, dominant_share(held_in(row), basis)
    figures = row.allocated, row.offered, row.pending, row.running, row.launched
    return FrameworkState(framework, role, row.status, share, rank, *figures)
