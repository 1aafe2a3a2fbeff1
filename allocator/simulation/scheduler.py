"""A framework's side of the conversation with the allocator."""

import itertools
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import merge
from operator import attrgetter

from allocator.engine import Allocator, Offer
from allocator.engine.config import LONGEST_REFUSAL_SECONDS
from allocator.limits import MAX_TASKS
from allocator.resources import Bundle
from allocator.scenario import Framework
from allocator.scenario.demand import Demand
from allocator.simulation.agenda import NEVER, Clock
from allocator.simulation.backlog import Batch
from allocator.simulation.workload import Journal, Launch, RunningTasks, Workload

ANSWER_ORDER = attrgetter("agent", "role")


@dataclass
class Context:
    """What all the frameworks of one simulation share."""

    allocator: Allocator
    clock: Clock
    journal: Journal
    tasks: RunningTasks
    batch_numbers: Iterator[int] = field(default_factory=itertools.count)
    draining: dict[str, set[str]] = field(default_factory=dict)
    """By agent, the frameworks that have agreed to stay off it for its maintenance."""
    _demands: dict[int, Demand] = field(default_factory=dict)

    def demand(self, resources: Bundle) -> Demand:
        """One for each bundle of the plan, by address: a demand keeps its bundle alive."""
        demand = self._demands.get(id(resources))
        if demand is None:
            demand = self._demands[id(resources)] = Demand(resources)
        return demand


