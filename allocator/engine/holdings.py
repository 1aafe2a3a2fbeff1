"""What one framework holds on one agent in one role's name."""

from typing import NamedTuple, TypeAlias

from allocator.engine.agents import Agent
from allocator.engine.frameworks import Subscription
from allocator.resources import EMPTY, Bundle


class Holding:
    __slots__ = ("agent", "allocated", "offered", "subscription")

    def __init__(self, subscription: Subscription, agent: Agent) -> None:
        self.subscription = subscription
        self.agent = agent
        self.offered = EMPTY
        self.allocated = EMPTY


Returned: TypeAlias = tuple[Holding, Bundle]
"""A holding, and the part of it that is given back."""


class Usage(NamedTuple):
    """Resources that a framework already holds on an agent when the agent joins."""

    framework: str
    role: str
    resources: Bundle
    offered: bool = False
