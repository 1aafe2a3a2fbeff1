"""A framework's side of the conversation with the allocator."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from heapq import merge
from operator import attrgetter

from allocator.engine import Allocator, Offer
from allocator.engine.config import LONGEST_REFUSAL_SECONDS
from allocator.limits import MAX_TASKS
from allocator.resources import Bundle
from allocator.scenario import Framework
from allocator.simulation.offers.backlog import Backlog
from allocator.simulation.scheduling import Tenant
from allocator.simulation.workload import Batch, JobTracker

ANSWER_ORDER = attrgetter("agent", "role")


@dataclass(slots=True, eq=False)
class HeldOffers:
    """What one round offered to one framework. Round 0 stands for offers from before the run."""

    scheduler: "Scheduler"
    offers: list[Offer]
    round: int
    since: int
    """In nanoseconds."""


class Scheduler(Tenant):
    """One framework: its queues, the offers that it holds, and how it answers them."""

    def __init__(
        self, spec: Framework, allocator: Allocator, jobs: JobTracker, draining: dict[str, set[str]]
    ) -> None:
        """`draining` has, by agent, the frameworks that stay off it for its maintenance."""
        super().__init__(spec)
        self.backlogs = {role: Backlog() for role in self.workloads}
        self._allocator = allocator
        self._jobs = jobs
        self._draining = draining
        self._suppressed = False
        self._held: dict[HeldOffers, None] = {}
        self._refuse = min(spec.behavior.refuse, LONGEST_REFUSAL_SECONDS)
        self._most_per_offer = spec.behavior.max_tasks_per_offer or MAX_TASKS

    @property
    def held(self) -> list[tuple[int, Offer]]:
        """Its unanswered offers, oldest first, each with the round that made it."""
        agents = self._allocator.cluster.agents
        return [(h.round, o) for h in self._held for o in h.offers if o.agent in agents]

    @property
    def holding_since(self) -> float:
        """When the oldest of those came, in seconds."""
        return next(iter(self._held)).since / 1e9

    def waiting(self) -> Iterator[Batch]:
        return merge(*self.backlogs.values(), key=attrgetter("order"))

    def give_up(self) -> None:
        self.backlogs = {role: Backlog() for role in self.workloads}
        self._held.clear()

    def revive(self) -> None:
        self._allocator.revive(self.id)
        self._suppressed = False
        self._touch(self.workloads)

    def suppress(self) -> None:
        if not self._suppressed:
            self._allocator.suppress(self.id)
            self._suppressed = True
            self._touch(self.workloads)

    def receive(self, offers: list[Offer], round: int) -> HeldOffers:
        touched = self._jobs.activity.workloads
        for offer in offers:
            workload = self.workloads[offer.role]
            if not workload.offers:
                workload.first_offer_round = round
            workload.offers += 1
            touched[workload] = None
        return self.hold(offers, round)

    def hold(self, offers: list[Offer], round: int) -> HeldOffers:
        now = self._allocator.cluster.now
        held = HeldOffers(self, sorted(offers, key=ANSWER_ORDER), round, now)
        self._held[held] = None
        return held

    def give_back(self, held: HeldOffers) -> bool:
        """The offers have timed out. Returns whether they were still out."""
        still_out = held in self._held
        for offer in self._take(held):
            self._allocator.decline(*offer, 0)
        return still_out

    def answer(self, held: HeldOffers) -> bool:
        """Launch what fits, and decline the rest. Returns whether the offers were still out."""
        still_out = held in self._held
        decline, refuse, draining = self._allocator.decline, self._refuse, self._draining
        declined: dict[str, list[Bundle]] = {}
        for framework, role, agent, left in self._take(held):
            if self.pending and framework not in draining.get(agent, ()):
                left = self._launch(role, agent, left)
            if left:
                decline(framework, role, agent, left, refuse)
                declined.setdefault(role, []).append(left)
        self._jobs.activity.declined += declined.items()
        return still_out

    def answer_inverse_offer(self, agent: str, accept: bool) -> None:
        self._allocator.answer_inverse_offer(self.id, agent, accept, self._refuse)
        if accept:
            self._draining.setdefault(agent, set()).add(self.id)

    def _take(self, held: HeldOffers) -> list[Offer]:
        """Those that are still out, on agents that are still there."""
        if held not in self._held:
            return []
        del self._held[held]
        cluster = self._allocator.cluster
        if held.round and held.since == cluster.now:
            return held.offers
        self._touch(offer.role for offer in held.offers)
        return [offer for offer in held.offers if offer.agent in cluster.agents]

    def _touch(self, roles: Iterable[str]) -> None:
        for role in roles:
            self._jobs.activity.workloads[self.workloads[role]] = None

    def _launch(self, role: str, agent: str, offered: Bundle) -> Bundle:
        """Returns what is left of the offer."""
        launches, left = self.backlogs[role].take(offered, self._most_per_offer)
        if not launches:
            return left
        for batch, count, taken in launches:
            self._jobs.launch(batch, count, agent, taken)
            self.pending -= count
        accepted = taken if len(launches) == 1 else offered - left
        self._allocator.accept(self.id, role, agent, accepted)
        return left
