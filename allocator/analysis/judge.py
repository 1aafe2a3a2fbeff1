"""The first thing that keeps a task off an agent, found with the scheduler's own rules."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from allocator.analysis.needs import Need
from allocator.engine import Offer, rules
from allocator.engine.agents import Agent
from allocator.engine.frameworks import Subscription
from allocator.engine.quota import QuotaBudget
from allocator.resources import EMPTY, Bundle, Quantities
from allocator.resources.kinds import SHARED
from allocator.resources.lineage import lineage
from allocator.resources.quantities import minus, plus, room_under, total
from allocator.simulation import Batch
from allocator.simulation.direct.dispatcher import expected_end
from allocator.simulation.direct.quota import ROOT, size_of_job
from allocator.simulation.direct.scheduling import DirectScheduling
from allocator.simulation.direct.trial import Trial
from allocator.simulation.events import NEVER
from allocator.simulation.offers.scheduling import OfferScheduling
from allocator.simulation.overlay import Overlay
from allocator.simulation.placing import cards
from allocator.simulation.placing.sites import Site, allowed_by_max_per, fit, passes
from allocator.simulation.workload import TaskCounts, count_tasks


class Cause(StrEnum):
    """Why an agent cannot take a task. They are tested in order, so a later is a closer miss."""

    # Not a cause of waiting: it marks idle resources that no waiting task asks for.
    NO_DEMAND = "no_demand"
    NEVER_FITS = "never_fits"
    AGENT_FULL = "agent_full"
    AGENT_UNAVAILABLE = "agent_unavailable"
    CONSTRAINTS = "constraints"
    TASK_CONSTRAINTS = "task_constraints"
    MAX_PER = "max_per"
    NOT_ACCEPTED = "not_accepted"
    GPU_AGENT = "gpu_agent"
    REMOTE_REGION = "remote_region"
    RESERVED = "reserved"
    SUPPRESSED = "suppressed"
    HELD_IN_OFFERS = "held_in_offers"
    QUOTA_LIMIT = "quota_limit"
    HEADROOM = "headroom"
    GANG = "gang"
    BLOCKED = "blocked"
    BELOW_MINIMUM = "below_minimum"
    FILTERED = "filtered"
    OUTRANKED = "outranked"
    OFFERED = "offered"


CLOSENESS = {cause: place for place, cause in enumerate(Cause)}


def closest_first(causes: Iterable[Cause]) -> list[Cause]:
    return sorted(set(causes), key=CLOSENESS.__getitem__, reverse=True)


class Obstacle(NamedTuple):
    """A cause, and what it leaves the task. With no cause, `left` is what it could have."""

    cause: Cause | None
    left: Bundle
    need: Need
    short: Quantities | None = None
    """What is missing, where `left` alone does not tell."""

    def lacking(self) -> Bundle:
        return self.need.as_bundle(self.short) if self.short else self.need.lacking(self.left)


class Judge(ABC):
    """Holds only while the cluster stays as it was when the judge was made."""

    def __init__(self, scheduling: OfferScheduling | DirectScheduling) -> None:
        self.cluster = scheduling.allocator.cluster
        self._executors = scheduling.jobs.executors

    @abstractmethod
    def obstacle(self, batch: Batch, agent: Agent) -> Obstacle: ...

    @abstractmethod
    def closest_possible(self, batch: Batch) -> Cause:
        """After a round: no agent has a closer miss than this for a job that is still waiting."""

    @abstractmethod
    def cause_after_round(self, batch: Batch, agent: Agent) -> Cause:
        """For a job that is still waiting. There is one even where nothing is in its way now."""

    @abstractmethod
    def kept_from_all(self, roles: Iterable[str]) -> Quantities:
        """What is kept back for guarantees that none of these roles may claim."""

    @abstractmethod
    def _counts(self, batch: Batch) -> TaskCounts: ...

    def unallocated(self, agent: Agent) -> Bundle:
        """What running tasks leave, whether or not it is on offer."""
        return agent.available

    def places_if_empty(self, batch: Batch) -> int:
        agents = self.cluster.agents.values()
        return _places(batch, (Site(agent, 0, agent.total) for agent in agents), Counter())

    def _site(self, batch: Batch, agent: Agent, free: Bundle) -> Site:
        running = self._executors.get((framework := batch.workload.framework, agent.id))
        executors = {framework: (running.executor, running.tasks)} if running else {}
        return Site(agent, 0, free, (), executors)

    def _obstacle_on_agent(self, batch: Batch, agent: Agent, gpus: cards.Cards = ()) -> Obstacle:
        """The causes that both ways of scheduling share, up to `not_accepted`."""
        workload, spec, left = batch.workload, batch.job.spec, self.unallocated(agent)
        need = Need(batch.demand, workload.executor)
        if not need.of_any_kind().fits(agent.total):
            return Obstacle(Cause.NEVER_FITS, agent.total, need)
        if (workload.framework, agent.id) in self._executors:
            need = Need(batch.demand)
        if not need.of_any_kind().fits(left):
            return Obstacle(Cause.AGENT_FULL, left, need)
        if gpus and (over := batch.demand.quantities.get("gpus", 0) - cards.largest_task(gpus)) > 0:
            return Obstacle(Cause.AGENT_FULL, left, need, {"gpus": over})
        cause = None
        if not self._is_in_use(agent):
            cause = Cause.AGENT_UNAVAILABLE
        elif not passes(workload.constraints, agent):
            cause = Cause.CONSTRAINTS
        elif spec.constraints and not passes(spec.constraint_groups(), agent):
            cause = Cause.TASK_CONSTRAINTS
        elif spec.max_per and not allowed_by_max_per(batch, agent, self._counts(batch), 1):
            cause = Cause.MAX_PER
        elif not need.fits(left.usable_by(batch.role) if spec.accepts == "reserved" else left):
            cause = Cause.NOT_ACCEPTED
        return Obstacle(cause, left, need)

    def _is_in_use(self, agent: Agent) -> bool:
        return agent.active


class OfferJudge(Judge):
    def __init__(self, scheduling: OfferScheduling, offers: Iterable[Offer] = ()) -> None:
        """`offers` are those of the round, if it is over."""
        super().__init__(scheduling)
        self.budget = QuotaBudget.open(self.cluster)
        self._schedulers = scheduling.tenants
        self._limits_alone = QuotaBudget(self.budget.accounts, {}, self.budget.headroom)
        self._offered = {offer[:3] for offer in offers}
        self.places = cache(self._count_places)
        self.blocker = cache(self._find_blocker)

    def subscription(self, batch: Batch) -> Subscription:
        return self.cluster.frameworks[batch.workload.framework].subscriptions[batch.role]

    def obstacle(self, batch: Batch, agent: Agent) -> Obstacle:
        found, subscription = self._obstacle_to_a_place(batch, agent), self.subscription(batch)
        if found.cause:
            return found
        if batch.gang > 1 and self.places(batch) < batch.gang:
            return found._replace(cause=Cause.GANG)
        if self.blocker(batch):
            return found._replace(cause=Cause.BLOCKED)
        if not rules.big_enough(found.left, subscription.minimum):
            return found._replace(cause=Cause.BELOW_MINIMUM)
        if rules.blocking_filter(subscription, agent, found.left):
            return found._replace(cause=Cause.FILTERED)
        return found

    def quota_obstacle(self, subscription: Subscription, need: Need, free: Bundle) -> Obstacle:
        offer = free
        if self.budget.accounts:
            cuts = (Cause.QUOTA_LIMIT, self._limits_alone), (Cause.HEADROOM, self.budget)
            for cause, budget in cuts:
                # Where stage 1 makes an offer at all, it holds all that stage 2's would.
                offer = budget.cut_for_guarantee(subscription.role, free)[0]
                offer = offer or budget.cut_for_remainder(subscription.role, free)[0]
                if not need.fits(offer):
                    return Obstacle(cause, offer, need)
        return Obstacle(None, offer, need)

    def closest_possible(self, batch: Batch) -> Cause:
        subscription, need = self.subscription(batch), Need(batch.demand).of_any_kind()
        if not subscription.eligible:
            return Cause.SUPPRESSED
        # Quota does not cut what is reserved or revocable.
        if any(subscription.role.top.reserved.values()) or self.cluster.revocable_available:
            return Cause.OUTRANKED
        return self.quota_obstacle(subscription, need, need.resources).cause or Cause.OUTRANKED

    def cause_after_round(self, batch: Batch, agent: Agent) -> Cause:
        had_it = (batch.workload.framework, batch.role, agent.id) in self._offered
        return self.obstacle(batch, agent).cause or (Cause.OFFERED if had_it else Cause.OUTRANKED)

    def kept_from_all(self, roles: Iterable[str]) -> Quantities:
        claims = (self.budget.terms(self.cluster.roles[role])[0] for role in roles)
        return minus(self.budget.required, total(claims))

    def unallocated(self, agent: Agent) -> Bundle:
        if not agent.offered_to:
            return agent.available
        return agent.total - sum(agent.allocations.values(), EMPTY).without(SHARED)

    def _obstacle_to_a_place(self, batch: Batch, agent: Agent) -> Obstacle:
        """The causes before `gang`."""
        found, subscription = self._obstacle_on_agent(batch, agent), self.subscription(batch)
        if found.cause:
            return found
        if rules.withheld_for_gpus(self.cluster.config, subscription.framework, agent):
            return found._replace(cause=Cause.GPU_AGENT)
        if rules.withheld_for_region(self.cluster.config, subscription.framework, agent):
            return found._replace(cause=Cause.REMOTE_REGION)
        need, visible = found.need, rules.visible_part(subscription, found.left)
        if not need.fits(visible):
            return Obstacle(Cause.RESERVED, visible, need)
        if not subscription.eligible:
            return Obstacle(Cause.SUPPRESSED, visible, need)
        free = rules.visible_part(subscription, agent.available)
        if not need.fits(free):
            return Obstacle(Cause.HELD_IN_OFFERS, free, need)
        return self.quota_obstacle(subscription, need, free)

    def _count_places(self, batch: Batch) -> int:
        found = ((self._obstacle_to_a_place(batch, a), a) for a in self.cluster.agents.values())
        sites = (self._site(batch, agent, each.left) for each, agent in found if not each.cause)
        return _places(batch, sites, self._counts(batch))

    def _find_blocker(self, batch: Batch) -> Batch | None:
        """In a strict queue, the first job ahead of this one that has no place."""
        scheduler = self._schedulers[batch.workload.framework]
        if scheduler.spec.behavior.blocked != "wait":
            return None
        placeable = set()
        for other in sorted(scheduler.waiting(), key=lambda each: -each.job.spec.priority):
            if other is batch:
                break
            if (shape := (other.job.entry, other.demand)) not in placeable:
                if self.places(other) < other.gang:
                    return other
                placeable.add(shape)
        return None

    def _counts(self, batch: Batch) -> TaskCounts:
        return self._schedulers[batch.workload.framework].counts

    def _is_in_use(self, agent: Agent) -> bool:
        return rules.is_offerable(self.cluster, agent)


class DirectJudge(Judge):
    """Quota bears on a whole job here, so it is tested once and holds for every agent."""

    def __init__(self, scheduling: DirectScheduling) -> None:
        super().__init__(scheduling)
        self.occupancy, self.dispatcher = scheduling.occupancy, scheduling.dispatcher
        self._job_obstacle = cache(self._find_job_obstacle)
        self.is_held_back = cache(self._is_held_back)

    def obstacle(self, batch: Batch, agent: Agent) -> Obstacle:
        """Whether the job is `blocked` shows only in the round: see `is_held_back`."""
        found = self._obstacle_on_agent(batch, agent, self.occupancy.sites.sites[agent.id].cards)
        if found.cause:
            return found
        usable = found.left.usable_by(batch.role)
        if not found.need.fits(usable):
            return Obstacle(Cause.RESERVED, usable, found.need)
        cause, short = self._job_obstacle(batch)
        return Obstacle(cause, usable, found.need, short)

    def places(self, batch: Batch) -> int:
        return _places(batch, self.occupancy.sites.sites.values(), self._counts(batch))

    def closest_possible(self, batch: Batch) -> Cause:
        cause = self._job_obstacle(batch)[0]
        return cause or (Cause.BLOCKED if self.is_held_back(batch) else Cause.OUTRANKED)

    def cause_after_round(self, batch: Batch, agent: Agent) -> Cause:
        return self.obstacle(batch, agent).cause or self.closest_possible(batch)

    def kept_from_all(self, roles: Iterable[str]) -> Quantities:
        return {}  # Each job has been tested against it whole.

    def _find_job_obstacle(self, batch: Batch) -> tuple[Cause | None, Quantities]:
        occupancy, quota, seed = self.occupancy, self.occupancy.quota, self.dispatcher.seed
        if batch.workload.framework in self.dispatcher.inactive:
            return Cause.SUPPRESSED, {}
        if occupancy.start_of(batch, seed):
            return None, {}
        more = size_of_job(batch)
        if assignments := occupancy.sites.place(batch, seed):
            more = occupancy.charges(batch, assignments, 1).get(batch.role, {})
        is_limited = assignments and quota.limit_passed(batch.role, more)
        if is_limited or occupancy.limit_in_the_way(batch):
            over: Counter[str] = Counter()
            for role in filter(quota.limits.get, lineage(batch.role)):
                room = room_under(quota.limits[role], quota.used[role])
                over |= Counter(minus({name: more.get(name, 0) for name in room}, room))
            return Cause.QUOTA_LIMIT, dict(over)
        if kept := occupancy.kept_from(batch, more):
            allowed = plus(minus(quota.unreserved, quota.need[ROOT]), self.claim(batch.role))
            short = minus(more, allowed)
            return Cause.HEADROOM, {name: short.get(name, more[name]) for name in kept}
        return Cause.GANG, {}

    def claim(self, role: str) -> Quantities:
        """What the guarantee of a role, or else of its nearest ancestor with one, still owes it."""
        quota = self.occupancy.quota
        owner = next((path for path in lineage(role) if path in quota.guarantees), None)
        return minus(quota.guarantees[owner], quota.used[owner]) if owner else {}

    def _is_held_back(self, batch: Batch) -> bool:
        """Whether the round that has just ended held it behind its head."""
        head, seed = self.dispatcher.head, self.dispatcher.seed
        if not head or head.job is batch:
            return False
        if self.occupancy.quota.is_guaranteed(batch) and batch.role != head.job.role:
            return False
        if self.occupancy.start_of(batch, seed):
            return True
        # With a turn before the head it would have become the head, unless no end makes room.
        future = Trial(batch, self.occupancy)
        for running in self.dispatcher.by_expected_end():
            if expected_end(running, running.start) < NEVER:
                future.take_away(running)
        return future.can_start(seed)

    def _counts(self, batch: Batch) -> TaskCounts:
        return self.occupancy.sites.counts


def _places(batch: Batch, sites: Iterable[Site], counts: TaskCounts) -> int:
    """How many of one job's tasks these sites could take together."""
    left, counts = batch.gang, Overlay(counts)
    for site in sites:
        if assignment := fit(batch, site, counts, left):
            count_tasks(counts, [assignment], 1)
            if not (left := left - assignment.tasks):
                break
    return batch.gang - left
