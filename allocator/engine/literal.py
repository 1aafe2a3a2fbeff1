"""The round as the rules state it, recomputing all it needs: the fast round's reference."""

from collections.abc import Callable

from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.frameworks import Subscription
from allocator.engine.offers import Grants, Stages
from allocator.engine.order import GUARANTEES, REMAINDER, OfferOrder, agent_order
from allocator.engine.quota import Cut, QuotaBudget
from allocator.engine.roles import Role
from allocator.engine.rules import admits, big_enough, blocking_filter, is_offerable, visible_part
from allocator.resources import Bundle, Quantities


class LiteralEngine:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster

    def open_round(self, grants: Grants) -> Stages:
        self.update_indexes()
        return LiteralRound(self.cluster, grants)

    def update_indexes(self) -> None:
        self.cluster.journal.clear()

    def required_headroom(self) -> Quantities:
        return QuotaBudget.open(self.cluster).required

    def check_invariants(self) -> None:
        """It keeps nothing between rounds that could be wrong."""


class LiteralRound:
    def __init__(self, cluster: Cluster, grants: Grants) -> None:
        self.cluster = cluster
        self.grants = grants
        self.budget = QuotaBudget.open(cluster)
        self.agents = [agent for agent in cluster.agents.values() if is_offerable(cluster, agent)]

    def serve_guarantees(self) -> None:
        for agent in agent_order(self.cluster, GUARANTEES, self.agents):
            order = OfferOrder(self.cluster, GUARANTEES, agent)
            for role in order.roles():
                missing, _ = self.budget.terms(role)
                for subscription in order.frameworks(role) if missing else ():
                    self.try_framework(subscription, agent, self.budget.cut_for_guarantee)

    def share_remainder(self) -> None:
        for agent in agent_order(self.cluster, REMAINDER, self.agents):
            order = OfferOrder(self.cluster, REMAINDER, agent)
            for role in order.roles():
                for subscription in order.frameworks(role):
                    self.try_framework(subscription, agent, self.budget.cut_for_remainder)

    def try_framework(
        self, subscription: Subscription, agent: Agent, cut: Callable[[Role, Bundle], Cut]
    ) -> None:
        free = visible_part(subscription, agent.available)
        if not free or not admits(self.cluster.config, subscription, agent):
            return
        offer, core = cut(subscription.role, free)
        if not big_enough(offer, subscription.minimum):
            return
        if not blocking_filter(subscription, agent, offer):
            self.grants.add(subscription, agent, offer)
            self.budget.charge(subscription.role, (offer, core))
