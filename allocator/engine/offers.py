"""What a round gives out."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.frameworks import Subscription
from allocator.resources import Bundle


class Offer(NamedTuple):
    framework: str
    role: str
    agent: str
    resources: Bundle


new_offer: Callable[[tuple[str, str, str, Bundle]], Offer] = partial(tuple.__new__, Offer)
"""Spares the Python call that `Offer(...)` makes; a round has thousands."""


class Round(NamedTuple):
    offers: list[Offer]
    inverse_offers: list[tuple[str, str]]  # (framework, agent)
    seconds: float
    stages: dict[str, float]  # The parts of `seconds`.
    mesos_seconds: dict[str, float] | None = None  # By cause, if the allocator estimates.


class Stages(Protocol):
    """A round that is open. Both stages must be run, in this order."""

    def serve_guarantees(self) -> None: ...

    def share_remainder(self) -> None: ...


class Grants:
    """One round's grants. Those to the same framework, role and agent make one offer."""

    def __init__(self, cluster: Cluster) -> None:
        self.offers: list[Offer] = []
        self._cluster = cluster
        self._positions: dict[tuple[str, str, str], int] = {}  # Filled only when it is needed.

    def add(self, subscription: Subscription, agent: Agent, resources: Bundle) -> None:
        offer = subscription.path, subscription.role.path, agent.id, resources
        if agent in subscription.offers and (position := self._position_of(offer[:3])) is not None:
            earlier = self.offers[position].resources
            # Both stages can grant one shared volume, but the offer holds a single copy.
            resources = resources.filter(lambda kind: not (kind.shared and earlier.get(kind)))
            self.offers[position] = Offer(*offer[:3], earlier + resources)
        else:
            self.offers.append(new_offer(offer))
        self._cluster.grant(subscription, agent, resources)

    def _position_of(self, recipient: tuple[str, str, str]) -> int | None:
        for position in range(len(self._positions), len(self.offers)):
            self._positions[self.offers[position][:3]] = position
        return self._positions.get(recipient)
