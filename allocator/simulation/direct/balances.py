"""What is lent and what is fragmented: from the end of each round, and summed over the run."""

from collections import Counter
from collections.abc import Iterable

from allocator.engine.cluster import Cluster
from allocator.resources import Quantities
from allocator.resources.lineage import lineage
from allocator.simulation.direct.occupancy import Occupancy
from allocator.simulation.direct.quota import ROOT
from allocator.simulation.lending import LendingTally
from allocator.simulation.scheduling import ClusterBalance
from allocator.simulation.workload import Workload


class Balances:
    def __init__(self, cluster: Cluster, occupancy: Occupancy, has_guarantees: bool) -> None:
        self.latest = ClusterBalance({}, {})
        self.lending = LendingTally()
        self.fragmented: Counter[str] = Counter()
        """Amounts times nanoseconds."""
        self._cluster, self._occupancy, self._has_guarantees = cluster, occupancy, has_guarantees
        self._time = 0

    def claim(self, role: str) -> tuple[Quantities, Quantities]:
        """A role's need and excess."""
        if not self._has_guarantees:
            return {}, {}
        quota, used = self._occupancy.quota, self._cluster.roles[role].consumed
        return quota.need.get(role, {}), quota.excess(role, used)

    def update(self, changed: Iterable[Workload] | None, is_fragmented: bool) -> None:
        """Call it at the end of a round. None says that any role may have changed."""
        cluster, quota, excess, free = self._cluster, self._occupancy.quota, {}, {}
        if self._has_guarantees:
            excess = quota.excess(ROOT, cluster.roles.root.consumed)
            self.lending.set_cluster(quota.unreserved, quota.need[ROOT], excess)
            touched = {path for workload in changed or () for path in lineage(workload.role)}
            for path in list(cluster.roles) if changed is None else touched:
                self.lending.set_role(path, *self.claim(path))
        if is_fragmented:
            in_all = self._occupancy.sites.free_in_all()
            free = {name: in_all[name] for name in cluster.total if in_all.get(name)}
        self.latest = ClusterBalance(quota.unreserved, quota.need[ROOT], excess, free)

    def hold_until(self, time: int) -> None:
        nanoseconds, self._time = time - self._time, time
        self.lending.pass_time(nanoseconds)
        for name, amount in self.latest.fragmented.items():
            self.fragmented[name] += amount * nanoseconds