class Scheduler:
    """One framework: its queues, the offers that it holds, and how it answers them."""

    def __init__(self, spec: Framework, context: Context) -> None:
        self.spec = spec
        self.id = spec.id
        self.present = False
        self.pending = 0
        starting = [*spec.running, *spec.offers]
        roles = dict.fromkeys([*spec.roles, *(each.role for each in starting)])
        self.workloads = {role: Workload(spec.id, role) for role in roles}
        self._context = context
        self._arrived = 0
        self._suppressed = False
        self._held: deque[tuple[int, list[Offer]]] = deque()
        self._refuse = min(spec.behavior.refuse, LONGEST_REFUSAL_SECONDS)
        most = spec.behavior.max_tasks_per_offer
        self._most_per_offer = MAX_TASKS if most is None else most

    @property
    def launched(self) -> int:
        return sum(workload.launched for workload in self.workloads.values())

    @property
    def held(self) -> list[tuple[int, Offer]]:
        """Its unanswered offers, each with the round that made it."""
        agents = self._context.allocator.cluster.agents
        return [(made, o) for made, offers in self._held for o in offers if o.agent in agents]

    def waiting(self) -> Iterator[Batch]:
        backlogs = [workload.backlog for workload in self.workloads.values()]
        return merge(*backlogs, key=attrgetter("number"))

    def oldest(self) -> Batch | None:
        return next(self.waiting(), None)

    def join(self) -> None:
        spec, allocator = self.spec, self._context.allocator
        allocator.add_framework(
            spec.id,
            spec.roles,
            spec.suppressed,
            spec.capabilities,
            spec.min_allocatable,
            spec.constraints,
        )
        if not spec.active:
            allocator.deactivate_framework(spec.id)
        self.present = True
        self.touch()

    def leave(self, round: int) -> None:
        """Its running tasks end, and its pending ones are given up."""
        self._context.allocator.remove_framework(self.id)
        self.close_accounts(round, self._context.clock.time_of(round))
        for workload in self.workloads.values():
            workload.backlog.clear()
            workload.pending = 0
        self.present, self.pending, self._arrived = False, 0, len(self.spec.tasks)
        self._held.clear()
        self.touch()

    def close_accounts(self, round: int, now: float) -> None:
        """Count what is still running or waiting as having done so until now."""
        for workload in self.workloads.values():
            for launch in list(workload.launches):
                self._context.tasks.forget(launch, round)
            for batch in workload.backlog:
                workload.end_wait(batch, batch.count, now, self._context.clock.seconds)

    def touch(self) -> None:
        for workload in self.workloads.values():
            self._context.journal.workloads[workload] = None

    def admit_due(self, round: int) -> int:
        """Make the tasks that are due pending. Returns the round in which the next ones are."""
        tasks, context = self.spec.tasks, self._context
        while self._arrived < len(tasks):
            role, resources, count, arrival, duration = tasks[self._arrived]
            due = context.clock.round_at(arrival)
            if due > round:
                return due
            self._arrived += 1
            self.queue(
                role, context.demand(resources), count, duration, max(arrival, self.spec.joins)
            )
        return NEVER

    def queue(self, role: str, demand: Demand, count: int, duration: float, since: float) -> None:
        workload = self.workloads[role]
        number = next(self._context.batch_numbers)
        workload.backlog.add(Batch(role, demand, count, duration, since, number))
        workload.pending += count
        self.pending += count
        self._context.journal.workloads[workload] = None

    @property
    def has_work_to_finish(self) -> bool:
        """Whether any task with a duration is still to come, pending or running."""
        durations = [tasks.duration for tasks in self.spec.tasks[self._arrived :]]
        for workload in self.workloads.values():
            durations += [batch.duration for batch in workload.backlog]
            durations += [launch.duration for launch in workload.launches]
        return any(map(math.isfinite, durations))

    def revive(self) -> None:
        self._context.allocator.revive(self.id)
        self._suppressed = False
        self.touch()

    def suppress(self) -> None:
        if not self._suppressed:
            self._context.allocator.suppress(self.id)
            self._suppressed = True
            self.touch()

    def receive(self, offers: list[Offer], round: int) -> None:
        offers.sort(key=ANSWER_ORDER)
        self._held.append((round, offers))
        touched = self._context.journal.workloads
        for offer in offers:
            workload = self.workloads[offer.role]
            if not workload.offers:
                workload.first_offer_round = round
            workload.offers += 1
            touched[workload] = None

    def hold_from_the_start(self, offers: list[Offer]) -> None:
        """Offers that were out before round 1, which the run does not count as its own."""
        self._held.append((0, sorted(offers, key=ANSWER_ORDER)))

    def give_back_oldest(self, round: int) -> None:
        """The oldest round's offers have timed out."""
        for offer in self._take_oldest(round):
            self._context.allocator.decline(*offer, 0)

    def answer_oldest(self, round: int) -> None:
        """Launch what fits in the oldest round's offers, and decline the rest."""
        decline, refuse = self._context.allocator.decline, self._refuse
        draining = self._context.draining
        declined: dict[str, list[Bundle]] = {}
        for framework, role, agent, left in self._take_oldest(round):
            if self.pending and framework not in draining.get(agent, ()):
                left = self._launch(self.workloads[role], agent, left, round)
            if left:
                decline(framework, role, agent, left, refuse)
                declined.setdefault(role, []).append(left)
        self._context.journal.declined += declined.items()

    def answer_inverse_offer(self, agent: str, accept: bool) -> None:
        self._context.allocator.answer_inverse_offer(self.id, agent, accept, self._refuse)
        if accept:
            self._context.draining.setdefault(agent, set()).add(self.id)

    def _take_oldest(self, round: int) -> list[Offer]:
        """Those on agents that are still there; none if the framework has left."""
        made, offers = self._held.popleft() if self._held else (round, [])
        if made == round:
            return offers
        for offer in offers:
            self._context.journal.workloads[self.workloads[offer.role]] = None
        agents = self._context.allocator.cluster.agents
        return [offer for offer in offers if offer.agent in agents]

    def _launch(self, workload: Workload, agent: str, offered: Bundle, round: int) -> Bundle:
        """Returns what is left of the offer."""
        launches, left = workload.backlog.take(offered, self._most_per_offer)
        if not launches:
            return left
        context, started = self._context, 0
        now = context.clock.time_of(round)
        for batch, count, taken in launches:
            launch = Launch(workload, agent, taken, count, batch.demand, batch.duration, round)
            context.tasks.start(launch)
            workload.end_wait(batch, count, now, context.clock.seconds)
            started += count
        accepted = taken if len(launches) == 1 else offered - left
        context.allocator.accept(self.id, workload.role, agent, accepted)
        workload.launched += started
        workload.pending -= started
        self.pending -= started
        context.journal.launched += started
        return left
