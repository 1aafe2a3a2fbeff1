"""What each role uses against its quota, and what follows from that for a job."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from typing import Self

from allocator.engine.cluster import Cluster
from allocator.resources import Limits, Quantities
from allocator.resources.lineage import lineage, parent_of, with_ancestors
from allocator.resources.quantities import minus, nonzero, plus, times
from allocator.simulation.overlay import Overlay
from allocator.simulation.workload import Batch

ROOT = ""


def size_of_job(batch: Batch) -> Quantities:
    """What all the tasks of one job ask for."""
    each, gang = batch.job.demand.quantities, batch.gang
    return each if gang == 1 else times(each, gang)


class QuotaLedger:
    """Follows the roles that have a quota, and their ancestors. No other's use matters.

    `used` is reserved plus allocated. A role's `need` is the largest of 0, its guarantee less
    `used`, and the sum of its children's `need`; that of `ROOT` is the last alone.
    """

    def __init__(self, cluster: Cluster) -> None:
        with_quota = [role.path for roles in cluster.roles.with_quota.values() for role in roles]
        paths = with_ancestors(with_quota)
        roles = {path: cluster.roles[path] for path in paths}
        self.limits: dict[str, Limits] = {
            p: role.limits for p, role in roles.items() if role.limits
        }
        self.used = {path: role.consumed for path, role in roles.items()}
        self.unreserved = cluster.headroom()
        """The cluster's free resources that are not reserved."""
        self.guarantees: dict[str, Quantities] = {}
        """A role that has none of its own has the sum of its children's."""
        self.need: dict[str, Quantities] = {ROOT: {}}
        self.promised: dict[str, Quantities] = {ROOT: {}}
        """What `need` would be if nothing were used."""
        self._followed = frozenset(paths)
        self._need_below: dict[str, Quantities] = {path: {} for path in paths}
        guaranteed_below: defaultdict[str, Quantities] = defaultdict(dict)
        promised_below: defaultdict[str, Quantities] = defaultdict(dict)
        for path in reversed(paths):  # Children before their parents.
            parent = parent_of(path)
            self.guarantees[path] = roles[path].guarantees or guaranteed_below[path]
            guaranteed_below[parent] = plus(guaranteed_below[parent], self.guarantees[path])
            self.promised[path] = _largest(self.guarantees[path], promised_below[path])
            promised_below[parent] = plus(promised_below[parent], self.promised[path])
            self.need[path] = {}
            self._update_need(path)
        self.promised[ROOT] = promised_below[ROOT]
        self.guarantees = {path: amounts for path, amounts in self.guarantees.items() if amounts}

    def draft(self) -> Self:
        """A ledger to try charges on, which leaves this one as it is."""
        draft = copy(self)
        draft.used, draft.need = Overlay(self.used), Overlay(self.need)
        draft._need_below = Overlay(self._need_below)
        return draft

    def charge(self, role: str, plain: Quantities, sign: int) -> None:
        """Count unreserved resources as allocated to a role or, with a `sign` of -1, given back."""
        more, less = (plus, minus) if sign > 0 else (minus, plus)
        self.unreserved = less(self.unreserved, plain)
        for path in lineage(role) if self._followed else ():
            if path in self._followed:
                self.used[path] = more(self.used[path], plain)
                self._update_need(path)

    def spare(self, name: str) -> int:
        """What is free and not needed for a guarantee. Below zero, so much has been lent."""
        return self.unreserved.get(name, 0) - self.need[ROOT].get(name, 0)

    def within(self, role: str, size: Quantities, running: bool = False) -> bool:
        """Whether a job of this size is within this role's guarantee."""
        if role not in self.guarantees:
            return False
        used, named = self.used[role], False
        for name, guarantee in self.guarantees[role].items():
            if name in size:
                named = True
                if used.get(name, 0) + (0 if running else size[name]) > guarantee:
                    return False
        return named

    def is_guaranteed(self, waiting: Batch) -> bool:
        size = size_of_job(waiting)
        return any(self.within(role, size) for role in lineage(waiting.role))

    def is_exposed(self, running: Batch, waiting: Batch) -> bool:
        """Whether no guarantee that the waiting job does not share protects the running one."""
        names = running.job.demand.quantities
        return not any(self.within(role, names, True) for role in unshared(running, waiting))

    def may_reclaim(self, waiting: Batch, running: Batch) -> bool:
        own = unshared(waiting, running)
        return bool(own) and self.within(own[-1], size_of_job(waiting))

    def limit_passed(self, role: str, more: Quantities) -> tuple[str, str] | None:
        """A role and a resource whose limit so much more would pass, in the resources named."""
        for path in lineage(role) if self.limits else ():
            for name, limit in self.limits.get(path, {}).items():
                if name in more and self.used[path].get(name, 0) + more[name] > limit:
                    return path, name
        return None

    def excess(self, role: str, used: Quantities) -> Quantities:
        """How much of what a role uses lies beyond the guarantees at and below it."""
        if role not in self.promised:
            return used
        return minus(plus(used, self.need[role]), self.promised[role])

    def _update_need(self, path: str) -> None:
        guarantee, below = self.guarantees.get(path, {}), self._need_below[path]
        before, after = self.need[path], _largest(minus(guarantee, self.used[path]), below)
        self.need[path] = after
        parent = parent_of(path)
        sums = self._need_below if parent else self.need
        sums[parent] = sums[parent] if after == before else plus(minus(sums[parent], before), after)


def unshared(batch: Batch, other: Batch) -> Sequence[str]:
    """The batch's role and those of its ancestors that the other is not under, lowest first."""
    theirs = lineage(other.role)
    return [role for role in lineage(batch.role) if role not in theirs]


def _largest(some: Quantities, others: Quantities) -> Quantities:
    return (
        nonzero(some | {n: max(a, some.get(n, 0)) for n, a in others.items()}) if others else some
    )
