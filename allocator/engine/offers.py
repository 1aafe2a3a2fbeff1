"""What a round gives out."""

from typing import NamedTuple, Protocol

from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.frameworks import Subscription
from allocator.engine.holdings import Holding
from allocator.resources import Bundle


class Offer(NamedTuple):
    framework: str
    role: str
    agent: str
    resources: Bundle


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
        self._cluster = cluster
        self._granted: dict[Holding, Bundle] = {}

    def add(self, subscription: Subscription, agent: Agent, resources: Bundle) -> None:
        holding = agent.holdings.get(subscription)
        earlier = self._granted.get(holding) if holding else None
        if earlier is None:
            self._granted[self._cluster.grant(subscription, agent, resources)] = resources
        else:
            # Both stages can grant one shared volume, but the offer holds a single copy.
            resources = resources.filter(lambda kind: not (kind.shared and earlier.get(kind)))
            self._granted[self._cluster.grant(subscription, agent, resources)] = earlier + resources

    def merge_by_recipient(self) -> list[Offer]:
        offer = tuple.__new__  # Spares the call that `Offer(...)` adds; a round makes thousands.
        return [
            offer(Offer, (to.subscription.path, to.subscription.role.path, to.agent.id, resources))
            for to, resources in self._granted.items()
        ]
