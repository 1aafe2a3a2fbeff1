"""Counting the steps that Mesos takes on one agent in one stage."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.frameworks import Subscription
from allocator.engine.mesos_cost.work import MesosWork
from allocator.engine.order import GUARANTEES
from allocator.engine.roles import Role
from allocator.engine.rules import admits, big_enough, blocking_filter
from allocator.resources import Bundle
from allocator.resources.kinds import RESERVED, SHARED


@dataclass
class AgentVisit:
    """An agent as a stage reached it, and what the stage then granted there."""

    agent: Agent
    stage: int
    free: Bundle
    roles: Sequence[Role]
    """In offer order."""
    unmet: Collection[Role]
    """The roles that are short of a guarantee."""
    grants: dict[Subscription, Bundle] = field(default_factory=dict)
    orders: dict[Role, Sequence[Subscription]] = field(default_factory=dict)
    """Of the frameworks in the roles that were granted something. Elsewhere order is no matter."""


def count_steps(
    cluster: Cluster, visit: AgentVisit, eligible: Mapping[Role, Sequence[Subscription]]
) -> MesosWork:
    """Follows Mesos's loops. It cuts no offer, since the grants say what came of each cut.

    Cost: O(roles + frameworks) at most, as for Mesos.
    """
    agent, free, grants = visit.agent, visit.free, visit.grants
    steps: Counter[str] = Counter(roles_listed=len(visit.roles))
    visited = listed = passed = 0
    reaches_cut: dict[Hashable, bool] = {}
    for role in visit.roles:
        visited += 1
        if visit.stage == GUARANTEES and not (role.guarantees or role in visit.unmet):
            continue
        if not free:
            break
        if visit.stage == GUARANTEES and role not in visit.unmet:
            continue
        frameworks = visit.orders.get(role) or eligible.get(role, ())
        listed += len(frameworks)
        usable = free.usable_by(role.path) if frameworks else free
        for each in frameworks:
            if not usable:
                passed += 1
                break
            alike = usable, id(each.minimum), id(each.constraints), each.framework.capabilities
            if alike not in reaches_cut:
                is_admitted = admits(cluster.config, each, agent)
                reaches_cut[alike] = is_admitted and big_enough(usable, each.minimum)
            if each in grants:
                _count_cut(steps, "granted", usable)
                free -= grants[each].without(SHARED)
                usable = free.usable_by(role.path)
            elif not reaches_cut[alike]:
                passed += 1
            else:
                refused = agent in each.filters and blocking_filter(each, agent, usable)
                _count_cut(steps, "refused" if refused else "quota", usable)
    return MesosWork(
        roles_visited=visited, frameworks_listed=listed, frameworks_passed=passed, **steps
    )


def _count_cut(steps: Counter[str], outcome: str, usable: Bundle) -> None:
    unreserved = len(usable.unreserved) if usable.traits & RESERVED else len(usable)
    steps[f"{outcome}_cuts"] += 1
    steps[f"{outcome}_resources"] += unreserved
    steps["reserved_in_cuts"] += len(usable) - unreserved
