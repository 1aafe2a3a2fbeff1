"""Dynamic H-DRF, from "Hierarchical Scheduling for Diverse Datacenter Workloads" (SoCC 2013).

Under plain DRF, a parent whose one child holds all the GPUs has a share of 100%, so its other
child never gets a cpu. H-DRF leaves out resources that are used up, and counts no child that
still wants more for any more than the least served of those.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from allocator.engine.cluster import Cluster
from allocator.simulation.workload import Workload

if TYPE_CHECKING:
    from allocator.simulation.direct.ranking import Node, Ranking


class Consumption(NamedTuple):
    shares: Mapping[str, float]
    key: float
    """The largest of `shares`, divided by the weight."""
    can_grow: bool
    """Whether a job waits below it that needs nothing which is used up."""


class HierarchicalShares:
    """Holds for one state of the cluster. Cost: O(roles + frameworks)."""

    def __init__(
        self, ranking: Ranking, cluster: Cluster, wanted: Mapping[Workload, Counter[frozenset[str]]]
    ) -> None:
        self._ranking, self._cluster, self._wanted = ranking, cluster, wanted
        held, excluded = cluster.roles.root.held.quantities, cluster.config.fairness_exclude
        self._used_up = {
            name for name, total in cluster.total.items() if held.get(name, 0) >= total
        }
        self._counted = cluster.total.keys() - self._used_up - set(excluded)
        self._known: dict[Node, Consumption] = {}

    def of(self, node: Node) -> float:
        return self._consumption(node).key

    def _consumption(self, node: Node) -> Consumption:
        if node not in self._known:
            shares, can_grow = self._of_framework(node) if node.workload else self._of_parent(node)
            weight = self._cluster.roles[node.role].weight if node.is_role else 1.0
            key = max(shares.values(), default=0.0) / weight
            self._known[node] = Consumption(shares, key, can_grow)
        return self._known[node]

    def _of_framework(self, node: Node) -> tuple[Mapping[str, float], bool]:
        assert node.workload
        held, total = self._ranking.contender(node).held.quantities, self._cluster.total
        framework = self._cluster.frameworks.get(node.workload.framework)
        wanted = +self._wanted.get(node.workload, Counter())
        is_active = framework is not None and framework.active
        can_grow = is_active and any(map(self._used_up.isdisjoint, wanted))
        return {name: held[name] / total[name] for name in self._counted if name in held}, can_grow

    def _of_parent(self, node: Node) -> tuple[Mapping[str, float], bool]:
        children = [self._consumption(child) for child in node.children]
        least = min((child.key for child in children if child.can_grow), default=None)
        shares: defaultdict[str, float] = defaultdict(float)
        for child in children:
            scale = least / child.key if child.can_grow and child.key and least is not None else 1
            for name, share in child.shares.items():
                shares[name] += share * scale
        return shares, least is not None
