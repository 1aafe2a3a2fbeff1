"""Finding the sites where a task fits, best first, without looking at the others."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from allocator.engine.placements import Placement, same_for_all
from allocator.resources import Quantities
from allocator.resources.kinds import RESERVED
from allocator.scenario.demand import Demand
from allocator.simulation.bitsets import Bits, Column, bits_of, members, sortable
from allocator.simulation.placing.site_list import Ranked, SiteList
from allocator.simulation.placing.sites import Site, admits
from allocator.simulation.workload import Assignment, Batch, TaskCounts

UNRESTRICTED = (None, True, True, False, False, False)
"""The restrictions of a job that fits wherever its amounts do."""


class AmountIndex:
    """Some amounts for each position, and which positions have at least so much."""

    def __init__(self) -> None:
        self.present: Bits = 0
        self._amounts: dict[int, Quantities] = {}
        self._columns: defaultdict[str, Column] = defaultdict(Column)

    def __getitem__(self, position: int) -> Quantities:
        return self._amounts.get(position, {})

    def set(self, position: int, amounts: Quantities) -> None:
        before, bit = self[position], 1 << position
        for name in before.keys() | amounts.keys():
            if (old := before.get(name, 0)) != (new := amounts.get(name, 0)):
                self._columns[name].change(bit, old, new)
        if bool(before) != bool(amounts):
            self.present ^= bit
        self._amounts[position] = amounts

    def covering(self, wanted: Quantities) -> Bits:
        found = self.present
        for name, amount in wanted.items():
            found = found and self._columns[name].at_least(amount, found)
        return found


class SiteIndex(SiteList):
    """Keeps the sites' free amounts and placement keys in columns, by position.

    Invariant: the columns are true of every site that is not in `_stale`, and a site that is in
    `_misfits` for some jobs has not grown since one of them failed to fit there.

    Cost: a query takes a few dozen operations on sets of sites, after catching up with those
    that changed.
    """

    def __init__(
        self, placement: Placement, largest: Quantities, agents: Sequence[str], counts: TaskCounts
    ) -> None:
        super().__init__(placement, largest, agents, counts)
        self.traits = 0
        """Those of all the resources that any site has ever had."""
        self.grown: dict[str, None] = {}
        """Agents that may take more than they did. Whoever reads this clears it."""
        self._amounts = AmountIndex()
        self._keys = Column()
        self._key_of: dict[int, int] = {}
        self._is_sorted = placement.ignores_task and placement.key is not same_for_all
        self._stale: set[int] = set()
        self._admitting: dict[Hashable, Bits] = {}
        self._misfits: dict[Hashable, Bits] = {}
        self._reopened: Bits = 0
        self._free: dict[int, Quantities] = {}
        self._free_in_all: defaultdict[str, int] = defaultdict(int)
        self._hostnames_are_ids = True

    def put(self, site: Site, grown: bool) -> None:
        self.sites[site.agent.id] = site
        self._stale.add(site.position)
        if grown:
            self.grown[site.agent.id] = None
            self.traits |= site.agent.traits
            self._hostnames_are_ids &= site.agent.hostname == site.agent.id
            if self._misfits:
                self._reopened |= 1 << site.position

    def drop(self, agent: str) -> None:
        self._stale.add(self.sites.pop(agent).position)

    def post(self, batch: Batch, assignments: Sequence[Assignment], sign: int) -> None:
        super().post(batch, assignments, sign)
        caps = batch.job.spec.max_per
        if sign < 0 and caps and not (self._hostnames_are_ids and caps.keys() == {"@hostname"}):
            self._misfits.clear()  # Other agents of the rack have room again too.

    def forget_agents(self) -> None:
        """Call it when agents join, or their attributes or activity change."""
        self._admitting.clear()
        self._misfits.clear()

    def free_in_all(self) -> Quantities:
        if self._stale:
            self._catch_up()
        return self._free_in_all

    def admitting(self, batch: Batch) -> Bits:
        """At least the sites that the job's constraints allow."""
        if not (batch.job.spec.constraints or batch.workload.constraints):
            return -1
        key = constraints_of(batch)
        if key not in self._admitting:
            sites = self.sites.values()
            self._admitting[key] = bits_of(s.position for s in sites if admits(batch, s.agent))
        return self._admitting[key]

    def may_hold(self, demand: Demand) -> bool:
        """False only if no site has the amounts."""
        self._catch_up()
        return bool(self._amounts.covering(demand.quantities))

    def candidates(self, batch: Batch) -> Iterator[Site]:
        return (self.sites[self.agents[position]] for position in members(self._covering(batch)))

    def ranked(self, batch: Batch) -> Iterator[Ranked]:
        if not self.placement.ignores_task:
            yield from super().ranked(batch)
            return
        left = self._covering(batch)
        if left and self._misfits:
            left &= ~self._misfits.get(self._misfit_key(batch), 0)
        while left:
            best = self._keys.lowest(left)[0] if self._is_sorted and left & left - 1 else left
            left ^= best
            for position in members(best):
                yield self.rank(self.sites[self.agents[position]])

    def rule_out(self, batch: Batch, site: Site) -> None:
        key = self._misfit_key(batch)
        self._misfits[key] = self._misfits.get(key, 0) | 1 << site.position

    def restrictions_of(self, batch: Batch) -> Hashable:
        """Equal for jobs that fit in the same places if they are of the same size."""
        job, workload, demand = batch.job, batch.workload, batch.job.demand
        return (
            constraints_of(batch),
            demand.is_simple or (demand.disk, demand.accepts),
            len(demand.quantities) == len(demand.resources) or demand,
            bool(self.traits & RESERVED) and job.role,
            bool(workload.executor or job.spec.max_per) and workload.framework,
            bool(job.spec.max_per) and (job.entry,),
        )

    def _misfit_key(self, batch: Batch) -> Hashable:
        return batch.job.demand, self.restrictions_of(batch)

    def _covering(self, batch: Batch) -> Bits:
        if self._stale:
            self._catch_up()
        return self._amounts.covering(batch.job.demand.quantities) & self.admitting(batch)

    def _catch_up(self) -> None:
        for position in self._stale:
            site = self.sites.get(self.agents[position])
            in_use = site is not None and site.agent.active
            self._amounts.set(position, site.amounts if site and in_use else {})
            for name, amount in self._free.get(position, {}).items():
                self._free_in_all[name] -= amount
            self._free[position] = site.sizes if site and in_use else {}
            for name, amount in self._free[position].items():
                self._free_in_all[name] += amount
            if site and self._is_sorted:
                key = sortable(self.rank(site)[0])
                self._keys.change(1 << position, self._key_of.get(position, 0), key)
                self._key_of[position] = key
        self._stale.clear()
        if self._reopened:
            kept = ((key, sites & ~self._reopened) for key, sites in self._misfits.items())
            self._misfits, self._reopened = {key: sites for key, sites in kept if sites}, 0


def constraints_of(batch: Batch) -> Hashable:
    own, of_framework = batch.job.spec.constraints, batch.workload.constraints
    if not (own or of_framework):
        return None
    return tuple(map(tuple, of_framework)), tuple(map(tuple, batch.job.spec.constraint_groups()))
