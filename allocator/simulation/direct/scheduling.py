"""A simulation without offers: a round at each instant at which something happens."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from operator import attrgetter

from allocator.engine import Allocator, Offer, Round
from allocator.engine.offers import new_offer
from allocator.engine.placements import PLACEMENTS
from allocator.resources import Quantities
from allocator.scenario import Job, Plan, PlannedFramework
from allocator.simulation.direct.agent_sites import AgentSites
from allocator.simulation.direct.balances import Balances
from allocator.simulation.direct.bookings import Bookings
from allocator.simulation.direct.dispatcher import Dispatcher
from allocator.simulation.direct.fast import FastDispatcher, FirstComeDispatcher, only_age_decides
from allocator.simulation.direct.literal import LiteralDispatcher
from allocator.simulation.direct.occupancy import Occupancy, UniformOccupancy
from allocator.simulation.direct.quota import QuotaLedger
from allocator.simulation.direct.ranking import Ranking
from allocator.simulation.events import NEVER, EventQueue, Stage, moment
from allocator.simulation.job_log import Fate
from allocator.simulation.lending import Lending
from allocator.simulation.placing import cards
from allocator.simulation.placing.site_index import SiteIndex
from allocator.simulation.placing.site_list import SiteList
from allocator.simulation.placing.slot_index import SlotIndex, common_demand
from allocator.simulation.scheduling import ClusterBalance, Scheduling, Tenant
from allocator.simulation.tracker import Holdings
from allocator.simulation.workload import Assignment, Batch

ONLY_WITH_OFFERS = {"suppress", "revive", "set_maintenance"}


class Submitter(Tenant):
    """A framework that only hands in jobs. Each batch is one job."""

    def __init__(self, spec: PlannedFramework) -> None:
        super().__init__(spec)
        self.queued: dict[Batch, None] = {}
        self.ages: dict[int, int] = {}
        """By the number of each of its `Job`s, how many jobs of the whole run are older."""

    def waiting(self) -> Iterator[Batch]:
        return iter(sorted(self.queued, key=attrgetter("order")))


class DirectScheduling(Scheduling[Submitter]):
    knows_rounds = False
    shortest_run = 1.0

    def __init__(self, plan: Plan, allocator: Allocator, events: EventQueue, engine: str) -> None:
        super().__init__(plan, allocator, events)
        cluster, settings, is_fast = allocator.cluster, plan.settings, engine == "fast"
        jobs = self._number_by_age()
        self._bookings = Bookings(cluster)
        # Lending and past usage are worked out from the cluster in every round.
        self._may_defer = is_fast and not (plan.has_guarantees or cluster.usage)
        self._duration = moment(plan.duration)
        self.occupancy = _occupancy_for(plan, QuotaLedger(cluster), is_fast)
        self.ranking = Ranking(cluster, self._bookings, self.jobs.workloads.values())
        self._sites = AgentSites(plan, (job for _, job in jobs), self.occupancy)
        self._balances = Balances(cluster, self.occupancy, plan.has_guarantees)
        parts = settings, cluster, self.occupancy, self.ranking, self
        self.dispatcher: Dispatcher
        if not is_fast:
            self.dispatcher = LiteralDispatcher(*parts)
        elif isinstance(self.occupancy.sites, SlotIndex) and only_age_decides(plan, self.ranking):
            self.dispatcher = FirstComeDispatcher(*parts)
        else:
            self.dispatcher = FastDispatcher(*parts, [(t.workloads[j.role], j) for t, j in jobs])
        self._was_operated = True
        self._victims: list[Batch] | None = None
        self._placed: list[Offer] = []
        self._has_evicted = False
        self._round = 0
        self.handlers[Stage.CATCH_UP] = self.catch_up

    def tenant_for(self, spec: PlannedFramework) -> Submitter:
        return Submitter(spec)

    @property
    def end(self) -> int:
        return self.events.now if self._duration == NEVER else self._duration

    def unobserved(self) -> AbstractContextManager[None]:
        return self._bookings.deferred() if self._may_defer else nullcontext()

    def settle(self) -> None:
        self._bookings.settle()

    def move_clock(self) -> None:
        cluster = self.allocator.cluster
        if gap := self.events.now - cluster.now:
            cluster.advance(gap)

    def next_instant(self, after: int, at_most: int | None) -> tuple[int, int] | None:
        self.events.discard(_is_void)
        time = self.events.now if self._has_evicted or not after else self.events.next_time
        return (after + 1, time) if time < self._duration else None

    def open_round(self) -> None:
        super().open_round()
        self._balances.hold_until(self.events.now)
        if self._was_operated:
            self.events.include(Stage.CATCH_UP)

    def allocate(self, round: int) -> Round:
        started = self.allocator.clock()
        self._placed, self._victims, self._round = [], [], round
        self.dispatcher.run_round()
        victims, self._victims = self._victims, None
        for victim in victims:
            self.dispatcher.note_waiting(victim, 1)
        self._has_evicted = bool(victims)
        seconds = self.allocator.clock() - started
        changed = None if self._was_operated else self.jobs.activity.workloads
        self._balances.update(changed, self.dispatcher.is_fragmented())
        self._was_operated = False
        return Round(self._placed, [], seconds, {"schedule": seconds})

    def start(self, batch: Batch, assignments: Sequence[Assignment]) -> None:
        framework, role = batch.workload.framework, batch.job.role
        self._dequeue(batch)
        self.tenants[framework].pending -= batch.tasks
        self.occupancy.post(batch, assignments, 1)
        self._bookings.book(batch, self.jobs.launch(batch, assignments))
        self.ranking.note_holdings(batch)
        for each in assignments:
            self._placed.append(new_offer((framework, role, each.agent, each.held)))
        self.jobs.count_offers(batch.workload, len(assignments), self._round)
        self.dispatcher.note_running(batch, 1)

    def evict(self, victim: Batch, by: Batch) -> None:
        self.requeue(victim, "evicted", by.workload.framework)

    def stop(self, batch: Batch, fate: Fate, evicted_by: str | None = None) -> None:
        self.occupancy.post(batch, batch.assignments, -1)
        super().stop(batch, fate, evicted_by)
        self.ranking.note_holdings(batch)
        self.dispatcher.note_running(batch, -1)

    def release(self, batch: Batch, holdings: Holdings) -> None:
        self._bookings.release(batch, holdings)

    def batches_of(self, tenant: Submitter, job: Job) -> Iterator[Batch]:
        workload, since = tenant.workloads[job.role], max(job.arrival, tenant.spec.joins)
        for n in range(job.count):
            yield Batch(job, workload, job.number + n, 1, since, tenant.ages[job.number] + n)

    def enqueue(self, tenant: Submitter, batch: Batch) -> None:
        tenant.queued[batch] = None
        self.ranking.note_waiting(batch, 1)
        if self._victims is None:
            self.dispatcher.note_waiting(batch, 1)
        else:  # It is no candidate until the next round.
            self._victims.append(batch)

    def resume(self, batch: Batch, assignments: list[Assignment]) -> None:
        """Its jobs are taken apart, so that each can be evicted by itself."""
        jobs = self.batches_of(self.tenants[batch.workload.framework], batch.job)
        parts = [assignments] if batch.count == 1 else _one_task_each(batch, assignments[0])
        for job, own in zip(jobs, parts, strict=True):
            job.was_queued = False
            self.jobs.start(job, self._sites.resume(job, own))
            self.dispatcher.note_running(job, 1)

    def subscribe(self, tenant: Submitter) -> None:
        self.settle()
        self.allocator.add_framework(tenant.id, list(tenant.workloads))
        if not tenant.spec.active:
            self.dispatcher.inactive.add(tenant.id)
        self._note_operation()

    def leave(self, tenant: Submitter) -> None:
        super().leave(tenant)
        for batch in list(tenant.queued):
            self._dequeue(batch)
        self._note_operation()

    def agents_joined(self, agents: Sequence[str]) -> None:
        for id in agents:
            self._sites.add(self.allocator.cluster.agents[id])
        super().agents_joined(agents)
        self._note_operation()

    def remove_agent(self, agent: str) -> None:
        super().remove_agent(agent)
        self.occupancy.sites.drop(agent)
        self._note_operation()

    def operate(self, call: str, subject: str, *arguments: object) -> None:
        if call not in ONLY_WITH_OFFERS:
            super().operate(call, subject, *arguments)
            if call.endswith("_agent"):
                self._sites.update(self.allocator.cluster.agents[subject], self.jobs.on(subject))
            elif call == "activate_framework":
                self.dispatcher.inactive.discard(subject)
            elif call == "deactivate_framework":
                self.dispatcher.inactive.add(subject)
            self._note_operation()

    def catch_up(self, _: list[object]) -> None:
        """Bring quota and indexes in line with what joins and events did at this instant."""
        self.occupancy.recount(self.allocator.cluster)
        self.ranking.rescale()
        self.dispatcher.note_operation()

    def balance(self) -> ClusterBalance:
        return self._balances.latest()

    def claim(self, role: str) -> tuple[Quantities, Quantities]:
        return self._balances.claim(role)

    def close(self) -> None:
        self._balances.hold_until(self.end)
        super().close()

    def free_cards(self, agent: str) -> cards.Cards:
        site = self.occupancy.sites.get(agent)
        return site.cards if site else ()

    def fragmented(self) -> Quantities:
        return dict(self._balances.fragmented)

    def lending(self) -> dict[str, Lending]:
        return self._balances.lending.close()

    def _number_by_age(self) -> list[tuple[Submitter, Job]]:
        jobs = [
            (moment(max(job.arrival, tenant.spec.joins)), position, job.number, tenant, job)
            for position, tenant in enumerate(self.tenants.values())
            for job in tenant.spec.all_jobs()
        ]
        jobs.sort()
        older = 0
        for *_, tenant, job in jobs:
            tenant.ages[job.number] = older
            older += job.count
        return [(tenant, job) for *_, tenant, job in jobs]

    def _dequeue(self, batch: Batch) -> None:
        del self.tenants[batch.workload.framework].queued[batch]
        self.ranking.note_waiting(batch, -1)
        self.dispatcher.note_waiting(batch, -1)

    def _note_operation(self) -> None:
        self._was_operated = True
        self.events.include(Stage.CATCH_UP)


def _occupancy_for(plan: Plan, quota: QuotaLedger, is_fast: bool) -> Occupancy:
    agents = [agent.id for agent in plan.agents]
    layout = PLACEMENTS[plan.settings.placement], plan.largest, agents
    keeps = plan.settings.unused_guarantees == "keep"
    if is_fast and (demand := common_demand(plan)):
        return UniformOccupancy(SlotIndex(*layout, demand), quota, keeps)
    return Occupancy((SiteIndex if is_fast else SiteList)(*layout, Counter()), quota, keeps)


def _is_void(stage: Stage, subject: Batch | Submitter) -> bool:
    """The end of a job that was stopped, or an arrival for a framework that has left."""
    if isinstance(subject, Batch):
        return not subject.is_running
    return stage == Stage.ADMIT_JOBS and not subject.present


def _one_task_each(batch: Batch, together: Assignment) -> list[list[Assignment]]:
    left, parts = together.held, []
    for remaining in range(batch.count, 0, -1):
        held = (remaining > 1 and batch.job.demand.take(left)) or left
        parts.append([replace(together, tasks=1, held=held)])
        left -= held
    return parts
