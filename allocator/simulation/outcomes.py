"""From the tallies of a finished run to its figures."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from allocator.resources import Quantities
from allocator.resources.lineage import lineage, parent_of, with_ancestors
from allocator.simulation.result import ClusterOutcome, Outcome
from allocator.simulation.scheduling import Scheduling
from allocator.simulation.waits import JobFigures, tally_jobs
from allocator.simulation.workload import Workload
from allocator.statistics import jain_index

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
        self._scheduling = scheduling
        scheduling.close()
        self._jobs = tally_jobs(scheduling.jobs.log, scheduling.shortest_run)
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
        jobs, scheduling = self._jobs_of(self._workloads), self._scheduling
        ended, fragmented = whole.finished and not self._unfinished, scheduling.fragmented()
        lost = sorted(scheduling.jobs.lost_work.items())
        return ClusterOutcome(
            **{
                name: getattr(whole, name)
                for name in Outcome._fields
                if name in ClusterOutcome._fields
            },
            utilisation=_rounded(used),
            makespan=round(self._last_ending, DECIMALS) if ended else None,
            slowdown=jobs.slowdown,
            fairness=self._fairness(),
            lost_work={name: round(amount / 1e12, 3) for name, amount in lost if amount},
            fragmentation=None if fragmented is None else _rounded(self._parts(fragmented)),
            recorded=jobs.against_recorded(),
        )

    def _outcome(self, workloads: Sequence[Workload]) -> Outcome:
        jobs = self._jobs_of(workloads)
        first_offers = [each.first_offer_round for each in workloads if each.first_offer_round]
        waits, recorded = jobs.waits_summary(), jobs.recorded_summary()
        return Outcome(
            launched=sum([each.launched for each in workloads]),
            pending=sum([each.pending for each in workloads]),
            finished=sum([each.finished for each in workloads]),
            offers=sum([each.offers for each in workloads]),
            first_offer_round=min(first_offers, default=None),
            median_wait=waits and waits["median"],
            p95_wait=waits and waits["p95"],
            share=round(self._share(workloads), DECIMALS),
            jobs=jobs.count,
            mean_wait=waits and waits["mean"],
            bounded_slowdown=jobs.bounded_slowdown,
            restarts=sum([each.restarts for each in workloads]),
            evictions=sum([each.evictions for each in workloads]),
            requeued=sum([each.requeued for each in workloads]),
            lost_seconds=round(sum([each.lost_seconds for each in workloads], 0.0), DECIMALS),
            recorded_median_wait=recorded and recorded["median"],
            recorded_p95_wait=recorded and recorded["p95"],
        )

    def _jobs_of(self, workloads: Iterable[Workload]) -> JobFigures:
        found = (self._jobs.get((each.framework, each.role)) for each in workloads)
        return JobFigures.of_all(filter(None, found))

    def _parts(self, amounts: Quantities) -> dict[str, float]:
        """Amounts times nanoseconds, as parts of all that the cluster had over the run."""
        return {n: amounts.get(n, 0) / whole for n, whole in self._capacity.items() if whole}

    def _parts_used(self, workloads: Iterable[Workload]) -> dict[str, float]:
        usage: Quantities = {}
        for workload in workloads:
            for name, amount in workload.usage.items():
                usage[name] = usage.get(name, 0) + amount
        return self._parts(usage)

    def _share(self, workloads: Iterable[Workload]) -> float:
        parts = self._parts_used(workloads).items()
        return max([part for name, part in parts if name not in self._excluded], default=0.0)

    def _fairness(self) -> float | None:
        """Jain's index over the roles that had tasks; over its frameworks, if only one had."""
        by_role = defaultdict(list)
        for workload in self._workloads:
            if (workload.framework, workload.role) in self._jobs:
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


def _rounded(parts: dict[str, float]) -> dict[str, float]:
    return {name: round(part, DECIMALS) for name, part in sorted(parts.items())}
