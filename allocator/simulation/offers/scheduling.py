"""The master's side of a simulation with offers: when rounds run, and who hears what."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count

from allocator.engine import Allocator, Offer, Round, Usage
from allocator.resources import Bundle
from allocator.scenario import Plan, Running
from allocator.simulation.events import NEVER, EventQueue, Stage, moment
from allocator.simulation.offers.scheduler import HeldOffers, Scheduler
from allocator.simulation.scheduling import Scheduling
from allocator.simulation.workload import Batch, JobTracker


class OfferScheduling(Scheduling[Scheduler]):
    """Rounds run on the interval. Those that could change nothing are jumped, if `jump` is true."""

    def __init__(self, plan: Plan, allocator: Allocator, events: EventQueue, jump: bool) -> None:
        # No task holds its place for less than a round, however short it is.
        jobs = JobTracker(events, shortest_run=plan.config.allocation_interval)
        super().__init__(plan, allocator, events, jobs)
        self.handlers |= {
            Stage.REVIVE: self.revive_and_suppress,
            Stage.TIME_OUT: self.take_back_offers,
            Stage.ANSWER: self.answer_offers,
        }
        self.interval = moment(plan.config.allocation_interval)
        self._draining: dict[str, set[str]] = {}
        self.tenants = {
            spec.id: Scheduler(spec, allocator, jobs, self._draining) for spec in plan.frameworks
        }
        self._jump = jump
        self._settled = False
        self._order = count()
        self._inverse_offers: list[tuple[str, str]] = []
        self._with_new_jobs: dict[Scheduler, None] = {}
        self._maybe_idle: dict[Scheduler, None] = {}
        self._running: defaultdict[str, list[tuple[Scheduler, Running]]] = defaultdict(list)
        self._on_offer: defaultdict[str, list[Usage]] = defaultdict(list)
        for scheduler in self.tenants.values():
            for running in scheduler.spec.running:
                self._running[running.agent].append((scheduler, running))
            for _, role, agent, resources in scheduler.spec.offers:
                self._on_offer[agent].append(Usage(scheduler.id, role, resources, offered=True))

    @property
    def end(self) -> int:
        return self.events.now + self.interval

    def open_round(self, after: int, at_most: int) -> int:
        """A round that granted nothing tried every agent and framework against one and the same
        state, so their order played no part: later rounds grant nothing until that state changes.
        """
        rounds = 1
        if self._jump and self._settled:
            cluster = self.allocator.cluster
            expiries = cluster.filters.next_expiry, cluster.maintenance.next_expiry(cluster.now)
            due = min([self.events.next_time, *(end for end in expiries if end is not None)])
            rounds = min(max(-((self.events.now - due) // self.interval), 1), at_most - after)
        self.events.advance(self.events.now + rounds * self.interval if after else 0)
        self.events.include(Stage.REVIVE, Stage.ANSWER)
        self._settled = True
        return after + rounds

    def allocate(self, round: int) -> Round:
        made = self.allocator.allocate()
        self._inverse_offers = sorted(made.inverse_offers)
        if made.offers or made.inverse_offers:
            self._settled = False
            self._deliver(made.offers, round)
        return made

    def enqueue(self, tenant: Scheduler, batch: Batch) -> None:
        batch.order = next(self._order)
        tenant.backlogs[batch.job.role].add(batch)
        self._with_new_jobs[tenant] = None

    def release(self, batch: Batch) -> None:
        workload = batch.workload
        self.allocator.release(workload.framework, workload.role, batch.agents[0], batch.held)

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
        """What runs there, as one usage for each framework and role, and what is on offer."""
        used: dict[tuple[str, str], Bundle] = {}
        for scheduler, running in self._running.pop(agent, ()):
            job, held, holder = running.job, running.held, (scheduler.id, running.job.role)
            self.jobs.start(Batch(job, scheduler.workloads[job.role], job.count, 0.0), agent, held)
            used[holder] = used[holder] + held if holder in used else held
        allocated = [Usage(framework, role, held) for (framework, role), held in used.items()]
        return allocated + self._on_offer.pop(agent, [])

    def remove_agent(self, agent: str) -> None:
        for holder in self.allocator.cluster.agents[agent].holdings:
            self.touch(self.tenants[holder.framework.id])
        self.allocator.remove_agent(agent)
        for batch in self.jobs.on(agent):
            self.requeue(batch)

    def operate(self, call: str, subject: str, *arguments: object) -> None:
        if call == "suppress":
            self.tenants[subject].suppress()
        elif call == "revive":
            self.tenants[subject].revive()
            self._maybe_idle[self.tenants[subject]] = None
        else:
            super().operate(call, subject, *arguments)
        if call == "set_maintenance":
            self._draining.pop(subject, None)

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
            if held.scheduler.give_back(held):
                self._settled = False

    def answer_offers(self, due: list[HeldOffers]) -> None:
        for framework, agent in self._inverse_offers:
            self._answer_inverse_offer(self.tenants[framework], agent)
        for held in due:
            if held.scheduler.answer(held):
                self._settled = False
                if not held.scheduler.pending:
                    self._maybe_idle[held.scheduler] = None

    def _deliver(self, offers: Iterable[Offer], round: int) -> None:
        by_framework = defaultdict(list)
        for offer in offers:
            by_framework[offer.framework].append(offer)
        for framework in sorted(by_framework):
            self._plan_answer(self.tenants[framework].receive(by_framework[framework], round))

    def _answer_inverse_offer(self, scheduler: Scheduler, agent: str) -> None:
        policy = scheduler.spec.behavior.inverse_offers
        if policy != "ignore":
            scheduler.answer_inverse_offer(agent, accept=policy == "accept")
        if policy == "accept":
            for batch in self.jobs.on(agent):
                if batch.workload.framework == scheduler.id:
                    self.release(batch)
                    self.requeue(batch)

    def _plan_answer(self, held: HeldOffers) -> None:
        """Whichever comes first takes the offers, and the other finds none."""
        now, hold = self.events.now, held.scheduler.spec.behavior.hold_offers
        if hold < self.plan.offer_timeout:
            self.events.add(now + moment(hold), Stage.ANSWER, held)
        if hold:
            self.events.add(now + moment(self.plan.offer_timeout), Stage.TIME_OUT, held)

    def _plan_revival(self, scheduler: Scheduler) -> None:
        """`revive_every` counts from when the framework joined, whatever else makes it revive."""
        period = moment(scheduler.spec.behavior.revive_every) or 1
        if period < NEVER:
            joined = moment(scheduler.spec.joins)
            periods = (self.events.now - joined) // period + 1
            self.events.add(joined + periods * period, Stage.REVIVE, scheduler)
