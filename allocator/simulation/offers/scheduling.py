"""The master's side of a simulation with offers: when rounds run, and who hears what."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count

from allocator.engine import Allocator, Offer, Round, Usage
from allocator.scenario import Plan, PlannedFramework
from allocator.simulation.events import NEVER, EventQueue, Stage, moment
from allocator.simulation.job_log import Fate
from allocator.simulation.offers.joint_answer import JointAnswer, answers_jointly
from allocator.simulation.offers.rescinding import in_the_way_of_quota
from allocator.simulation.offers.round_timer import RoundTimer
from allocator.simulation.offers.scheduler import HeldOffers, Scheduler
from allocator.simulation.scheduling import ClusterBalance, Scheduling
from allocator.simulation.workload import Assignment, Batch, count_tasks


class OfferScheduling(Scheduling[Scheduler]):
    def __init__(self, plan: Plan, allocator: Allocator, events: EventQueue, jump: bool) -> None:
        super().__init__(plan, allocator, events)
        self.handlers |= {
            Stage.REVIVE: self.revive_and_suppress,
            Stage.TIME_OUT: self.take_back_offers,
            Stage.ANSWER: self.answer_offers,
        }
        # No task holds its place for less than a round, however short it is.
        self.shortest_run = plan.config.allocation_interval
        settings = plan.settings
        self.knows_rounds = not (settings.event_rounds or settings.round_time == "mesos")
        self._timer = RoundTimer(plan, jump)
        self._timeout = moment(settings.offer_timeout)
        self._is_settled = False
        self._last_estimate: dict[str, float] | None = None
        if settings.estimates_cost:
            allocator.start_estimating()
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

    def tenant_for(self, spec: PlannedFramework) -> Scheduler:
        return Scheduler(spec, self.allocator, self.jobs)

    @property
    def end(self) -> int:
        settings = self.plan.settings
        is_regular = not (settings.event_rounds or settings.round_time)
        return self._timer.periodic_at if is_regular else moment(self.plan.duration)

    def next_instant(self, after: int, at_most: int | None) -> tuple[int, int] | None:
        """A round that granted nothing tried every agent and framework against one and the same
        state, so their order played no part: later rounds grant nothing until that state changes.
        """
        timer, events = self._timer, self.events
        timer.quiet_until = min(timer.quiet_until, events.next_time) if self._is_settled else 0
        return timer.next_instant(after, at_most, events.now, events.next_time)

    def open_instant(self, time: int) -> None:
        super().open_instant(time)
        self.events.include(Stage.REVIVE)
        self._is_settled = False

    @property
    def wants_round(self) -> bool:
        return self._timer.is_requested

    @property
    def agents_of_round(self) -> list[str] | None:
        """Just before a round: the agents that it will be over. None stands for all."""
        return self._timer.agents_of_round(self.events.now)

    def allocate(self, round: int) -> Round:
        cluster, start = self.allocator.cluster, self.events.now
        if (agents := self._timer.start_round(start)) is not None:
            self.allocator.limit_round([agent for agent in agents if agent in cluster.agents])
        made = self.allocator.allocate()
        if start < self._timer.quiet_until:  # It could have been jumped, and must cost the same.
            made = made._replace(mesos_seconds=self._last_estimate)
        self._last_estimate = made.mesos_seconds
        length = self._round_length(made)
        is_periodic = self._timer.end_round(start, length)
        was_answered = self.jobs.activity.launched or self.jobs.activity.declined
        self._is_settled = is_periodic and not (made.offers or made.inverse_offers or was_answered)
        if self._is_settled:
            expiries = cluster.filters.next_expiry, cluster.maintenance.next_expiry(start)
            self._timer.quiet_until = min([NEVER, *(end for end in expiries if end is not None)])
        if length:
            self.events.delay(min(start + length, self.end))
            self.move_clock()
        self._deliver(made, round, has_ended=self.events.now < moment(self.plan.duration))
        return made

    def _round_length(self, made: Round) -> int:
        time = self.plan.settings.round_time
        return moment(sum((made.mesos_seconds or {}).values()) if time == "mesos" else time)

    def balance(self) -> ClusterBalance:
        return ClusterBalance(*self.allocator.headroom())

    def enqueue(self, tenant: Scheduler, batch: Batch) -> None:
        batch.order = next(self._order)
        tenant.enqueue(batch)
        self._with_new_jobs[tenant] = None
        if self._timer.on_events and tenant.spec.behavior.revive_on_demand:
            self.events.add(self.events.now, Stage.REVIVE, None)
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
        self._timer.request()
        self._plan_revival(tenant)
        self._maybe_idle[tenant] = None
        if tenant.spec.offers:
            self._plan_answer(tenant.hold(tenant.spec.offers, round=0))

    def leave(self, tenant: Scheduler) -> None:
        super().leave(tenant)
        tenant.give_up()

    def held_on_joining(self, agent: str) -> list[Usage]:
        return super().held_on_joining(agent) + self._on_offer.pop(agent, [])

    def agents_joined(self, agents: Sequence[str]) -> None:
        super().agents_joined(agents)
        for agent in agents:
            self._timer.request(agent)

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
        if call in ("activate_framework", "revive"):
            self._timer.request()
        elif call == "set_maintenance" or (call == "update_agent" and arguments[0] is not None):
            self._timer.request(subject)
        if call == "set_maintenance":
            for scheduler in self._avoiding.pop(subject, ()):
                scheduler.avoided.discard(subject)
        self._rescind_after(call, subject)

    def _rescind_after(self, call: str, subject: str) -> None:
        roles, rescinds = self.allocator.cluster.roles, self.plan.settings.rescind
        if call == "deactivate_framework":
            self.rescind(self.tenants[subject], lambda offer: True)
        elif call == "deactivate_agent" or (rescinds and call == "set_maintenance"):
            self.rescind_on(subject)
        elif rescinds and call in ("set_weight", "set_quota"):
            offers = [offer for each in self.tenants.values() for _, offer in each.held]
            if call == "set_quota":
                offers = in_the_way_of_quota(roles[subject], offers)
            elif not roles[subject].subscriptions:
                return
            chosen = set(map(id, offers))
            for framework in dict.fromkeys(offer.framework for offer in offers):
                self.rescind(self.tenants[framework], lambda offer: id(offer) in chosen)

    def rescind_on(self, agent: str) -> None:
        offered_to = self.allocator.cluster.agents[agent].offered_to
        for framework in dict.fromkeys(subscription.framework.id for subscription in offered_to):
            self.rescind(self.tenants[framework], lambda offer: offer.agent == agent)

    def rescind(self, scheduler: Scheduler, chosen: Callable[[Offer], bool]) -> None:
        """Take offers back, with no filter."""
        for held in scheduler.unanswered:
            if taken := [offer for offer in held.offers if chosen(offer)]:
                held.offers = [offer for offer in held.offers if not chosen(offer)]
                self._give_back(scheduler, taken)

    def revive_and_suppress(self, periodic: list[Scheduler | None]) -> None:
        reviving = {s: None for s in self._with_new_jobs if s.spec.behavior.revive_on_demand}
        self._with_new_jobs.clear()
        for scheduler in filter(None, periodic):
            if scheduler.present:
                reviving[scheduler] = None
                self._plan_revival(scheduler)
        for scheduler in reviving:
            if scheduler.present:
                scheduler.revive()
                self._timer.request()
        for scheduler in self._maybe_idle | reviving:
            if scheduler.suppresses_when_idle and scheduler.present and not scheduler.pending:
                scheduler.suppress()
        self._maybe_idle.clear()

    def take_back_offers(self, due: list[HeldOffers]) -> None:
        for held in due:
            self._give_back(held.scheduler, held.scheduler.take(held))

    def answer_offers(self, due: list[HeldOffers]) -> None:
        inverse_offers, self._inverse_offers = self._inverse_offers, []
        for framework, agent in inverse_offers:
            self._answer_inverse_offer(self.tenants[framework], agent)
        together: defaultdict[Scheduler, list[HeldOffers]] = defaultdict(list)
        for held in due:
            if held not in (scheduler := held.scheduler).unanswered:
                continue
            self._is_settled = False
            if scheduler.suppresses_when_idle:
                self._maybe_idle[scheduler] = None
                if self._timer.on_events:
                    self.events.add(self.events.now, Stage.REVIVE, None)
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
            self._is_settled = False
        scheduler.touch(offer.role for offer in offers)

    def _deliver(self, made: Round, round: int, has_ended: bool) -> None:
        """Offers of a round that outlasts the run are never answered."""
        by_framework = defaultdict(list)
        for offer in made.offers:
            by_framework[offer.framework].append(offer)
        for framework in sorted(by_framework):
            scheduler, offers = self.tenants[framework], by_framework[framework]
            scheduler.count_offers(offers, round)
            held = scheduler.hold(offers, round)
            if has_ended:
                self._plan_answer(held)
        if has_ended and made.inverse_offers:
            self._inverse_offers = sorted(made.inverse_offers)
            self.events.include(Stage.ANSWER)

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
        now, scheduler = self.events.now, held.scheduler
        if scheduler.answers_after < self._timeout:
            self.events.add(now + scheduler.answers_after, Stage.ANSWER, held)
        if scheduler.may_keep_offers:
            self.events.add(now + self._timeout, Stage.TIME_OUT, held)

    def _plan_revival(self, scheduler: Scheduler) -> None:
        """`revive_every` counts from when the framework joined, whatever else makes it revive."""
        period = moment(scheduler.spec.behavior.revive_every) or 1
        if period < NEVER:
            joined = moment(scheduler.spec.joins)
            periods = (self.events.now - joined) // period + 1
            self.events.add(joined + periods * period, Stage.REVIVE, scheduler)
