"""A framework's side of the conversation with the allocator."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import merge
from operator import attrgetter

from allocator.engine import Allocator, Offer
from allocator.engine.config import LONGEST_REFUSAL_SECONDS, SECOND
from allocator.limits import MAX_TASKS
from allocator.scenario import PlannedFramework
from allocator.simulation.events import moment
from allocator.simulation.offers.backlog import Backlog
from allocator.simulation.scheduling import Tenant
from allocator.simulation.tracker import JobTracker
from allocator.simulation.workload import Assignment, Batch, TaskCounts, count_tasks

ANSWER_ORDER = attrgetter("agent", "role")


@dataclass(slots=True, eq=False)
class HeldOffers:
    """What one round offered to one framework. Round 0 stands for offers from before the run."""

    scheduler: "Scheduler"
    offers: list[Offer]
    round: int
    since: int
    """In nanoseconds."""
    kept_until: int | None = None
    """Set once they have been looked at, and kept for a gang."""


class Scheduler(Tenant):
    """One framework: its queues, the offers that it holds, and how it answers one of them."""

    def __init__(self, spec: PlannedFramework, allocator: Allocator, jobs: JobTracker) -> None:
        super().__init__(spec)
        self.allocator = allocator
        self.jobs = jobs
        self.backlogs: dict[tuple[int, str], Backlog] = {}
        """By priority and role."""
        self.unanswered: dict[HeldOffers, None] = {}
        self.avoided: set[str] = set()
        """The agents that it has agreed to stay off for their maintenance."""
        self.counts: TaskCounts = Counter()
        self.most_per_offer = spec.behavior.max_tasks_per_offer or MAX_TASKS
        self.answers_after = moment(spec.behavior.hold_offers)
        self.suppresses_when_idle = spec.behavior.suppress_when_idle
        self.may_keep_offers = bool(spec.behavior.hold_offers or spec.behavior.gather)
        self._suppressed = False
        self._refuse = min(spec.behavior.refuse, LONGEST_REFUSAL_SECONDS)

    @property
    def held(self) -> list[tuple[int, Offer]]:
        """Its unanswered offers, oldest first, each with the round that made it."""
        return [
            (held.round, offer)
            for held in self.unanswered
            for offer in sorted(held.offers, key=ANSWER_ORDER)
        ]

    @property
    def holding_since(self) -> float:
        """When the oldest of those came, in seconds."""
        return next(held.since for held in self.unanswered if held.offers) / SECOND

    def waiting(self) -> Iterator[Batch]:
        return merge(*self.backlogs.values(), key=attrgetter("order"))

    def enqueue(self, batch: Batch) -> None:
        key = batch.job.spec.priority, batch.job.role
        if key not in self.backlogs:
            self.backlogs[key] = Backlog()
        self.backlogs[key].add(batch)

    def give_up(self) -> None:
        self.backlogs.clear()
        self.unanswered.clear()

    def revive(self) -> None:
        self.allocator.revive(self.id)
        self._suppressed = False
        self.touch(self.workloads)

    def suppress(self) -> None:
        if not self._suppressed:
            self.allocator.suppress(self.id)
            self._suppressed = True
            self.touch(self.workloads)

    def hold(self, offers: list[Offer], round: int) -> HeldOffers:
        held = HeldOffers(self, offers, round, self.allocator.cluster.now)
        self.unanswered[held] = None
        return held

    def count_offers(self, offers: list[Offer], round: int) -> None:
        if len(self.workloads) == 1:
            self.jobs.count_offers(self.workloads[offers[0].role], len(offers), round)
            return
        for role, count in Counter(offer.role for offer in offers).items():
            self.jobs.count_offers(self.workloads[role], count, round)

    def take(self, held: HeldOffers) -> list[Offer]:
        """Those that are still out, to be answered or given back."""
        if held not in self.unanswered:
            return []
        del self.unanswered[held]
        if not held.round or held.since < self.allocator.cluster.now:
            self.touch(offer.role for offer in held.offers)
        return held.offers

    def answer_one_by_one(self, held: HeldOffers) -> None:
        """Launch what fits on each offer, and decline the rest."""
        offers = self.take(held)
        if self.pending:
            in_order = sorted(offers, key=ANSWER_ORDER)
            offers = [self._launch_on(offer) if self.pending else offer for offer in in_order]
        # Only those from before the run can be several on one agent, which need a filter each.
        self.decline(offers, at_once=held.round > 0)

    def launch(self, batch: Batch, assignments: Sequence[Assignment]) -> list[Offer]:
        """Start a batch that is out of its queue. Returns what it uses, executors included."""
        self.pending -= batch.tasks
        count_tasks(self.counts, assignments, 1)
        return [Offer(self.id, *holding) for holding in self.jobs.launch(batch, assignments)]

    def decline(self, offers: Iterable[Offer], at_once: bool = True) -> None:
        """What is left of all the offers that it has taken."""
        if at_once and not self.unanswered:
            self.jobs.activity.declined += self.allocator.decline_rest(self.id, self._refuse)
            return
        for offer in offers:
            if offer.resources:
                self.allocator.decline(*offer, self._refuse)
                self.jobs.activity.declined.append((offer.role, [offer.resources]))

    def answer_inverse_offer(self, agent: str, accept: bool) -> None:
        self.allocator.answer_inverse_offer(self.id, agent, accept, self._refuse)
        if accept:
            self.avoided.add(agent)

    def touch(self, roles: Iterable[str]) -> None:
        for role in roles:
            self.jobs.activity.workloads[self.workloads[role]] = None

    def _launch_on(self, offer: Offer) -> Offer:
        """Returns what is left of it."""
        backlog = self.backlogs.get((0, offer.role))
        if backlog is None or offer.agent in self.avoided:
            return offer
        launches, left = backlog.take(offer.resources, self.most_per_offer)
        if not launches:
            return offer
        for batch, taken in launches:
            self.pending -= batch.count
            self.jobs.launch(batch, (Assignment(offer.agent, batch.count, taken),))
        accepted = taken if len(launches) == 1 else offer.resources - left
        self.allocator.accept(self.id, offer.role, offer.agent, accepted)
        return Offer(self.id, offer.role, offer.agent, left)
