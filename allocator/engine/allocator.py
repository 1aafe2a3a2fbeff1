"""The allocator as a Mesos master sees it: calls, rounds, and ways to read the state."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain
from time import thread_time
from typing import NamedTuple

from allocator.engine.agents import Agent
from allocator.engine.attributes import parse_attributes, same_attributes
from allocator.engine.cluster import Cluster
from allocator.engine.config import Config, check_choice, nanoseconds, refusal_nanoseconds
from allocator.engine.constraints import ConstraintGroups
from allocator.engine.fast import FastEngine
from allocator.engine.frameworks import Framework, Subscription
from allocator.engine.literal import LiteralEngine
from allocator.engine.mesos_cost import CostEstimator
from allocator.engine.offers import Grants, Round, Stages
from allocator.engine.order import OfferOrder
from allocator.engine.status import FrameworkStatus, RoleStatus
from allocator.errors import InputError
from allocator.resources import EMPTY, Bundle, Limits, Quantities
from allocator.resources.quantities import nonzero

ENGINES = ("fast", "literal")

Minimums = Mapping[str, Sequence[Quantities]]
Constraints = Mapping[str, ConstraintGroups]
Declined = list[tuple[str, list[Bundle]]]
"""Roles, each with what was declined in it."""


class Usage(NamedTuple):
    """Resources that a framework already holds on an agent when the agent joins."""

    framework: str
    role: str
    resources: Bundle
    offered: bool = False


class Allocator:
    """One method for each call of a trace. A bad call raises `InputError` and changes nothing.

    A call checks its arguments and then moves things in the `Cluster`, which holds all state.
    """

    def __init__(self, config: Config | None = None, engine: str = "fast") -> None:
        config = config or Config()
        config.check()
        check_choice("the engine", engine, ENGINES)
        self.cluster = Cluster(config)
        self._engine = (FastEngine if engine == "fast" else LiteralEngine)(self.cluster)
        self._interval = nanoseconds(config.allocation_interval)
        self.clock: Callable[[], float] = thread_time
        self.estimator: CostEstimator | None = None
        self._checked: dict[int, ConstraintGroups] = {}  # Kept, so that no id is used again.
        self._minimums: dict[Hashable, Sequence[Quantities]] = {}

    # Time and rounds

    def advance(self, seconds: float) -> None:
        self.cluster.advance(nanoseconds(seconds))

    def start_estimating(self) -> None:
        """From now on, each round also says what it would cost Mesos. Its offers stay the same."""
        self.estimator = self.estimator or CostEstimator(self.cluster)

    def allocate(self) -> Round:
        """Run one round. It is timed in CPU time, to which a busy machine adds nothing."""
        counted = self.estimator.open_round() if self.estimator else None
        clock = counted.clock if counted else self.clock
        started = clock()
        grants = counted or Grants(self.cluster)
        if counted:
            self._engine.update_indexes()  # Or an empty round leaves the journal to be read again.
        stages = self.open_round(grants)
        prepared = clock()
        stages.serve_guarantees()
        if counted:
            counted.end_stage()
        served = clock()
        stages.share_remainder()
        if counted:
            counted.end_stage()
        shared = clock()
        offers, cluster = grants.offers, self.cluster
        inverse_offers = cluster.maintenance.make_inverse_offers(cluster.now, cluster.round_agents)
        cluster.round_agents = None
        del grants, stages  # Freeing them is part of the round's cost.
        ended = clock()
        seconds = {
            "prepare": prepared - started,
            "guarantees": served - prepared,
            "remainder": shared - served,
            "collect": ended - shared,
        }
        estimate = counted.close() if counted else None
        return Round(offers, inverse_offers, ended - started, seconds, estimate)

    def limit_round(self, agents: Iterable[str]) -> None:
        """Make the next round visit only these agents, as after an agent joins."""
        self.cluster.round_agents = set(map(self._agent, agents))

    def use_engine(self, engine: LiteralEngine) -> None:
        """Make later rounds with a literal engine, which needs nothing from earlier ones."""
        self._engine = engine

    def open_round(self, grants: Grants) -> Stages:
        """The two stages, for an explanation that needs to watch each grant being made."""
        return self._engine.open_round(grants)

    # Agents

    def add_agent(
        self,
        agent: str,
        resources: Bundle,
        hostname: str | None = None,
        attributes: str = "",
        region: str | None = None,
        zone: str | None = None,
        used: Iterable[Usage] = (),
    ) -> None:
        if agent in self.cluster.agents:
            raise InputError(f'there is already an agent "{agent}"')
        added = Agent(agent, hostname or agent, parse_attributes(attributes), region, zone)
        held: dict[Subscription, list[Bundle]] = {}
        for framework, role, bundle, offered in used:
            subscription = self.cluster.subscription(self._framework(framework), role)
            if bundle:
                held.setdefault(subscription, [EMPTY, EMPTY])[offered] += bundle
        self.cluster.agents[agent] = added
        self.cluster.set_total(added, resources.shared_once())
        for subscription, (allocated, on_offer) in held.items():
            self.cluster.restore(subscription, added, allocated, on_offer)

    def update_agent(
        self, agent: str, resources: Bundle | None = None, attributes: str | None = None
    ) -> None:
        updated = self._agent(agent)
        if attributes is not None:
            parsed = parse_attributes(attributes)
            if not same_attributes(parsed, updated.attributes):
                self.cluster.filters.drop_for_agent(updated)
                self.cluster.maintenance.drop_agent_filters(updated)
            updated.attributes = parsed
        self.cluster.set_total(
            updated, (updated.total if resources is None else resources).shared_once()
        )

    def remove_agent(self, agent: str) -> None:
        removed = self._agent(agent)
        for subscription in removed.holders:
            self.cluster.vacate(subscription, removed)
        self.cluster.set_total(removed, EMPTY)
        self.cluster.filters.drop_for_agent(removed)
        self.cluster.maintenance.cancel(removed)
        del self.cluster.agents[agent]

    def activate_agent(self, agent: str) -> None:
        self._set_active(self._agent(agent), True)

    def deactivate_agent(self, agent: str) -> None:
        self._set_active(self._agent(agent), False)

    def set_whitelist(self, hostnames: Iterable[str] | None) -> None:
        self.cluster.whitelist = None if hostnames is None else frozenset(hostnames)
        self.cluster.journal.agents.update(self.cluster.agents.values())

    def set_maintenance(self, agent: str, start: float | None) -> None:
        maintenance = self.cluster.maintenance
        (maintenance.cancel if start is None else maintenance.schedule)(self._agent(agent))

    # Frameworks

    def add_framework(
        self,
        framework: str,
        roles: Sequence[str],
        suppressed: Collection[str] = (),
        capabilities: Collection[str] = (),
        min_allocatable: Minimums | None = None,
        constraints: Constraints | None = None,
    ) -> None:
        if framework in self.cluster.frameworks:
            raise InputError(f'there is already a framework "{framework}"')
        added = Framework(framework)
        self._subscribe(added, roles, suppressed, capabilities, min_allocatable, constraints)
        self.cluster.frameworks[framework] = added

    def update_framework(
        self,
        framework: str,
        roles: Sequence[str],
        suppressed: Collection[str] = (),
        capabilities: Collection[str] = (),
        min_allocatable: Minimums | None = None,
        constraints: Constraints | None = None,
    ) -> None:
        updated = self._framework(framework)
        self._subscribe(updated, roles, suppressed, capabilities, min_allocatable, constraints)
        # Only now, so that a parent of both an old and a new role keeps its count of grants.
        for path in sorted(updated.subscriptions.keys() - set(roles)):
            if updated.subscriptions[path].subscribed:
                self._unsubscribe(updated.subscriptions[path])
        self.cluster.maintenance.drop_framework_filters(updated)

    def remove_framework(self, framework: str) -> None:
        removed = self._framework(framework)
        for subscription in removed.subscriptions.values():
            for agent in subscription.allocations | subscription.offers:
                self.cluster.vacate(subscription, agent)
            self._unsubscribe(subscription)
        self.cluster.maintenance.drop_framework_filters(removed)
        del self.cluster.frameworks[framework]

    def activate_framework(self, framework: str) -> None:
        activated = self._framework(framework)
        activated.active = True
        for subscription in activated.subscriptions.values():
            self.cluster.update_standing(subscription)

    def deactivate_framework(self, framework: str) -> None:
        deactivated = self._framework(framework)
        deactivated.active = False
        for subscription in deactivated.subscriptions.values():
            self.cluster.filters.drop_for_subscription(subscription)
            self.cluster.update_standing(subscription)
        self.cluster.maintenance.drop_framework_filters(deactivated)

    def suppress(self, framework: str, roles: Collection[str] = ()) -> None:
        for subscription in self._current_subscriptions(framework, roles):
            subscription.suppressed = True
            self.cluster.update_standing(subscription)

    def revive(self, framework: str, roles: Collection[str] = ()) -> None:
        for subscription in self._current_subscriptions(framework, roles):
            subscription.suppressed = False
            self.cluster.filters.drop_for_subscription(subscription)
            self.cluster.update_standing(subscription)
        self.cluster.maintenance.drop_framework_filters(self._framework(framework))

    # Answers to offers

    def accept(self, framework: str, role: str, agent: str, resources: Bundle) -> None:
        subscription, host = self._on_offer(framework, role, agent, resources)
        if resources:
            self.cluster.accept(subscription, host, resources)

    def decline(
        self,
        framework: str,
        role: str,
        agent: str,
        resources: Bundle,
        refuse_seconds: float | None = None,
    ) -> None:
        subscription, host = self._on_offer(framework, role, agent, resources)
        if resources:
            # The offer's own bundle is already measured, and free to subtract.
            part = offered if (offered := subscription.offers[host]) == resources else resources
            end = self._end_of_refusal(refuse_seconds)
            self.cluster.withdraw(subscription, host, part)
            if end:
                self.cluster.filters.add(subscription, {host: part}, end)

    def decline_rest(self, framework: str, refuse_seconds: float | None = None) -> Declined:
        """`decline` for all that one framework has on offer, at less cost."""
        subscriptions = self._framework(framework).subscriptions.values()
        return self._decline_all_of(subscriptions, self._end_of_refusal(refuse_seconds))

    def decline_all(self, refuse_seconds: float | None = None) -> None:
        self._decline_all_of(list(self.cluster.with_offers), self._end_of_refusal(refuse_seconds))

    def release(self, framework: str, role: str, agent: str, resources: Bundle) -> None:
        subscription = self.cluster.subscription(self._framework(framework), role)
        host = self._agent(agent)
        if not (allocated := host.allocations.get(subscription, EMPTY)).contains(resources):
            raise InputError(_not_held(subscription, host, "allocated", resources - allocated))
        if resources:
            self.cluster.release(subscription, host, resources)

    def convert(
        self, framework: str, role: str, agent: str, consumed: Bundle, converted: Bundle
    ) -> None:
        subscription, host = self._on_offer(framework, role, agent, consumed)
        if not host.total.contains(consumed.shared_once()):
            raise InputError(f'agent "{agent}" no longer has {consumed - host.total}')
        if consumed.sizes() != converted.sizes():
            raise InputError(f"{consumed} cannot become {converted}: the amounts differ")
        if consumed:
            self.cluster.convert(subscription, host, consumed, converted)

    def answer_inverse_offer(
        self, framework: str, agent: str, accept: bool, refuse_seconds: float | None = None
    ) -> None:
        """Whether the framework accepts matters to the operator alone, not to later offers."""
        answering, asked = self._framework(framework), self._agent(agent)
        if asked not in self.cluster.maintenance.unanswered:
            raise InputError(f'agent "{agent}" has no maintenance scheduled')
        until = self.cluster.now + refusal_nanoseconds(refuse_seconds)
        self.cluster.maintenance.answer(answering, asked, until)

    # Quota and weights

    def set_quota(
        self, role: str, guarantees: Quantities | None = None, limits: Limits | None = None
    ) -> None:
        if (guarantees or limits) and "/" in role and self.cluster.config.quota_model == "mesos":
            raise InputError(
                f'Mesos allows a quota only on top-level roles, and "{role}" is nested. '
                "Use quota_model: hierarchical to allow it"
            )
        changed = self.cluster.roles[role]
        self.cluster.roles.set_quota(changed, nonzero(guarantees or {}), dict(limits or {}))
        self.cluster.changed_roles.add(changed)

    def set_weight(self, role: str, weight: float) -> None:
        if not 0 < weight < float("inf"):
            raise InputError(f"a weight must be a number above zero, not {weight}")
        changed = self.cluster.roles[role]
        changed.weight = weight
        self.cluster.journal.rescaled = True
        self.cluster.changed_roles.add(changed)

    # Reading the state

    def report(self) -> dict[str, dict[str, Quantities]]:
        """The ledgers of each role that has anything in them."""
        return {
            path: {
                "consumed": role.consumed,
                "offered_or_consumed": charged,
                "reserved": nonzero(role.reserved),
            }
            for path, role in sorted(self.cluster.roles.items())
            if (charged := role.offered_or_consumed)
        }

    def role_status(self, path: str) -> RoleStatus:
        """The empty path gives the whole cluster's."""
        return RoleStatus.of(self.cluster.roles[path] if path else self.cluster.roles.root)

    def framework_status(self, framework: str, role: str) -> FrameworkStatus:
        return FrameworkStatus.of(self.cluster.subscription(self._framework(framework), role))

    def take_changed_roles(self) -> list[str]:
        """The roles whose status may have changed since this was last called."""
        cluster = self.cluster
        changed = cluster.changed_roles | {each.role for each in cluster.changed_subscriptions}
        cluster.changed_roles.clear()
        cluster.changed_subscriptions.clear()
        return sorted({above.path for role in changed for above in role.lineage[:-1]})

    def role_order(self) -> list[str]:
        return [role.path for role in OfferOrder(self.cluster).roles()]

    def headroom(self) -> tuple[Quantities, Quantities]:
        """The headroom that is available, and the headroom that missing guarantees require."""
        return self.cluster.headroom(), self._engine.required_headroom()

    def check_invariants(self) -> None:
        """Assert that the engine's indexes agree with the state. Slow, and meant for tests."""
        self._engine.check_invariants()

    # Steps that calls share

    def _framework(self, framework: str) -> Framework:
        if framework not in self.cluster.frameworks:
            raise InputError(f'there is no framework "{framework}"')
        return self.cluster.frameworks[framework]

    def _agent(self, agent: str) -> Agent:
        if agent not in self.cluster.agents:
            raise InputError(f'there is no agent "{agent}"')
        return self.cluster.agents[agent]

    def _set_active(self, agent: Agent, active: bool) -> None:
        agent.active = active
        self.cluster.journal.agents.add(agent)

    def _end_of_refusal(self, refuse_seconds: float | None) -> int | None:
        refusal = refusal_nanoseconds(refuse_seconds)
        return self.cluster.now + max(refusal, self._interval) if refusal else None

    def _decline_all_of(self, subscriptions: Iterable[Subscription], end: int | None) -> Declined:
        declined = []
        for subscription in subscriptions:
            if subscription.offers:
                returned = self.cluster.withdraw_all(subscription)
                declined.append((subscription.role.path, list(returned.values())))
                if end:
                    self.cluster.filters.add(subscription, returned, end)
        return declined

    def _on_offer(
        self, framework: str, role: str, agent: str, resources: Bundle
    ) -> tuple[Subscription, Agent]:
        subscription = self.cluster.subscription(self._framework(framework), role)
        host = self._agent(agent)
        if not (offered := subscription.offers.get(host, EMPTY)).contains(resources):
            raise InputError(_not_held(subscription, host, "on offer", resources - offered))
        return subscription, host

    def _subscribe(
        self,
        framework: Framework,
        roles: Sequence[str],
        suppressed: Collection[str],
        capabilities: Collection[str],
        minimums: Minimums | None,
        constraints: Constraints | None,
    ) -> None:
        minimums, constraints = minimums or {}, constraints or {}
        for groups in constraints.values():
            if id(groups) not in self._checked:  # The copies of a framework share theirs.
                for constraint in chain.from_iterable(groups):
                    constraint.check()
                self._checked[id(groups)] = groups
        subscriptions = {role: self.cluster.subscription(framework, role) for role in roles}
        for role in suppressed:
            if role not in subscriptions:
                raise InputError(_not_subscribed(framework.id, role))
        suppressed = set(suppressed)
        framework.set_capabilities(capabilities)
        for role, subscription in subscriptions.items():
            if subscription.suppressed and role not in suppressed:
                self.cluster.filters.drop_for_subscription(subscription)
            subscription.subscribed, subscription.suppressed = True, role in suppressed
            subscription.minimum = (
                self._shared_copy(minimums[role])
                if role in minimums
                else self.cluster.config.min_allocatable
            )
            subscription.constraints = constraints.get(role, ())
            self.cluster.update_standing(subscription)
            self.cluster.journal.opened[subscription] = None

    def _shared_copy(self, minimum: Sequence[Quantities]) -> Sequence[Quantities]:
        """The round knows a minimum by its identity, so the caller must not be able to alter it."""
        key = tuple(frozenset(alternative.items()) for alternative in minimum)
        if key not in self._minimums:
            self._minimums[key] = [dict(alternative) for alternative in minimum]
        return self._minimums[key]

    def _unsubscribe(self, subscription: Subscription) -> None:
        subscription.subscribed = subscription.suppressed = False
        self.cluster.filters.drop_for_subscription(subscription)
        self.cluster.update_standing(subscription)

    def _current_subscriptions(self, framework: str, roles: Collection[str]) -> list[Subscription]:
        subscriptions = self._framework(framework).subscriptions
        for role in roles:
            if role not in subscriptions or not subscriptions[role].subscribed:
                raise InputError(_not_subscribed(framework, role))
        named = (subscriptions[role] for role in roles or subscriptions)
        return [subscription for subscription in named if subscription.subscribed]


def _not_held(subscription: Subscription, agent: Agent, state: str, excess: Bundle) -> str:
    return (
        f'{excess} is not {state} to "{subscription.path}" in the role "{subscription.role.path}" '
        f'on agent "{agent.id}"'
    )


def _not_subscribed(framework: str, role: str) -> str:
    return f'"{framework}" does not subscribe to the role "{role}"'
