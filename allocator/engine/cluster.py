"""The cluster's one state, and the few moves by which resources change hands."""

from collections.abc import Sequence

from allocator.engine.agents import Agent
from allocator.engine.config import SECOND, Config
from allocator.engine.fairness import ShareBasis, share_basis
from allocator.engine.filters import Filters
from allocator.engine.frameworks import Framework, Subscription
from allocator.engine.holdings import Holding, Returned
from allocator.engine.journal import Journal
from allocator.engine.ledger import post, post_many
from allocator.engine.maintenance import Maintenance
from allocator.engine.roles import Role, RolesByPath
from allocator.engine.sorters import SORTERS
from allocator.engine.usage import UsageHistory
from allocator.resources import EMPTY, Bundle, Quantities
from allocator.resources.kinds import RESERVED, REVOCABLE, SHARED
from allocator.resources.quantities import minus, plus


class Cluster:
    """Agents, frameworks and roles. The moves here keep every ledger true, and check nothing."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.sorter = SORTERS[config.sorter]
        self.now = 0
        self.journal = Journal()
        self.agents: dict[str, Agent] = {}
        self.frameworks: dict[str, Framework] = {}
        self.roles = RolesByPath(self.journal)
        self.usage = None
        if self.sorter.needs_history:
            self.usage = UsageHistory(self.roles, config.half_life)
        self.filters = Filters(self.journal)
        self.maintenance = Maintenance()
        self.whitelist: frozenset[str] | None = None
        self.round_agents: set[Agent] | None = None  # If the next round is not over all.
        self.total: Quantities = {}
        self.revocable_available: Quantities = {}
        self.on_offer: dict[Holding, None] = {}
        self.eligible_subscriptions = 0
        # For whoever records the cluster; unlike the journal, rounds do not clear these.
        self.changed_subscriptions: set[Subscription] = set()
        self.changed_roles: set[Role] = set()

    @property
    def share_basis(self) -> ShareBasis:
        return share_basis(self.total, self.config.fairness_exclude)

    def advance(self, nanoseconds: int) -> None:
        self.now += nanoseconds
        if self.filters:
            self.filters.expire(self.now)
        if self.usage and nanoseconds:
            self.usage.advance(self.now / SECOND, self.share_basis)
            self.journal.rescaled = True

    def headroom(self) -> Quantities:
        """What could still go to a guarantee: all that is not held, reserved or revocable."""
        root = self.roles.root
        idle_reserved = minus(root.reserved, root.held.reserved)
        unheld = minus(self.total, root.held.amounts)
        return minus(minus(unheld, idle_reserved), self.revocable_available)

    def subscription(self, framework: Framework, role: str) -> Subscription:
        if role not in framework.subscriptions:
            framework.subscriptions[role] = Subscription(framework, self.roles[role])
        return framework.subscriptions[role]

    def update_standing(self, subscription: Subscription) -> None:
        """Work out anew whether a subscription counts in its role, and can be offered to."""
        tracked = subscription.subscribed or bool(subscription.holdings)
        if tracked != (subscription in subscription.role.subscriptions):
            (self._track if tracked else self.roles.untrack)(subscription)
        asking = subscription.subscribed and not subscription.suppressed
        eligible = asking and subscription.framework.active
        if eligible and not subscription.eligible:
            self.journal.opened[subscription] = None
        self.eligible_subscriptions += eligible - subscription.eligible
        subscription.eligible = eligible
        self.journal.moved[subscription] = None
        self.changed_subscriptions.add(subscription)

    def set_total(self, agent: Agent, total: Bundle) -> None:
        if total.quantities != agent.total.quantities:
            self.total = plus(minus(self.total, agent.total.quantities), total.quantities)
            self.journal.rescaled = True
        self._post_reservations(agent.total, -1)
        self._post_reservations(total, 1)
        agent.set_total(total)
        held = agent.held_alone() if agent.holdings else EMPTY
        agent.overdrawn = not total.contains(held)
        self._set_available(agent, total - held)
        self.journal.agents.add(agent)
        self.journal.redefined.add(agent)

    def grant(self, subscription: Subscription, agent: Agent, resources: Bundle) -> Holding:
        """Put available resources on offer to a tracked framework."""
        holding = agent.holdings.get(subscription)
        if holding is None:
            holding = Holding(subscription, agent)
            agent.holdings[subscription] = subscription.holdings[agent] = holding
        holding.offered = resources if holding.offered is EMPTY else holding.offered + resources
        self.on_offer[holding] = None
        if agent.traits & (SHARED | REVOCABLE):
            self._set_available(agent, agent.available - resources.without(SHARED))
        else:
            agent.available -= resources
        post(subscription.held_ledgers, agent.id, resources, 1)
        for contender in subscription.lineage:
            contender.count += 1
        self.changed_subscriptions.add(subscription)
        return holding

    def restore(
        self, subscription: Subscription, agent: Agent, allocated: Bundle, offered: Bundle
    ) -> None:
        """Record what a framework already holds on an agent that has just joined."""
        if subscription not in subscription.role.subscriptions:
            self._track(subscription)
        held = allocated + offered
        agent.overdrawn |= not agent.available.contains(held.without(SHARED))
        self.accept(self.grant(subscription, agent, held), allocated)
        self._note_change(subscription)

    def accept(self, holding: Holding, resources: Bundle) -> None:
        """Offered becomes allocated."""
        self._take_off_offer(holding, resources)
        holding.allocated += resources
        post(holding.subscription.allocated_ledgers, holding.agent.id, resources, 1)
        self.changed_subscriptions.add(holding.subscription)

    def withdraw(self, subscription: Subscription, returned: Sequence[Returned]) -> None:
        """Offered is returned, on any number of agents."""
        parts = [(holding.agent.id, resources) for holding, resources in returned]
        post_many(subscription.held_ledgers, parts, -1)
        for holding, resources in returned:
            self._take_off_offer(holding, resources)
            self._make_available(holding, resources)
        self._note_change(subscription)

    def release(self, holding: Holding, resources: Bundle) -> None:
        """Allocated is returned."""
        holding.allocated -= resources
        subscription = holding.subscription
        ledgers = subscription.allocated_ledgers + subscription.held_ledgers
        post(ledgers, holding.agent.id, resources, -1)
        self._make_available(holding, resources)
        self._note_change(subscription)

    def vacate(self, holding: Holding) -> None:
        """Offered and allocated are both returned."""
        if holding.offered:
            self.withdraw(holding.subscription, [(holding, holding.offered)])
        if holding.allocated:
            self.release(holding, holding.allocated)

    def convert(self, holding: Holding, consumed: Bundle, converted: Bundle) -> None:
        """Offered resources become others, in the offer and in the agent's total."""
        subscription, agent = holding.subscription, holding.agent
        holding.offered = holding.offered - consumed + converted
        post(subscription.held_ledgers, agent.id, consumed, -1)
        post(subscription.held_ledgers, agent.id, converted, 1)
        self.set_total(agent, (agent.total - consumed + converted).shared_once())
        self._note_change(subscription)

    def _track(self, subscription: Subscription) -> None:
        self.roles.track(subscription)
        if self.usage:
            self.usage.recall(subscription.role, subscription)

    def _take_off_offer(self, holding: Holding, resources: Bundle) -> None:
        holding.offered -= resources
        if holding.offered is EMPTY:
            del self.on_offer[holding]

    def _make_available(self, holding: Holding, resources: Bundle) -> None:
        subscription, agent = holding.subscription, holding.agent
        if holding.offered is EMPTY and holding.allocated is EMPTY:
            del agent.holdings[subscription], subscription.holdings[agent]
            if not subscription.subscribed:
                self.update_standing(subscription)
        if agent.overdrawn:
            self.set_total(agent, agent.total)
        elif resources.traits & (SHARED | REVOCABLE):
            self._set_available(agent, agent.available + resources.without(SHARED))
        else:
            agent.available += resources
        self.journal.agents.add(agent)

    def _set_available(self, agent: Agent, available: Bundle) -> None:
        if self.revocable_available or agent.traits & REVOCABLE:
            before = agent.available.only(REVOCABLE).quantities
            after = available.only(REVOCABLE).quantities
            if before != after:
                self.revocable_available = plus(minus(self.revocable_available, before), after)
        agent.available = available

    def _post_reservations(self, total: Bundle, sign: int) -> None:
        if not total.traits & RESERVED:
            return
        for kind, amount in total.items():
            if kind.role is not None:
                owner = self.roles[kind.role]
                self.journal.accounts.add(owner.top)
                self.changed_roles.add(owner)
                for role in owner.lineage if kind.scalar else ():
                    role.reserved[kind.name] += sign * amount

    def _note_change(self, subscription: Subscription) -> None:
        self.journal.moved[subscription] = None
        self.journal.accounts.add(subscription.role.top)
        self.changed_subscriptions.add(subscription)
