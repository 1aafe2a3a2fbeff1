"""An agent, and what is held on it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from allocator.engine.attributes import Attributes, Value
from allocator.engine.seeded_random import ticket
from allocator.resources import EMPTY, Bundle
from allocator.resources.kinds import SHARED

if TYPE_CHECKING:
    from allocator.engine.frameworks import Subscription


class Agent:
    """Invariant: `available` is `total - held_alone()`. No offer or allocation is empty."""

    __slots__ = (
        "active",
        "allocations",
        "attributes",
        "available",
        "has_gpus",
        "hostname",
        "id",
        "is_gated",
        "offered_to",
        "overdrawn",
        "region",
        "ticket",
        "total",
        "traits",
        "zone",
    )

    def __init__(
        self, id: str, hostname: str, attributes: Attributes, region: str | None, zone: str | None
    ) -> None:
        self.id = id
        self.hostname = hostname
        self.attributes = attributes
        self.region = region
        self.zone = zone
        self.ticket = ticket(id)
        self.active = True
        self.set_total(EMPTY)
        self.available = EMPTY
        self.overdrawn = False  # It holds more than its total, which shrank.
        self.offered_to: tuple[Subscription, ...] = ()  # Seldom more than one.
        self.allocations: dict[Subscription, Bundle] = {}

    def set_total(self, total: Bundle) -> None:
        self.total = total
        self.traits = total.traits
        self.has_gpus = "gpus" in total.quantities
        self.is_gated = self.has_gpus or self.region is not None  # It may need a capability.

    def attribute(self, name: str) -> Value | None:
        if name == "@hostname":
            return self.hostname
        if name == "@region":
            return self.region
        if name == "@zone":
            return None if self.region is None else self.zone or ""
        return self.attributes.first_values.get(name)

    @property
    def offers(self) -> dict[Subscription, Bundle]:
        return {subscription: subscription.offers[self] for subscription in self.offered_to}

    def forget_offer_to(self, subscription: Subscription) -> None:
        position = self.offered_to.index(subscription)
        self.offered_to = self.offered_to[:position] + self.offered_to[position + 1 :]

    @property
    def holders(self) -> list[Subscription]:
        return list(self.allocations | self.offers)

    def held_alone(self) -> Bundle:
        """All that is held here but shared volumes, which stay available however often held."""
        return sum([*self.allocations.values(), *self.offers.values()], EMPTY).without(SHARED)
