"""Placing a job's tasks, one by one, on a list of sites."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush, merge
from itertools import islice
from random import Random
from typing import TypeAlias

from allocator.engine.placements import NO_TASK, AgentView, Placement, TaskView
from allocator.resources import Quantities, to_units
from allocator.resources.kinds import RESERVED
from allocator.resources.quantities import total
from allocator.simulation.overlay import Overlay
from allocator.simulation.placing.sites import Site, fit
from allocator.simulation.workload import Assignment, Batch, TaskCounts, count_tasks

Ranked: TypeAlias = tuple[float, int, Site]
"""A site with its key and its position. The lowest wins."""

RANDOM_PROBES = 32
WIDE_GANG = 64


class SiteList:
    """Looks at every site for every job. `SiteIndex` gives the same answers without doing so."""

    def __init__(
        self, placement: Placement, largest: Quantities, agents: Sequence[str], counts: TaskCounts
    ) -> None:
        """`agents` are all that may ever have a site, in order."""
        self.placement, self.largest, self.agents, self.counts = placement, largest, agents, counts
        self.sites: dict[str, Site] = {}

    def get(self, agent: str) -> Site | None:
        return self.sites.get(agent)

    def put(self, site: Site, grown: bool) -> None:
        self.sites[site.agent.id] = site

    def drop(self, agent: str) -> None:
        del self.sites[agent]

    def post(self, batch: Batch, assignments: Sequence[Assignment], sign: int) -> None:
        """Start a job on these sites or, with a `sign` of -1, stop it."""
        for each in assignments:
            grown = sign < 0 or bool(each.executor)  # Later tasks need no executor of their own.
            self.put(self.sites[each.agent].post(batch.workload.framework, each, sign), grown)
        count_tasks(self.counts, assignments, sign)

    def candidates(self, batch: Batch) -> Iterable[Site]:
        """At least those on which a task of the job fits."""
        return self.sites.values()

    def ranked(self, batch: Batch) -> Iterator[Ranked]:
        """The candidates, best first."""
        return self.rank_all(batch, self.candidates(batch))

    def rule_out(self, batch: Batch, site: Site) -> None:
        """Note that a candidate could not take a task after all."""

    def free_in_all(self) -> Quantities:
        """On the agents that are in use. Ranges and sets count their members."""
        return total(site.sizes for site in self.sites.values() if site.agent.active)

    def with_reservations_for(self, batch: Batch) -> "SiteList":
        """Only the sites on which some reservation that the job may use is free."""
        sites = [
            s for s in self.candidates(batch) if s.free.usable_by(batch.role).traits & RESERVED
        ]
        sites = [site for site in sites if fit(batch, site, self.counts, 1)]
        sites.sort(key=lambda site: site.position)
        chosen = SiteList(self.placement, self.largest, [s.agent.id for s in sites], self.counts)
        chosen.sites = dict(zip(chosen.agents, sites, strict=True))
        return chosen

    def rank_all(self, batch: Batch, sites: Iterable[Site]) -> Iterator[Ranked]:
        task = self._view_of(batch)
        fitting = (site for site in sites if fit(batch, site, self.counts, 1))
        return iter(sorted(self.rank(site, task) for site in fitting))

    def rank(self, site: Site, task: TaskView = NO_TASK) -> Ranked:
        view, key = AgentView(site.agent, site.free, site.cards, self.largest), self.placement.key
        return key(view, task) if key else 0.0, site.position, site

    def place(self, batch: Batch, seed: object) -> list[Assignment] | None:
        """Where one job's tasks would go, in order of first use. None unless all of them fit."""
        gang = _Gang(batch, self.counts)
        if self.placement.key is None:
            self._place_at_random(gang, Random(str(seed)))
        elif gang.left > WIDE_GANG and self.placement.levels and not batch.job.spec.max_per:
            self._place_in_steps(gang)
        else:
            self._place_by_key(gang)
        return None if gang.left else list(gang.assignments.values())

    def _place_by_key(self, gang: "_Gang") -> None:
        batch, fills = gang.batch, self.placement.fills
        used: list[Ranked] = []
        for entry in self.ranked(batch):
            self._revisit(gang, used, before=entry)
            site = entry[2]
            added = gang.left and gang.add(site, gang.left if fills else 1)
            if not gang.left:
                return
            if added and not fills:
                self._rank_again(gang, used, site)
            elif not gang.assignments:
                self.rule_out(batch, site)
        self._revisit(gang, used, before=None)

    def _revisit(self, gang: "_Gang", used: list[Ranked], before: Ranked | None) -> None:
        """Place more tasks on sites that have some, while one of those ranks first."""
        while gang.left and used and (before is None or used[0] < before):
            site = heappop(used)[2]
            has_rival = before or used
            if gang.add(site, 1 if has_rival else gang.left) and gang.left:
                self._rank_again(gang, used, site)

    def _rank_again(self, gang: "_Gang", used: list[Ranked], site: Site) -> None:
        if self.placement.ignores_task or gang.fits(site):  # A plug-in sees only where it fits.
            heappush(used, self.rank(gang.site(site), self._view_of(gang.batch)))

    def _place_in_steps(self, gang: "_Gang") -> None:
        """The same as placing task by task, where each task raises its site's key.

        Of k sites, take the one whose n-th next task would rank first. Fewer than k * n tasks
        come before that one, so while that many are left, all n can be placed there at once.
        """
        fitting = (site for _, _, site in self.ranked(gang.batch) if gang.fits(site))
        sites = list(islice(fitting, gang.left))
        step = max(gang.left // (2 * len(sites)), 1) if sites else 0
        while step:
            ahead = [entry for site in sites if (entry := self._rank_ahead(gang, site, step))]
            heapify(ahead)
            while ahead and gang.left > len(sites) * (step - 1):
                gang.add(site := heappop(ahead)[2], step)
                if gang.left and (entry := self._rank_ahead(gang, site, step)):
                    heappush(ahead, entry)
            step = step // 2 if gang.left else 0
        in_order = (site.agent.id for site in sites)
        gang.assignments = {id: gang.assignments[id] for id in in_order if id in gang.assignments}

    def _rank_ahead(self, gang: "_Gang", site: Site, tasks: int) -> Ranked | None:
        """A site with the key at which the last of so many more tasks finds it, if they all fit."""
        site, batch = gang.site(site), gang.batch
        if not (found := fit(batch, site, self.counts, tasks)) or found.tasks < tasks:
            return None
        before = fit(batch, site, self.counts, tasks - 1)
        later = site.post(batch.workload.framework, before, 1) if before else site
        return self.rank(later)[0], site.position, site

    def _place_at_random(self, gang: "_Gang", random: Random) -> None:
        """Trying agents blindly is quick while many have room, and as fair as listing those."""
        misses = 0
        while gang.left and self.agents and misses < RANDOM_PROBES:
            site = self.get(random.choice(self.agents))
            misses = 0 if site and gang.add(site, 1) else misses + 1
        if not gang.left:
            return
        fitting = [site for site in self.candidates(gang.batch) if gang.fits(site)]
        fitting.sort(key=lambda site: site.position)
        while gang.left and fitting:
            chosen = random.randrange(len(fitting))
            if not gang.add(fitting[chosen], 1 if fitting[1:] else gang.left):
                del fitting[chosen]

    def _view_of(self, batch: Batch) -> TaskView:
        if self.placement.ignores_task:
            return NO_TASK
        job, framework = batch.job, batch.workload.framework
        resources = to_units(job.demand.resources.sizes())
        return TaskView(framework, job.role, resources, job.spec.gang, job.spec.priority)


class SiteDraft(SiteList):
    """Another list's sites as they would be if some jobs started or stopped. That list stays."""

    def __init__(self, base: SiteList) -> None:
        super().__init__(base.placement, base.largest, base.agents, Overlay(base.counts))
        self.sites = Overlay(base.sites)
        self._base = base

    def get(self, agent: str) -> Site | None:
        return self.sites.get(agent) or self._base.get(agent)

    def candidates(self, batch: Batch) -> Iterable[Site]:
        yield from self.sites.values()
        yield from (s for s in self._base.candidates(batch) if s.agent.id not in self.sites)

    def ranked(self, batch: Batch) -> Iterator[Ranked]:
        if batch.job.spec.max_per:  # A change of count affects other sites too.
            return super().ranked(batch)
        unchanged = (r for r in self._base.ranked(batch) if r[2].agent.id not in self.sites)
        return merge(self.rank_all(batch, self.sites.values()), unchanged)


class _Gang:
    """One job, part of the way through being placed."""

    __slots__ = ("_counts", "_sites", "assignments", "batch", "left")

    def __init__(self, batch: Batch, counts: TaskCounts) -> None:
        self.batch = batch
        self.left = batch.gang
        self.assignments: dict[str, Assignment] = {}
        self._sites: dict[str, Site] = {}
        self._counts = Overlay(counts) if batch.job.spec.max_per else counts

    def site(self, site: Site) -> Site:
        """As the tasks placed so far leave it."""
        return self._sites.get(site.agent.id, site)

    def fits(self, site: Site) -> bool:
        return bool(fit(self.batch, self.site(site), self._counts, 1))

    def add(self, site: Site, most: int) -> bool:
        site = self.site(site)
        more = fit(self.batch, site, self._counts, most)
        if more:
            earlier = self.assignments.get(more.agent)
            self.assignments[more.agent] = earlier.plus(more) if earlier else more
            self.left -= more.tasks
            if self.left:
                self._sites[more.agent] = site.post(self.batch.workload.framework, more, 1)
                count_tasks(self._counts, [more], 1)
        return bool(more)
