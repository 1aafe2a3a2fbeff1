"""Who holds what, as things stand or as they might; and whether a job can start in that."""

from collections.abc import Iterable, Sequence
from typing import Self

from allocator.engine.cluster import Cluster
from allocator.resources import Quantities
from allocator.resources.kinds import RESERVED, REVOCABLE, SHARED
from allocator.resources.lineage import lineage
from allocator.resources.quantities import minus, plus, total
from allocator.simulation.direct.quota import QuotaLedger, size_of_job
from allocator.simulation.overlay import Overlay
from allocator.simulation.placing.site_list import SiteDraft, SiteList
from allocator.simulation.workload import Assignment, Batch


class Occupancy:
    def __init__(self, sites: SiteList, quota: QuotaLedger, keeps_guarantees: bool) -> None:
        self.sites = sites
        self.quota = quota
        self.keeps_guarantees = keeps_guarantees
        self.idle_reserved: dict[str, Quantities] = {}
        """By each role that has reservations, what is free of them."""
        self.owners: frozenset[str] = frozenset()
        """Those roles."""
        self.is_overdrawn = False
        """Whether any agent has ever held more than it has."""

    def draft(self) -> Self:
        """A copy to start and stop jobs in, which costs only what is changed in it."""
        draft = type(self)(SiteDraft(self.sites), self.quota.draft(), self.keeps_guarantees)
        draft.idle_reserved, draft.owners = Overlay(self.idle_reserved), self.owners
        draft.is_overdrawn = self.is_overdrawn
        return draft

    def recount(self, cluster: Cluster) -> None:
        """Take in the cluster's quota, totals and reservations afresh."""
        self.quota, agents = QuotaLedger(cluster), cluster.agents.values()
        if self.is_overdrawn:
            self.quota.unreserved = total(agent.available.plain_quantities for agent in agents)
        idle: dict[str, Quantities] = {}
        for agent in agents if any(cluster.roles.root.reserved.values()) else ():
            for kind, _ in agent.total.only(RESERVED).without(REVOCABLE | SHARED).items():
                if kind.role and kind.scalar:
                    free = {kind.name: agent.available.get(kind) or 0}
                    idle[kind.role] = plus(idle.get(kind.role, {}), free)
        self.idle_reserved, self.owners = idle, frozenset(idle)

    def post(self, batch: Batch, assignments: Sequence[Assignment], sign: int) -> None:
        """Start a job or, with a `sign` of -1, stop it."""
        quota = self.quota
        elsewhere = self.is_overdrawn and minus(quota.unreserved, self._unreserved_on(assignments))
        for role, plain in self.charges(batch, assignments, sign, note_reservations=True).items():
            quota.charge(role, plain, sign)
        self.sites.post(batch, assignments, sign)
        if elsewhere is not False:  # On an agent that shrank, not all that is given back is free.
            quota.unreserved = plus(elsewhere or {}, self._unreserved_on(assignments))

    def start_of(self, batch: Batch, seed: object) -> list[Assignment] | None:
        """Where the job would run, if it can start."""
        if self.limit_in_the_way(batch):
            return None
        assignments = self.sites.place(batch, seed)
        if assignments is None or self.quota_allows(batch, assignments):
            return assignments
        if self.owners.isdisjoint(lineage(batch.role)):
            return None
        # Reservations are already counted against the quota, so they may serve all the same.
        assignments = self.sites.with_reservations_for(batch).place(batch, seed)
        return assignments if assignments and self.quota_allows(batch, assignments) else None

    def limit_in_the_way(self, batch: Batch) -> tuple[str, str] | None:
        """A role and a resource whose limit stops the job wherever it might be placed."""
        if not self.quota.limits:
            return None
        size = least = size_of_job(batch)
        for owner in self.owners.intersection(lineage(batch.role)):
            least = minus(least, self.idle_reserved[owner])
        return self.quota.limit_passed(batch.role, dict.fromkeys(size, 0) | least)

    def quota_allows(self, batch: Batch, assignments: Sequence[Assignment]) -> bool:
        """Whether running there keeps within the limits, and leaves what `keep` keeps."""
        quota = self.quota
        if not (quota.limits or (self.keeps_guarantees and quota.guarantees)):
            return True
        more = self.charges(batch, assignments, 1).get(batch.role, {})
        return not quota.limit_passed(batch.role, more) and not self.kept_from(batch, more)

    def kept_from(self, batch: Batch, more: Quantities) -> list[str]:
        """The resources in which taking so much would eat into others' unused guarantees."""
        if not self.keeps_guarantees:
            return []
        before, after = self.quota, self.quota.draft()
        after.charge(batch.role, more, 1)
        return [name for name in more if after.spare(name) < min(before.spare(name), 0)]

    def _unreserved_on(self, assignments: Iterable[Assignment]) -> Quantities:
        return total(self.sites.sites[each.agent].free.plain_quantities for each in assignments)

    def charges(
        self,
        batch: Batch,
        assignments: Iterable[Assignment],
        sign: int,
        note_reservations: bool = False,
    ) -> dict[str, Quantities]:
        """The unreserved resources that change hands, by role, with those of executors."""
        framework, held = batch.workload.framework, []
        for each in assignments:
            held.append((batch.job.role, each.held))
            if each.executor:
                executors = self.sites.sites[each.agent].executors
                executor, tasks = executors.get(framework, (each.executor, 0))
                if tasks == (0 if sign > 0 else each.tasks):
                    held.append(executor)
        charges: dict[str, Quantities] = {}
        for role, bundle in held:
            plain = bundle.plain_quantities
            charges[role] = plus(charges[role], plain) if role in charges else plain
            if note_reservations and bundle.traits & RESERVED:
                for kind, amount in bundle.without(REVOCABLE).items():
                    if kind.role in self.owners and kind.scalar and not kind.shared:
                        idle, change = self.idle_reserved[kind.role], {kind.name: amount}
                        self.idle_reserved[kind.role] = (minus if sign > 0 else plus)(idle, change)
        return charges


class UniformOccupancy(Occupancy):
    """Where tasks have a `common_demand`, a job holds just what it asks for, wherever it runs."""

    def post(self, batch: Batch, assignments: Sequence[Assignment], sign: int) -> None:
        self.quota.charge(batch.job.role, size_of_job(batch), sign)
        self.sites.post(batch, assignments, sign)
