"""All the frameworks of a simulation, and when each of them next does something."""

from collections import defaultdict
from collections.abc import Iterable

from allocator.engine import Offer, Round
from allocator.engine.config import nanoseconds
from allocator.scenario import Plan
from allocator.simulation.agenda import NEVER, Agenda
from allocator.simulation.scheduler import Context, Scheduler
from allocator.simulation.workload import Launch


class Frameworks:
    """Wakes a framework only in the rounds in which it has something to do."""

    def __init__(self, plan: Plan, context: Context) -> None:
        self.schedulers = {spec.id: Scheduler(spec, context) for spec in plan.frameworks}
        self._context = context
        self._timeout = context.clock.rounds_in(plan.offer_timeout) or 1
        self._joins: Agenda[Scheduler] = Agenda()
        self._arrivals: Agenda[Scheduler] = Agenda()
        self._revivals: Agenda[Scheduler] = Agenda()
        self._timeouts: Agenda[Scheduler] = Agenda()
        self._answers: Agenda[Scheduler] = Agenda()
        self._with_new_tasks: dict[Scheduler, None] = {}
        self.maybe_idle: dict[Scheduler, None] = {}
        for scheduler in self.schedulers.values():
            self._joins.add(context.clock.round_at(scheduler.spec.joins), scheduler)

    @property
    def next_round(self) -> int:
        agendas = (self._joins, self._arrivals, self._revivals, self._timeouts, self._answers)
        return min(agenda.next_round for agenda in agendas)

    def join_due(self, round: int) -> None:
        for scheduler in self._joins.take(round):
            scheduler.join()
            self._arrivals.add(round, scheduler)
            self._plan_revival(scheduler, round)
            self.maybe_idle[scheduler] = None
            if offers := scheduler.spec.offers:
                out = [
                    Offer(scheduler.id, each.role, each.agent, each.resources) for each in offers
                ]
                scheduler.hold_from_the_start(out)
                self._plan_answer(scheduler, round)

    def requeue(self, launch: Launch, round: int) -> None:
        """Tasks that lost their place become pending again, as if they had just arrived."""
        workload, now = launch.workload, self._context.clock.time_of(round)
        scheduler = self.schedulers[workload.framework]
        scheduler.queue(workload.role, launch.demand, launch.count, launch.duration, now)
        self._with_new_tasks[scheduler] = None

    def admit_tasks(self, round: int) -> None:
        for scheduler in self._arrivals.take(round):
            if scheduler.present:
                before = scheduler.pending
                self._arrivals.add(scheduler.admit_due(round), scheduler)
                if scheduler.pending > before:
                    self._with_new_tasks[scheduler] = None

    def revive_and_suppress(self, round: int) -> None:
        reviving = {s: None for s in self._with_new_tasks if s.spec.behavior.revive_on_demand}
        self._with_new_tasks.clear()
        for scheduler in self._revivals.take(round):
            if scheduler.present:
                reviving[scheduler] = None
                self._plan_revival(scheduler, round)
        for scheduler in reviving:
            if scheduler.present:
                scheduler.revive()
        for scheduler in self.maybe_idle | reviving:
            idle = scheduler.present and not scheduler.pending
            if idle and scheduler.spec.behavior.suppress_when_idle:
                scheduler.suppress()
        self.maybe_idle.clear()

    def take_back_offers(self, round: int) -> bool:
        """Returns whether any offer had timed out."""
        due = self._timeouts.take(round)
        for scheduler in due:
            scheduler.give_back_oldest(round)
        return bool(due)

    def deliver(self, offers: Iterable[Offer], round: int) -> None:
        by_framework = defaultdict(list)
        for offer in offers:
            by_framework[offer.framework].append(offer)
        for framework in sorted(by_framework):
            scheduler = self.schedulers[framework]
            scheduler.receive(by_framework[framework], round)
            self._plan_answer(scheduler, round)

    def answer(self, made: Round, round: int) -> bool:
        """Returns whether any framework had something to answer."""
        for framework, agent in sorted(made.inverse_offers):
            self._answer_inverse_offer(self.schedulers[framework], agent, round)
        due = self._answers.take(round)
        for scheduler in due:
            scheduler.answer_oldest(round)
            if not scheduler.pending:
                self.maybe_idle[scheduler] = None
        return bool(due or made.inverse_offers)

    def _answer_inverse_offer(self, scheduler: Scheduler, agent: str, round: int) -> None:
        policy = scheduler.spec.behavior.inverse_offers
        if policy != "ignore":
            scheduler.answer_inverse_offer(agent, accept=policy == "accept")
        if policy == "accept":
            for launch in self._context.tasks.on(agent):
                if launch.workload.framework == scheduler.id:
                    self._context.tasks.release(launch, round)
                    self.requeue(launch, round)

    def _plan_answer(self, scheduler: Scheduler, round: int) -> None:
        hold = self._context.clock.rounds_in(scheduler.spec.behavior.hold_offers)
        if self._timeout <= hold:
            self._timeouts.add(round + self._timeout, scheduler)
        else:
            self._answers.add(round + hold, scheduler)

    def _plan_revival(self, scheduler: Scheduler, round: int) -> None:
        """`revive_every` counts from when the framework joined, whatever else makes it revive."""
        clock, every = self._context.clock, scheduler.spec.behavior.revive_every
        if clock.rounds_in(every) < NEVER:
            period, joined = nanoseconds(every) or 1, nanoseconds(scheduler.spec.joins)
            periods = ((round - 1) * clock.interval - joined) // period + 1
            self._revivals.add(clock.round_at_nanosecond(joined + periods * period), scheduler)
