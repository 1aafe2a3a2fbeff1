"""Entering jobs in the cluster's ledgers, at once or only when somebody is going to read them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from allocator.engine.cluster import Cluster
from allocator.simulation.tracker import Holdings
from allocator.simulation.workload import Batch, Workload


class Bookings:
    """A round places jobs by its sites, and reads the cluster only to choose between roles. So a
    job that starts and ends with no such choice in between need never be entered at all.

    Invariant: after `settle`, the cluster is as if every job had been entered as it started.
    """

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._is_deferring = False
        self._unbooked: dict[Batch, Holdings] = {}
        self._uncounted: defaultdict[Workload, int] = defaultdict(int)
        """The grants of jobs that ended without being entered."""

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Meanwhile, whoever reads or changes the cluster must call `settle` first."""
        self._is_deferring = True
        try:
            yield
        finally:
            self._is_deferring = False
            self.settle()

    def book(self, batch: Batch, holdings: Holdings) -> None:
        # An executor is given back by the last job under it, which may not be this one.
        if self._is_deferring and not batch.workload.executor:
            self._unbooked[batch] = holdings
        else:
            self._enter(batch, holdings)

    def release(self, batch: Batch, holdings: Holdings) -> None:
        if self._unbooked.pop(batch, None):
            self._uncounted[batch.workload] += len(holdings)
            return
        cluster = self._cluster
        subscriptions = cluster.frameworks[batch.workload.framework].subscriptions
        for role, agent, held in holdings:
            cluster.release(subscriptions[role], cluster.agents[agent], held)

    def settle(self) -> None:
        if self._unbooked:
            for batch, holdings in self._unbooked.items():
                self._enter(batch, holdings)
            self._unbooked.clear()
        if self._uncounted:
            for workload, grants in self._uncounted.items():
                framework = self._cluster.frameworks[workload.framework]
                for ledger in framework.subscriptions[workload.role].held_ledgers:
                    ledger.grants += grants
            self._uncounted.clear()

    def _enter(self, batch: Batch, holdings: Holdings) -> None:
        cluster = self._cluster
        subscriptions = cluster.frameworks[batch.workload.framework].subscriptions
        for role, agent, held in holdings:
            cluster.grant(subscriptions[role], cluster.agents[agent], held)
            cluster.accept(subscriptions[role], cluster.agents[agent], held)
