"""Answering several offers together, as a framework with gangs or a placement of its own does."""

from collections import defaultdict
from collections.abc import Iterator
from heapq import merge
from itertools import groupby
from operator import attrgetter, itemgetter

from allocator.engine import Offer
from allocator.engine.placements import PLACEMENTS
from allocator.resources import EMPTY, Bundle, Quantities
from allocator.scenario import PlannedFramework
from allocator.simulation.events import moment
from allocator.simulation.offers.scheduler import HeldOffers, Scheduler
from allocator.simulation.placing.site_index import SiteIndex
from allocator.simulation.placing.sites import Site, fit
from allocator.simulation.workload import Batch


def answers_jointly(spec: PlannedFramework) -> bool:
    """For any other framework, taking its offers one by one comes to the same."""
    behavior, entries = spec.behavior, (job.spec for job in spec.all_jobs())
    if spec.executor or (behavior.placement, behavior.blocked) != ("first", "skip"):
        return True
    return any(e.gang > 1 or e.priority or e.constraints or e.max_per for e in entries)


class JointAnswer:
    """One framework's answer to the offers that are due, and to those that it has kept."""

    def __init__(self, scheduler: Scheduler, due: list[HeldOffers], largest: Quantities) -> None:
        self._scheduler = scheduler
        self._now = scheduler.allocator.cluster.now
        kept = [held for held in scheduler.unanswered if held.kept_until is not None]
        self._held = [held for held in dict.fromkeys(kept + due) if held in scheduler.unanswered]
        self._left: defaultdict[tuple[str, str], Bundle] = defaultdict(lambda: EMPTY)
        for held in self._held:
            for _, role, agent, resources in scheduler.take(held):
                self._left[role, agent] += resources
        self._used: set[tuple[str, str]] = set()
        self._sites: dict[str, SiteIndex] = {}
        placement = PLACEMENTS[scheduler.spec.behavior.placement]
        usable = sorted(key for key in self._left if key[1] not in scheduler.avoided)
        for role, keys in groupby(usable if scheduler.pending else (), itemgetter(0)):
            agents = [agent for _, agent in keys]
            self._sites[role] = SiteIndex(placement, largest, agents, scheduler.counts)
            for position, agent in enumerate(agents):
                self._update_site(role, agent, position, scheduler.most_per_offer)

    def launch_jobs(self) -> None:
        """By priority and then age, each on the offers that the ones before it left."""
        scheduler, unplaced = self._scheduler, set()
        seed = scheduler.allocator.cluster.config.seed, scheduler.id, self._now
        for batch in self._waiting():
            sites, like = self._sites.get(batch.role), (batch.job.entry, batch.role, batch.demand)
            while batch.count and sites and like not in unplaced:
                if assignments := sites.place(batch, (*seed, batch.number)):
                    for used in scheduler.launch(batch.split(1), assignments):
                        self._accept(used)
                    for each in assignments:
                        self._note_launch(batch.role, each.agent, each.tasks)
                else:
                    unplaced.add(like)
            if batch.count and scheduler.spec.behavior.blocked == "wait":
                return

    def keep_or_decline(self) -> list[HeldOffers]:
        """Returns the offers that are kept for the first time."""
        scheduler, gather = self._scheduler, moment(self._scheduler.spec.behavior.gather)
        useful = self._useful_to_gangs() - self._used if gather else set()
        newly_kept = []
        for held in self._held:
            is_new = held.kept_until is None
            held.kept_until = held.kept_until or self._now + gather
            wanted = useful if held.kept_until > self._now else set()
            held.offers = [offer for offer in held.offers if (offer.role, offer.agent) in wanted]
            for _, role, agent, resources in held.offers:
                self._left[role, agent] -= resources
            if held.offers:
                scheduler.unanswered[held] = None
                newly_kept += [held] * is_new
        by_agent = sorted(self._left, key=itemgetter(1, 0))
        scheduler.decline(Offer(scheduler.id, *key, self._left[key]) for key in by_agent)
        return newly_kept

    def _waiting(self) -> Iterator[Batch]:
        backlogs = self._scheduler.backlogs
        strict = self._scheduler.spec.behavior.blocked == "wait"
        for _, keys in groupby(sorted(backlogs, reverse=True), itemgetter(0)):
            searches = [
                backlogs[priority, role].search(
                    (lambda _: True) if strict else self._sites[role].may_hold
                )
                for priority, role in keys
                if strict or role in self._sites
            ]
            yield from merge(*searches, key=attrgetter("order"))

    def _useful_to_gangs(self) -> set[tuple[str, str]]:
        waiting = (batch for batch in self._scheduler.waiting() if batch.gang > 1)
        gangs = {(batch.job.entry, batch.demand): batch for batch in waiting}
        return {
            (gang.role, site.agent.id)
            for gang in gangs.values()
            if (sites := self._sites.get(gang.role))
            for site in sites.candidates(gang)
            if fit(gang, site, sites.counts, 1)
        }

    def _accept(self, used: Offer) -> None:
        self._scheduler.allocator.accept(*used)
        self._left[used.role, used.agent] -= used.resources
        self._used.add((used.role, used.agent))

    def _note_launch(self, role: str, agent: str, tasks: int) -> None:
        """An executor that it started serves the offers in the framework's other roles too."""
        for other, sites in self._sites.items():
            if site := sites.get(agent):
                self._update_site(
                    other, agent, site.position, site.most_tasks - tasks * (other == role)
                )

    def _update_site(self, role: str, agent: str, position: int, most_tasks: int) -> None:
        scheduler = self._scheduler
        running = scheduler.jobs.executors.get((scheduler.id, agent))
        executors = {scheduler.id: (running.executor, running.tasks)} if running else {}
        host, free = scheduler.allocator.cluster.agents[agent], self._left[role, agent]
        site = Site(host, position, free, (), executors, most_tasks=most_tasks, reusable=0)
        self._sites[role].put(site, grown=bool(running))
