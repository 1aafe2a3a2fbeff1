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
        self.lending = LendingTally()
        self.fragmented: Counter[str] = Counter()
        """Amounts times nanoseconds."""
        self._cluster, self._occupancy, self._has_guarantees = cluster, occupancy, has_guarantees
        self._time = 0
        self._excess: Quantities = {}
        self._fragments: Quantities = {}

    def latest(self) -> ClusterBalance:
        quota = self._occupancy.quota
        return ClusterBalance(quota.unreserved, quota.need[ROOT], self._excess, self._fragments)

    def claim(self, role: str) -> tuple[Quantities, Quantities]:
        """A role's need and excess."""
        if not self._has_guarantees:
            return {}, {}
        quota, used = self._occupancy.quota, self._cluster.roles[role].consumed
        return quota.need.get(role, {}), quota.excess(role, used)

    def update(self, changed: Iterable[Workload] | None, is_fragmented: bool) -> None:
        """Call it at the end of a round. None says that any role may have changed."""
        if self._has_guarantees:
            self._update_lending(changed)
        self._fragments = self._free_in_all() if is_fragmented else {}

    def hold_until(self, time: int) -> None:
        nanoseconds, self._time = time - self._time, time
        if self._has_guarantees:
            self.lending.pass_time(nanoseconds)
        for name, amount in self._fragments.items():
            self.fragmented[name] += amount * nanoseconds

    def _update_lending(self, changed: Iterable[Workload] | None) -> None:
        roles, quota = self._cluster.roles, self._occupancy.quota
        self._excess = quota.excess(ROOT, roles.root.consumed)
        self.lending.set_cluster(quota.unreserved, quota.need[ROOT], self._excess)
        touched = {path for workload in changed or () for path in lineage(workload.role)}
        for path in list(roles) if changed is None else touched:
            self.lending.set_role(path, *self.claim(path))

    def _free_in_all(self) -> Quantities:
        in_all = self._occupancy.sites.free_in_all()
        return {name: in_all[name] for name in self._cluster.total if in_all.get(name)}
