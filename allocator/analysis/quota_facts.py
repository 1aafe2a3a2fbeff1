"""The limits and guarantees that bear on one role, as they stand just before a round."""

from functools import reduce
from typing import NamedTuple

from allocator.analysis.judge import DirectJudge, OfferJudge
from allocator.engine.accounts import TreeAccount
from allocator.engine.roles import Role
from allocator.resources import Limits, Quantities
from allocator.resources.lineage import lineage
from allocator.resources.quantities import minus, nonzero, plus
from allocator.simulation.direct.quota import ROOT


class Cap(NamedTuple):
    """A limit that binds the role, and what counts against it."""

    role: str
    limits: Limits
    charged: Quantities
    reserved: Quantities  # Part of what is charged, whether or not it is used.
    promised: Quantities  # To its other branches, under hierarchical quota.
    subroles: dict[str, Quantities]


class Promise(NamedTuple):
    """Another role's guarantee that is not met."""

    role: str
    guarantees: Quantities
    missing: Quantities


class QuotaFacts(NamedTuple):
    caps: list[Cap]
    promises: list[Promise]
    required: Quantities
    headroom: Quantities
    claim: Quantities  # What the role itself may take as guaranteed.


def quota_facts(judge: OfferJudge, role: Role) -> QuotaFacts:
    budget, families = judge.budget, judge.cluster.roles.with_quota
    hierarchical = judge.cluster.config.quota_model == "hierarchical"
    binding = role.lineage if hierarchical else (role,)
    caps = [_cap(judge, above, role) for above in binding if above.limits]
    promises = [
        Promise(other.path, other.guarantees, missing)
        for family in families.values()
        for other in family
        if other not in binding and (missing := minus(other.guarantees, other.offered_or_consumed))
    ]
    return QuotaFacts(caps, promises, budget.required, budget.headroom, budget.terms(role)[0])


def direct_quota_facts(judge: DirectJudge, role: str) -> QuotaFacts:
    quota, roles = judge.occupancy.quota, judge.cluster.roles
    binding = lineage(role)

    def cap(limited: Role) -> Cap:
        subroles = {child.path: child.consumed for child in limited.children}
        used = quota.used[limited.path]
        return Cap(limited.path, limited.limits, used, nonzero(limited.reserved), {}, subroles)

    caps = [cap(roles[path]) for path in binding if path in quota.limits]
    promises = [
        Promise(path, own, missing)
        for path, used in quota.used.items()
        if path not in binding and (missing := minus(own := roles[path].guarantees, used))
    ]
    return QuotaFacts(caps, promises, quota.need[ROOT], quota.unreserved, judge.claim(role))


def _cap(judge: OfferJudge, limited: Role, role: Role) -> Cap:
    promised: Quantities = {}
    account = judge.budget.accounts[role.top]
    if isinstance(account, TreeAccount):
        path = role.lineage[: role.lineage.index(limited) + 1]
        family = judge.cluster.roles.with_quota[role.top]
        branches = {each for other in family for each in other.lineage if each.parent in path}
        promised = reduce(plus, map(account.required_for, branches.difference(path)), {})
    subroles = {child.path: child.offered_or_consumed for child in limited.children}
    charged, reserved = limited.offered_or_consumed, nonzero(limited.reserved)
    return Cap(limited.path, limited.limits, charged, reserved, promised, subroles)
