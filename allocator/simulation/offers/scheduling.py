"""The master's side of a simulation with offers: when rounds run, and who hears what."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count

from allocator.engine import Allocator, Offer, Round, Usage
from allocator.scenario import Framework, Plan
from allocator.simulation.events import NEVER, EventQueue, Stage, moment
from allocator.simulation.job_log import Fate
from allocator.simulation.offers.joint_answer import JointAnswer, answers_jointly
from allocator.simulation.offers.scheduler import HeldOffers, Scheduler
from allocator.simulation.scheduling import ClusterBalance, Scheduling
from allocator.simulation.workload import Assignment, Batch, count_tasks


class OfferScheduling(Scheduling[Scheduler]):
    """Rounds run on the interval. Those that could change nothing are jumped, if `jump` is true."""

    knows_rounds = True

    def __init__(self, plan: Plan, allocator: Allocator, events: EventQueue, jump: bool) -> None:
        super().__init__(plan, allocator, events)
        self.handlers |= {
            Stage.REVIVE: self.revive_and_suppress,
            Stage.TIME_OUT: self.take_back_offers,
            Stage.ANSWER: self.answer_offers,
        }
        # No task holds its place for less than a round, however short it is.
        self.shortest_run = plan.config.allocation_interval
        self.interval = moment(plan.config.allocation_interval)
        self._jump = jump
        self._settled = False
        self._order = count()
        self._inverse_offers: list[tuple[str, str]] = []
        self._with_new_jobs: dict[Scheduler, None] = {}
        self._maybe_idle: dict[Scheduler, None] = {}
        self._answer_jointly = {s for s in self.tenants.values() if answers_jointly(s.spec)}
        self._avoiding: defaultdict[str, list[Scheduler]] = defaultdict(list)
        self._on_offer: defaultdict[str, list[Usage]] = defaultdict(list)
        for spec in plan.frameworks:
            for _, role, agent, resources in spec.offers:
                self._on_offer[agent].append(Usage(spec.id, role, resources, offered=True))

    def tenant_for(self, spec: Framework) -> Scheduler:
        return Scheduler(spec, self.allocator, self.jobs)

    @property
    def end(self) -> int:
        return self.events.now + self.interval

    def next_round(self, after: int, at_most: int | None) -> tuple[int, int] | None:
        """A round that granted nothing tried every agent and framework against one and the same
        state, so their order played no part: later rounds grant nothing until that state changes.
        """
        if after >= self.plan.rounds:
            return None
        rounds = 1
        if self._jump and self._settled:
            cluster = self.allocator.cluster
            expiries = cluster.filters.next_expiry, cluster.maintenance.next_expiry(cluster.now)
            due = min([self.events.next_time, *(end for end in expiries if end is not None)])
            rounds = max(-((self.events.now - due) // self.interval), 1)
            rounds = min(rounds, (at_most or self.plan.rounds) - after)
        return after + rounds, self.events.now + rounds * self.interval if after else 0

    def open_round(self) -> None:
        self.events.include(Stage.REVIVE, Stage.ANSWER)
        self._settled = True

    def allocate(self, round: int) -> Round:
        made = self.allocator.allocate()
        self._inverse_offers = sorted(made.inverse_offers)
        if made.offers or made.inverse_offers:
            self._settled = False
            self.jobs.count_offers(made.offers, round)
            self._deliver(made.offers, round)
        return made

    def balance(self) -> ClusterBalance:
        return ClusterBalance(*self.allocator.headroom())

    def enqueue(self, tenant: Scheduler, batch: Batch) -> None:
        batch.order = next(self._order)
        tenant.enqueue(batch)
        self._with_new_jobs[tenant] = None
        if tenant.spec.behavior.gather:
            for kept in [held for held in tenant.unanswered if held.kept_until is not None][:1]:
                self.events.add(self.events.now, Stage.ANSWER, kept)

    def resume(self, batch: Batch, assignments: list[Assignment]) -> None:
        self.jobs.start(batch, assignments)
        count_tasks(self.tenants[batch.workload.framework].counts, assignments, 1)

    def stop(self, batch: Batch, fate: Fate, evicted_by: str | None = None) -> None:
        super().stop(batch, fate, evicted_by)
        if batch.job.spec.max_per:
            count_tasks(self.tenants[batch.workload.framework].counts, batch.assignments, -1)

    def subscribe(self, tenant: Scheduler) -> None:
        spec = tenant.spec
        wants = spec.suppressed, spec.capabilities, spec.min_allocatable, spec.constraints
        self.allocator.add_framework(spec.id, spec.roles, *wants)

    def join(self, tenant: Scheduler) -> None:
        super().join(tenant)
        self._plan_revival(tenant)
        self._maybe_idle[tenant] = None
        if tenant.spec.offers:
            self._plan_answer(tenant.hold(tenant.spec.offers, round=0))

    def leave(self, tenant: Scheduler) -> None:
        super().leave(tenant)
        tenant.give_up()

    def held_on_joining(self, agent: str) -> list[Usage]:
        return super().held_on_joining(agent) + self._on_offer.pop(agent, [])

    def remove_agent(self, agent: str) -> None:
        self.rescind_on(agent)
        super().remove_agent(agent)

    def operate(self, call: str, subject: str, *arguments: object) -> None:
        if call == "suppress":
            self.tenants[subject].suppress()
        elif call == "revive":
            self.tenants[subject].revive()
            self._maybe_idle[self.tenants[subject]] = None
        else:
            super().operate(call, subject, *arguments)
        if call == "deactivate_framework":
            self.rescind(self.tenants[subject], lambda offer: True)
        elif call == "deactivate_agent":
            self.rescind_on(subject)
        elif call == "set_maintenance":
            for scheduler in self._avoiding.pop(subject, ()):
                scheduler.avoided.discard(subject)

    def rescind_on(self, agent: str) -> None:
        holdings = self.allocator.cluster.agents[agent].holdings
        for framework in dict.fromkeys(s.framework.id for s, h in holdings.items() if h.offered):
            self.rescind(self.tenants[framework], lambda offer: offer.agent == agent)

    def rescind(self, scheduler: Scheduler, chosen: Callable[[Offer], bool]) -> None:
        """Take offers back, with no filter."""
        for held in scheduler.unanswered:
            if taken := [offer for offer in held.offers if chosen(offer)]:
                held.offers = [offer for offer in held.offers if not chosen(offer)]
                self._give_back(scheduler, taken)

    def revive_and_suppress(self, periodic: list[Scheduler]) -> None:
        reviving = {s: None for s in self._with_new_jobs if s.spec.behavior.revive_on_demand}
        self._with_new_jobs.clear()
        for scheduler in periodic:
            if scheduler.present:
                reviving[scheduler] = None
                self._plan_revival(scheduler)
        for scheduler in reviving:
            if scheduler.present:
                scheduler.revive()
        for scheduler in self._maybe_idle | reviving:
            idle = scheduler.present and not scheduler.pending
            if idle and scheduler.spec.behavior.suppress_when_idle:
                scheduler.suppress()
        self._maybe_idle.clear()

    def take_back_offers(self, due: list[HeldOffers]) -> None:
        for held in due:
            self._give_back(held.scheduler, held.scheduler.take(held))

    def answer_offers(self, due: list[HeldOffers]) -> None:
        for framework, agent in self._inverse_offers:
            self._answer_inverse_offer(self.tenants[framework], agent)
        together: defaultdict[Scheduler, list[HeldOffers]] = defaultdict(list)
        for held in due:
            if held not in (scheduler := held.scheduler).unanswered:
                continue
            self._settled = False
            self._maybe_idle[scheduler] = None
            if scheduler in self._answer_jointly:
                together[scheduler].append(held)
            else:
                scheduler.answer_one_by_one(held)
        for scheduler, offers in together.items():
            answer = JointAnswer(scheduler, offers, self.plan.largest)
            answer.launch_jobs()
            for kept in answer.keep_or_decline():
                self.events.add(kept.kept_until or NEVER, Stage.ANSWER, kept)

    def _give_back(self, scheduler: Scheduler, offers: list[Offer]) -> None:
        for offer in offers:
            self.allocator.decline(*offer, 0)
            self._settled = False
        scheduler.touch(offer.role for offer in offers)

    def _deliver(self, offers: Iterable[Offer], round: int) -> None:
        by_framework = defaultdict(list)
        for offer in offers:
            by_framework[offer.framework].append(offer)
        for framework in sorted(by_framework):
            self._plan_answer(self.tenants[framework].hold(by_framework[framework], round))

    def _answer_inverse_offer(self, scheduler: Scheduler, agent: str) -> None:
        policy = scheduler.spec.behavior.inverse_offers
        if policy != "ignore":
            scheduler.answer_inverse_offer(agent, accept=policy == "accept")
        if policy == "accept":
            self._avoiding[agent].append(scheduler)
            for batch in self.jobs.on(agent):
                if batch.workload.framework == scheduler.id:
                    self.requeue(batch, "displaced")

    def _plan_answer(self, held: HeldOffers) -> None:
        """Whichever comes first takes the offers, and the other finds none."""
        now, behavior = self.events.now, held.scheduler.spec.behavior
        timeout = self.plan.settings.offer_timeout
        if behavior.hold_offers < timeout:
            self.events.add(now + moment(behavior.hold_offers), Stage.ANSWER, held)
        if behavior.hold_offers or behavior.gather:
            self.events.add(now + moment(timeout), Stage.TIME_OUT, held)

    def _plan_revival(self, scheduler: Scheduler) -> None:
        """`revive_every` counts from when the framework joined, whatever else makes it revive."""
        period = moment(scheduler.spec.behavior.revive_every) or 1
        if period < NEVER:
            joined = moment(scheduler.spec.joins)
            periods = (self.events.now - joined) // period + 1
            self.events.add(joined + periods * period, Stage.REVIVE, scheduler)
