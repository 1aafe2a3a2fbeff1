"""The tree down which the next job is chosen, and the sorter's key of each of its nodes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import log

from allocator.engine.cluster import Cluster
from allocator.engine.fairness import Contender, ShareBasis
from allocator.engine.seeded_random import PRIME, ticket
from allocator.engine.sorters import SortKey, no_key
from allocator.resources.lineage import parent_of
from allocator.simulation.direct.bookings import Bookings
from allocator.simulation.direct.hdrf import HierarchicalShares
from allocator.simulation.direct.past_usage import UsageOnDemand
from allocator.simulation.workload import Batch, Workload


class Node:
    """A role, the frameworks of a role taken together, or one framework in one role."""

    __slots__ = ("children", "depth", "is_role", "lineage", "role", "workload")

    def __init__(
        self, parent: Node | None, role: str, is_role: bool, workload: Workload | None = None
    ) -> None:
        self.role, self.is_role, self.workload = role, is_role, workload
        self.children: list[Node] = []
        self.lineage: tuple[Node, ...] = (*parent.lineage, self) if parent else ()
        """From the top level down to this node."""
        self.depth = len(self.lineage) - 1
        if parent:
            parent.children.append(self)

    @property
    def name(self) -> str:
        if self.workload:
            return f"{self.role}/./{self.workload.framework}"
        return self.role if self.is_role else f"{self.role}/."


class Ranking:
    """Keys are asked for only among siblings that both lead to a waiting job."""

    def __init__(self, cluster: Cluster, bookings: Bookings, workloads: Iterable[Workload]) -> None:
        self._cluster, self._bookings = cluster, bookings
        self.sorter = cluster.sorter
        self.root = Node(None, "", True)
        self.roles = {"": self.root}
        own: dict[str, Node] = {}
        self.leaves: dict[Workload, Node] = {}
        self.workloads_of: defaultdict[str, list[Workload]] = defaultdict(list)
        for workload in workloads:
            self.workloads_of[workload.framework].append(workload)
            if (role := workload.role) not in own:
                own[role] = Node(self._role(role), role, False)
            self.leaves[workload] = Node(own[role], role, False, workload)
        self._wanted: defaultdict[Workload, Counter[frozenset[str]]] = defaultdict(Counter)
        self._shares: HierarchicalShares | None = None
        self._basis: ShareBasis = cluster.share_basis
        self._seed: object = None
        self._usage: UsageOnDemand | None = None
        if cluster.usage:
            cluster.usage = self._usage = UsageOnDemand(cluster.roles, cluster.config.half_life)

    @property
    def is_stable(self) -> bool:
        """Whether a key lasts until its own node's holdings change, or `rescale` is called."""
        return not (self.sorter.drawn or self.sorter.needs_history or self.sorter.name == "hdrf")

    @property
    def has_no_keys(self) -> bool:
        """Whether all siblings always tie, so that age alone decides."""
        return self.sorter.key is no_key and self.is_stable

    def rescale(self) -> None:
        """The cluster's total has changed."""
        self._basis = self._cluster.share_basis
        if self._usage:
            self._usage.note(None)

    def note_holdings(self, batch: Batch) -> None:
        """It has started or stopped. Its executor may be held in any of its framework's roles."""
        if self._usage:
            framework = self._cluster.frameworks[batch.workload.framework]
            for role in framework.subscriptions if batch.workload.executor else [batch.role]:
                self._usage.note(framework.subscriptions[role])

    def note_waiting(self, batch: Batch, sign: int) -> None:
        if self.sorter.name == "hdrf":
            self._wanted[batch.workload][frozenset(batch.job.demand.quantities)] += sign

    def refresh(self, seed: object) -> None:
        """Call it at the start of a round, and whenever a job has started or stopped."""
        self._shares, self._seed = None, seed

    def key(self, node: Node) -> SortKey:
        contender = self.contender(node)
        if self.sorter.drawn:
            # Of exponential waits, each with its weight as its rate, the shortest is a fair draw.
            return -log(ticket(f"{self._seed}/{node.name}") / PRIME) / contender.weight
        if self.sorter.name == "hdrf":
            self._shares = self._shares or HierarchicalShares(self, self._cluster, self._wanted)
            return self._shares.of(node)
        if self._usage:
            owner = (node.workload.framework, node.role) if node.workload else (node.name, "")
            self._usage.bring_up(contender, owner)
        return self.sorter.key(contender, self._basis)

    def contender(self, node: Node) -> Contender:
        self._bookings.settle()
        role = self._cluster.roles[node.role]
        if node.workload:
            framework = self._cluster.frameworks.get(node.workload.framework)
            return framework.subscriptions[node.role] if framework else Contender(node.name)
        return role if node.is_role else role.stand_in or role

    def _role(self, path: str) -> Node:
        if path not in self.roles:
            self.roles[path] = Node(self._role(parent_of(path)), path, True)
        return self.roles[path]
