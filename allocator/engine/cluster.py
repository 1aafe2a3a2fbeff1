"""The cluster's one state, and the few moves by which resources change hands."""

from allocator.engine.agents import Agent
from allocator.engine.config import SECOND, Config
from allocator.engine.fairness import ShareBasis, share_basis
from allocator.engine.filters import Filters
from allocator.engine.frameworks import Framework, Subscription
from allocator.engine.journal import Journal
from allocator.engine.ledger import post, post_grant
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
        self.with_offers: dict[Subscription, None] = {}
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
        unheld = minus(self.total, root.held.quantities)
        return minus(minus(unheld, idle_reserved), self.revocable_available)

    def subscription(self, framework: Framework, role: str) -> Subscription:
        if role not in framework.subscriptions:
            framework.subscriptions[role] = Subscription(framework, self.roles[role])
        return framework.subscriptions[role]

    def update_standing(self, subscription: Subscription) -> None:
        """Work out anew whether a subscription counts in its role, and can be offered to."""
        tracked = subscription.subscribed or bool(subscription.offers or subscription.allocations)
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
        held = agent.held_alone() if agent.offered_to or agent.allocations else EMPTY
        agent.overdrawn = not total.contains(held)
        self._set_available(agent, total - held)
        self.journal.agents.add(agent)
        self.journal.redefined.add(agent)

    def grant(self, subscription: Subscription, agent: Agent, resources: Bundle) -> None:
        """Put available resources on offer to a tracked framework."""
        offers = subscription.offers
        if not offers:
            self.with_offers[subscription] = None
        if agent in offers:
            offers[agent] += resources
        else:
            offers[agent] = resources
            agent.offered_to += subscription.alone
        if agent.traits & (SHARED | REVOCABLE):
            self._set_available(agent, agent.available - resources.without(SHARED))
        else:
            agent.available = EMPTY if resources is agent.available else agent.available - resources
        post_grant(subscription.held_ledgers, agent.id, resources)
        self.changed_subscriptions.add(subscription)

    def restore(
        self, subscription: Subscription, agent: Agent, allocated: Bundle, offered: Bundle
    ) -> None:
        """Record what a framework already holds on an agent that has just joined."""
        if subscription not in subscription.role.subscriptions:
            self._track(subscription)
        held = allocated + offered
        agent.overdrawn |= not agent.available.contains(held.without(SHARED))
        self.grant(subscription, agent, held)
        if allocated:
            self.accept(subscription, agent, allocated)
        self._note_change(subscription)

    def accept(self, subscription: Subscription, agent: Agent, resources: Bundle) -> None:
        """Offered becomes allocated."""
        self._take_off_offer(subscription, agent, resources)
        allocations = subscription.allocations
        allocated = allocations[agent] + resources if agent in allocations else resources
        allocations[agent] = agent.allocations[subscription] = allocated
        post(subscription.allocated_ledgers, [(agent, resources)], 1)
        self.changed_subscriptions.add(subscription)

    def withdraw(self, subscription: Subscription, agent: Agent, resources: Bundle) -> None:
        """Offered is returned."""
        self._take_off_offer(subscription, agent, resources)
        post(subscription.held_ledgers, [(agent, resources)], -1)
        self._make_available(agent, resources)
        self.journal.agents.add(agent)
        self._note_return(subscription)

    def withdraw_all(self, subscription: Subscription) -> dict[Agent, Bundle]:
        """`withdraw` for everything that it has on offer, at less cost. Returns what that was."""
        returned, subscription.offers, alone = subscription.offers, {}, subscription.alone
        del self.with_offers[subscription]
        post(subscription.held_ledgers, returned.items(), -1)
        for agent, resources in returned.items():
            if agent.offered_to is alone:
                agent.offered_to = ()
            else:
                agent.forget_offer_to(subscription)
            if agent.available is EMPTY and resources.usual_amounts and not agent.overdrawn:
                agent.available = resources
            else:
                self._make_available(agent, resources)
        self.journal.agents.update(returned)
        self._note_return(subscription)
        return returned

    def release(self, subscription: Subscription, agent: Agent, resources: Bundle) -> None:
        """Allocated is returned."""
        if (left := subscription.allocations[agent] - resources) is EMPTY:
            del subscription.allocations[agent], agent.allocations[subscription]
        else:
            subscription.allocations[agent] = agent.allocations[subscription] = left
        post(subscription.allocated_ledgers + subscription.held_ledgers, [(agent, resources)], -1)
        self._make_available(agent, resources)
        self.journal.agents.add(agent)
        self._note_return(subscription)

    def vacate(self, subscription: Subscription, agent: Agent) -> None:
        """Offered and allocated are both returned."""
        if agent in subscription.offers:
            self.withdraw(subscription, agent, subscription.offers[agent])
        if agent in subscription.allocations:
            self.release(subscription, agent, subscription.allocations[agent])

    def convert(
        self, subscription: Subscription, agent: Agent, consumed: Bundle, converted: Bundle
    ) -> None:
        """Offered resources become others, in the offer and in the agent's total."""
        subscription.offers[agent] = subscription.offers[agent] - consumed + converted
        post(subscription.held_ledgers, [(agent, consumed)], -1)
        post(subscription.held_ledgers, [(agent, converted)], 1)
        self.set_total(agent, (agent.total - consumed + converted).shared_once())
        self._note_change(subscription)

    def _track(self, subscription: Subscription) -> None:
        self.roles.track(subscription)
        if self.usage:
            self.usage.recall(subscription.role, subscription)

    def _take_off_offer(self, subscription: Subscription, agent: Agent, resources: Bundle) -> None:
        offers = subscription.offers
        offers[agent] -= resources
        if offers[agent] is EMPTY:
            del offers[agent]
            agent.forget_offer_to(subscription)
            if not offers:
                del self.with_offers[subscription]

    def _make_available(self, agent: Agent, resources: Bundle) -> None:
        if agent.overdrawn:
            self.set_total(agent, agent.total)
        elif resources.usual_amounts or not resources.traits & (SHARED | REVOCABLE):
            agent.available += resources
        else:
            self._set_available(agent, agent.available + resources.without(SHARED))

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

    def _note_return(self, subscription: Subscription) -> None:
        if not subscription.subscribed:
            self.update_standing(subscription)
        self._note_change(subscription)

    def _note_change(self, subscription: Subscription) -> None:
        self.journal.moved[subscription] = None
        self.journal.accounts.add(subscription.role.top)
        self.changed_subscriptions.add(subscription)
