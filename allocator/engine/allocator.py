"""The allocator as a Mesos master sees it: calls, rounds, and ways to read the state."""

from time import thread_time

from allocator.engine.changes.agent_calls import AgentCalls
from allocator.engine.changes.answer_calls import AnswerCalls
from allocator.engine.changes.framework_calls import FrameworkCalls
from allocator.engine.changes.role_calls import RoleCalls
from allocator.engine.cluster import Cluster
from allocator.engine.config import Config, check_choice, nanoseconds
from allocator.engine.fast import FastEngine
from allocator.engine.literal import LiteralEngine
from allocator.engine.offers import Grants, Round, Stages
from allocator.engine.order import OfferOrder
from allocator.engine.status import FrameworkStatus, RoleStatus
from allocator.resources import Quantities
from allocator.resources.quantities import nonzero

ENGINES = ("fast", "literal")


class Allocator(AgentCalls, AnswerCalls, FrameworkCalls, RoleCalls):
    """One method for each call of a trace. A bad call raises `InputError` and changes nothing."""

    def __init__(self, config: Config | None = None, engine: str = "fast") -> None:
        config = config or Config()
        config.check()
        check_choice("the engine", engine, ENGINES)
        self.cluster = Cluster(config)
        self._engine = (FastEngine if engine == "fast" else LiteralEngine)(self.cluster)
        self._interval = nanoseconds(config.allocation_interval)

    def advance(self, seconds: float) -> None:
        self.cluster.advance(nanoseconds(seconds))

    def allocate(self) -> Round:
        """Run one round. It is timed in CPU time, to which a busy machine adds nothing."""
        started = thread_time()
        grants = Grants(self.cluster)
        stages = self.open_round(grants)
        prepared = thread_time()
        stages.serve_guarantees()
        served = thread_time()
        stages.share_remainder()
        shared = thread_time()
        offers = grants.merge_by_recipient()
        inverse_offers = self.cluster.maintenance.make_inverse_offers(self.cluster.now)
        del grants, stages  # Freeing them is part of the round's cost.
        ended = thread_time()
        seconds = {
            "prepare": prepared - started,
            "guarantees": served - prepared,
            "remainder": shared - served,
            "collect": ended - shared,
        }
        return Round(offers, inverse_offers, ended - started, seconds)

    def open_round(self, grants: Grants) -> Stages:
        """The two stages, for an explanation that needs to watch each grant being made."""
        return self._engine.open_round(grants)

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
        changed = cluster.changed_roles | {
            subscription.role for subscription in cluster.changed_subscriptions
        }
        cluster.changed_roles.clear()
        cluster.changed_subscriptions.clear()
        return sorted({above.path for role in changed for above in role.lineage[:-1]})

    def role_order(self) -> list[str]:
        return [role.path for role in OfferOrder(self.cluster).roles()]

    def headroom(self) -> tuple[Quantities, Quantities]:
        """The headroom that is available, and the headroom that missing guarantees require."""
        return self.cluster.headroom(), self._engine.required_headroom()
