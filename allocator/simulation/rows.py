"""The rows of a recording's histories. They are stored as lists, so new fields go at the end."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from allocator.resources import Limits, Quantities
from allocator.simulation.states import Status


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
