"""What a job could reclaim from other top-level roles, agent by agent.

A job that cannot reclaim enough finds that out only by taking away every job that it may, and
would do so again in every round. But which jobs a role would give up does not depend on who asks.
So they are worked out once for each change in that role, and kept by agent.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import heapify, heappop, heapreplace

from sortedcontainers import SortedKeyList

from allocator.resources import Quantities
from allocator.resources.lineage import lineage, top_of
from allocator.resources.quantities import covers, plus
from allocator.simulation.bitsets import Bits, members
from allocator.simulation.direct.dispatcher import victim_order
from allocator.simulation.direct.fast.queues import Queues
from allocator.simulation.direct.fast.space import largest_amounts
from allocator.simulation.direct.fast.victims import VictimIndex
from allocator.simulation.direct.occupancy import Occupancy
from allocator.simulation.placing.site_index import AmountIndex, SiteIndex
from allocator.simulation.workload import Batch

FEW_AGENTS = 64
"""Up to here it is quicker to gather the agents' jobs than to pick them from all."""


class Reclaimable:
    """Invariant, once caught up: `_by_role` has, for each top-level role, the jobs that an outsider
    would take from it if it took all it could; and `_reach` what each agent would then have free.
    """

    def __init__(
        self, occupancy: Occupancy, sites: SiteIndex, victims: VictimIndex, queues: Queues
    ) -> None:
        self._occupancy, self._sites = occupancy, sites
        self._victims, self._queues = victims, queues
        self._by_role: dict[str, set[Batch]] = {}
        self._by_agent: defaultdict[str, dict[Batch, dict[str, int]]] = defaultdict(dict)
        self._in_order = SortedKeyList(key=victim_order)
        self._reach = AmountIndex()
        self._stale_roles = set(victims.by_top)
        self._stale_agents = set(sites.sites)
        self._out_of_reach: Bits = 0

    def note(self, batch: Batch) -> None:
        """It has started or stopped."""
        self._stale_roles.add(top_of(batch.role))
        self._stale_agents.update(batch.agents)

    def out_of_reach(self) -> Bits:
        """Queues that are known to lack space however much they reclaim."""
        if self._out_of_reach:
            self._catch_up()
        return self._out_of_reach

    def victims_for(self, job: Batch, fail_with: Bits) -> Iterator[Batch]:
        """In order, those on agents that could come to hold a task. No others make a difference."""
        self._catch_up()
        sites, wanted = self._sites, job.job.demand.quantities
        useful = self._reach.covering(wanted) & sites.admitting(job)
        count, gang = useful.bit_count(), job.gang
        if count < gang and wanted:
            reaches = (self._reach[position] for position in members(useful))
            if sum(min(each[n] // a for n, a in wanted.items()) for each in reaches) < gang:
                self._out_of_reach |= fail_with
                return iter(())
        victims = self._running_on(useful, top_of(job.role))
        has_gangs = self._queues.gangs.values != [1]
        return victims if has_gangs else self._once_enough(victims, wanted)

    def _running_on(self, useful: Bits, own: str) -> Iterator[Batch]:
        """In order, the jobs on these agents that the other top-level roles would give up."""
        sites = self._sites
        if useful.bit_count() <= FEW_AGENTS:
            found = {each for n in members(useful) for each in self._by_agent[sites.agents[n]]}
            return iter(sorted((b for b in found if top_of(b.role) != own), key=victim_order))
        return (
            batch
            for batch in self._in_order
            if any(useful >> sites.sites[agent].position & 1 for agent in batch.agents)
            and top_of(batch.role) != own
        )

    def _once_enough(self, victims: Iterable[Batch], wanted: Quantities) -> Iterator[Batch]:
        """Holds back an agent's victims until they add up to a task there.

        Where every job is one task, those on any other agent would only be put back again.
        """
        freed: dict[str, Quantities] = {}
        held_back: defaultdict[str, list[Batch]] = defaultdict(list)
        for victim in victims:
            agent = victim.assignments[0].agent
            before = freed.get(agent) or self._sites.sites[agent].sizes
            freed[agent] = plus(before, self._by_agent[agent][victim])
            held_back[agent].append(victim)
            if covers(freed[agent], wanted):
                yield from held_back.pop(agent)

    def _catch_up(self) -> None:
        for top in self._stale_roles:
            before, after = self._by_role.get(top, set()), set(self._given_up_by(top))
            self._by_role[top] = after
            for batch in before - after:
                self._in_order.remove(batch)
                for agent in batch.agents:
                    del self._by_agent[agent][batch]
                    self._stale_agents.add(agent)
            for batch in after - before:
                self._in_order.add(batch)
                for each in batch.assignments:
                    self._by_agent[each.agent][batch] = each.held.sizes()
                    self._stale_agents.add(each.agent)
        grown = []
        for site in filter(None, map(self._sites.get, self._stale_agents)):
            before_change, reach = self._reach[site.position], site.sizes
            for held in self._by_agent[site.agent.id].values():
                reach = plus(reach, held)
            self._reach.set(site.position, reach if site.agent.active else {})
            if any(amount > before_change.get(name, 0) for name, amount in reach.items()):
                grown.append(reach)
        if grown and self._out_of_reach:
            self._out_of_reach &= self._queues.too_large(self._queues.tasks, largest_amounts(grown))
        self._stale_roles.clear()
        self._stale_agents.clear()

    def _given_up_by(self, top: str) -> Iterator[Batch]:
        quota = self._occupancy.quota.draft()
        heap = [(group.jobs[0], 0, group) for group in self._victims.by_top[top] if group.jobs]
        heapify(heap)
        while heap:
            (_, batch), index, group = heap[0]
            if any(quota.within(role, group.names, running=True) for role in lineage(group.role)):
                heappop(heap)
                continue
            yield batch
            for each in batch.assignments:
                quota.charge(group.role, each.held.plain_quantities, -1)
            if index + 1 < len(group.jobs):
                heapreplace(heap, (group.jobs[index + 1], index + 1, group))
            else:
                heappop(heap)
