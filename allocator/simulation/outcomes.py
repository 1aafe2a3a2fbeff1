"""From the tallies of a finished run to its figures."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import Any

from allocator.resources import Quantities
from allocator.resources.lineage import lineage, parent_of, with_ancestors
from allocator.simulation.result import ClusterOutcome, Outcome
from allocator.simulation.scheduling import Scheduling
from allocator.simulation.workload import Workload
from allocator.statistics import jain_index, percentile

DECIMALS = 6


class Tally:
    """Closes every framework's accounts, and sums them by framework, by role and in all."""

    def __init__(self, scheduling: Scheduling[Any], totals: list[tuple[int, Quantities]]) -> None:
        plan, allocator, tenants = scheduling.plan, scheduling.allocator, scheduling.tenants
        self._allocator = allocator
        self._tenants = tenants
        self._excluded = plan.config.fairness_exclude
        self._last_ending = scheduling.jobs.last_ending
        self._unfinished = any(each.has_work_to_finish for each in tenants.values())
        for tenant in tenants.values():
            scheduling.close_accounts(tenant, scheduling.end, plan.duration)
        self._workloads = [w for each in tenants.values() for w in each.workloads.values()]
        self._roles = with_ancestors(
            [*plan.roles, *allocator.cluster.roles, *(each.role for each in self._workloads)]
        )
        self._capacity: Counter[str] = Counter()
        self.total: Counter[str] = Counter()
        for (start, total), (end, _) in pairwise([*totals, (scheduling.end, {})]):
            self.total |= Counter(total)
            self._capacity.update({name: amount * (end - start) for name, amount in total.items()})
        self.offers = sum(each.offers for each in self._workloads)

    def frameworks(self) -> dict[str, Outcome]:
        return {
            name: self._outcome(list(tenant.workloads.values()))
            for name, tenant in self._tenants.items()
        }

    def roles(self) -> dict[str, Outcome]:
        below: dict[str, list[Workload]] = {path: [] for path in self._roles}
        for workload in self._workloads:
            for path in lineage(workload.role):
                below[path].append(workload)
        return {path: self._outcome(workloads) for path, workloads in below.items()}

    def consumed(self) -> dict[str, Quantities]:
        return {path: self._allocator.role_status(path).consumed for path in self._roles}

    def cluster(self) -> ClusterOutcome:
        whole, used = self._outcome(self._workloads), self._parts_used(self._workloads)
        timed = sum(each.timed_jobs for each in self._workloads)
        slowdowns = sum(each.slowdowns for each in self._workloads)
        ended = whole.finished and not self._unfinished
        return ClusterOutcome(
            whole.launched,
            whole.pending,
            whole.finished,
            whole.median_wait,
            whole.p95_wait,
            utilisation={name: round(part, DECIMALS) for name, part in sorted(used.items())},
            makespan=round(self._last_ending, DECIMALS) if ended else None,
            slowdown=round(slowdowns / timed, DECIMALS) if timed else None,
            fairness=self._fairness(),
        )

    def _outcome(self, workloads: Sequence[Workload]) -> Outcome:
        waits = sorted(chain.from_iterable([each.waits for each in workloads]))
        first_offers = [each.first_offer_round for each in workloads if each.first_offer_round]
        return Outcome(
            launched=sum([each.launched for each in workloads]),
            pending=sum([each.pending for each in workloads]),
            finished=sum([each.finished for each in workloads]),
            offers=sum([each.offers for each in workloads]),
            first_offer_round=min(first_offers, default=None),
            median_wait=round(percentile(waits, 0.5), DECIMALS) if waits else None,
            p95_wait=round(percentile(waits, 0.95), DECIMALS) if waits else None,
            share=round(self._share(workloads), DECIMALS),
        )

    def _parts_used(self, workloads: Iterable[Workload]) -> dict[str, float]:
        usage = dict.fromkeys(self._capacity, 0)
        for workload in workloads:
            for name, amount in workload.usage.items():
                usage[name] = usage.get(name, 0) + amount
        return {name: usage[name] / whole for name, whole in self._capacity.items() if whole}

    def _share(self, workloads: Iterable[Workload]) -> float:
        parts = self._parts_used(workloads).items()
        return max([part for name, part in parts if name not in self._excluded], default=0.0)

    def _fairness(self) -> float | None:
        """Jain's index over the roles that had tasks; over its frameworks, if only one had."""
        by_role = defaultdict(list)
        for workload in self._workloads:
            if workload.waits or workload.usage:
                by_role[workload.role].append(workload)
        if len(by_role) == 1:
            shares = [self._share([each]) for each in next(iter(by_role.values()))]
        else:
            due = self._entitlements(by_role.keys())
            shares = [self._share(each) / due[path] for path, each in by_role.items()]
        return round(jain_index(shares), DECIMALS) if any(shares) else None

    def _entitlements(self, busy: Iterable[str]) -> dict[str, float]:
        """The part of the cluster that the final weights give each busy role's own frameworks."""
        rivals = defaultdict(float, dict.fromkeys(busy, 1.0))  # a role's own frameworks weigh 1
        tree = {path: self._allocator.role_status(path).weight for path in with_ancestors(rivals)}
        for path, weight in tree.items():
            rivals[parent_of(path)] += weight
        subtree = {"": 1.0}
        for path, weight in tree.items():
            subtree[path] = subtree[parent_of(path)] * weight / rivals[parent_of(path)]
        return {path: subtree[path] / rivals[path] for path in tree}
