"""Frameworks, and their standing in each role."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from allocator.engine.constraints import ConstraintGroups
from allocator.engine.fairness import Contender
from allocator.engine.ledger import Ledger
from allocator.resources import Bundle, Quantities
from allocator.resources.kinds import REFINED, REVOCABLE, SHARED

if TYPE_CHECKING:
    from allocator.engine.agents import Agent
    from allocator.engine.filters import Refusal
    from allocator.engine.roles import Role

CAPABILITY_FOR_TRAIT = {
    SHARED: "SHARED_RESOURCES",
    REVOCABLE: "REVOCABLE_RESOURCES",
    REFINED: "RESERVATION_REFINEMENT",
}
NEEDS_CAPABILITY = sum(CAPABILITY_FOR_TRAIT)


class Framework:
    __slots__ = ("active", "capabilities", "id", "stripped", "subscriptions")

    def __init__(self, id: str) -> None:
        self.id = id
        self.active = True
        self.capabilities: frozenset[str] = frozenset()
        self.stripped = 0  # The traits of resources that it cannot be offered.
        self.subscriptions: dict[str, Subscription] = {}

    def set_capabilities(self, capabilities: Collection[str]) -> None:
        self.capabilities = frozenset(capabilities)
        self.stripped = 0
        for trait, capability in CAPABILITY_FOR_TRAIT.items():
            if capability not in capabilities:
                self.stripped |= trait


class Subscription(Contender):
    """One framework in one role. It stays after the framework unsubscribes, as holdings can."""

    __slots__ = (
        "allocated",
        "allocated_ledgers",
        "allocations",
        "alone",
        "constraints",
        "eligible",
        "filters",
        "framework",
        "held_ledgers",
        "lineage",
        "minimum",
        "offers",
        "refusals",
        "role",
        "subscribed",
        "suppressed",
    )

    def __init__(self, framework: Framework, role: Role) -> None:
        super().__init__(framework.id)
        self.framework = framework
        self.role = role
        self.subscribed = False
        self.suppressed = False
        self.eligible = False  # Subscribed, active and not suppressed.
        self.minimum: Sequence[Quantities] = ()
        self.constraints: ConstraintGroups = ()
        self.alone = (self,)  # For `Agent.offered_to`, so that a grant need not make a tuple.
        self.offers: dict[Agent, Bundle] = {}
        self.allocations: dict[Agent, Bundle] = {}
        self.filters: dict[Agent, tuple[Refusal, ...]] = {}
        self.refusals: set[Refusal] = set()
        self.allocated = Ledger()
        self.allocated_ledgers = (self.allocated, *role.allocated_ledgers)
        self.lineage: tuple[Contender, ...] = ()
        self.held_ledgers: tuple[Ledger, ...] = ()

    def trace_lineage(self) -> None:
        """Note everyone whom a grant here counts against, from this up to the root."""
        role = self.role
        self.lineage = (
            (self, role.stand_in, *role.lineage) if role.stand_in else (self, *role.lineage)
        )
        self.held_ledgers = tuple([contender.held for contender in self.lineage])
