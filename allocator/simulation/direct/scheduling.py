"""A simulation without offers: a round at each instant at which something happens."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter
from time import thread_time

from allocator.engine import Allocator, Offer, Round
from allocator.engine.agents import Agent
from allocator.engine.placements import PLACEMENTS
from allocator.resources import Quantities
from allocator.resources.kinds import RESERVED, REVOCABLE, SHARED
from allocator.resources.lineage import lineage
from allocator.resources.quantities import plus, total
from allocator.scenario import Framework, Job, Plan
from allocator.simulation.direct.dispatcher import Dispatcher
from allocator.simulation.direct.fast import FastDispatcher
from allocator.simulation.direct.literal import LiteralDispatcher
from allocator.simulation.direct.occupancy import Occupancy
from allocator.simulation.direct.quota import ROOT, QuotaLedger
from allocator.simulation.direct.ranking import Ranking
from allocator.simulation.events import NEVER, EventQueue, Stage, moment
from allocator.simulation.job_log import Fate
from allocator.simulation.lending import Lending, LendingTally
from allocator.simulation.placing import cards
from allocator.simulation.placing.site_index import SiteIndex
from allocator.simulation.placing.site_list import SiteList
from allocator.simulation.placing.sites import Site
from allocator.simulation.scheduling import ClusterBalance, Scheduling, Tenant
from allocator.simulation.workload import Assignment, Batch

ONLY_WITH_OFFERS = {"suppress", "revive", "set_maintenance"}


class Submitter(Tenant):
    """A framework that only hands in jobs. Each batch is one job."""

    def __init__(self, spec: Framework) -> None:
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
        self._positions = {agent.id: position for position, agent in enumerate(plan.agents)}
        self._shares_gpus = any(
            job.demand.quantities.get("gpus", 0) % cards.CARD for _, job in jobs
        )
        sites = (SiteIndex if is_fast else SiteList)(
            PLACEMENTS[settings.placement], plan.largest, list(self._positions), Counter()
        )
        self.occupancy = Occupancy(
            sites, QuotaLedger(cluster), settings.unused_guarantees == "keep"
        )
        self.ranking = Ranking(cluster, self.jobs.workloads.values())
        parts = settings, cluster, self.occupancy, self.ranking, self
        self.dispatcher: Dispatcher = (
            FastDispatcher(*parts, [(t.workloads[job.role], job) for t, job in jobs])
            if is_fast
            else LiteralDispatcher(*parts)
        )
        self._was_operated = True
        self._victims: list[Batch] | None = None
        self._placed: list[Offer] = []
        self._has_evicted = False
        self._balance = ClusterBalance({}, {})
        self._lending = LendingTally()
        self._fragmented: Counter[str] = Counter()
        self._accounted_until = 0
        self.handlers[Stage.CATCH_UP] = self.catch_up

    def tenant_for(self, spec: Framework) -> Submitter:
        return Submitter(spec)

    @property
    def end(self) -> int:
        duration = moment(self.plan.duration)
        return self.events.now if duration == NEVER else duration

    def next_instant(self, after: int, at_most: int | None) -> tuple[int, int] | None:
        self.events.discard(_is_void)
        time = self.events.now if self._has_evicted or not after else self.events.next_time
        return (after + 1, time) if time < moment(self.plan.duration) else None

    def open_round(self) -> None:
        super().open_round()
        self._account_until(self.events.now)
        if self._was_operated:
            self.events.include(Stage.CATCH_UP)

    def allocate(self, round: int) -> Round:
        started = thread_time()
        self._placed, self._victims = [], []
        self.dispatcher.run_round()
        victims, self._victims = self._victims, None
        for victim in victims:
            self.dispatcher.note_waiting(victim, 1)
        self._has_evicted = bool(victims)
        seconds = thread_time() - started
        self.jobs.count_offers(self._placed, round)
        self._take_stock()
        return Round(self._placed, [], seconds, {"schedule": seconds})

    def start(self, batch: Batch, assignments: Sequence[Assignment]) -> None:
        framework, cluster = batch.workload.framework, self.allocator.cluster
        self._dequeue(batch)
        self.tenants[framework].pending -= batch.tasks
        self.occupancy.post(batch, assignments, 1)
        subscriptions = cluster.frameworks[framework].subscriptions
        for role, agent, held in self.jobs.launch(batch, assignments):
            cluster.accept(cluster.grant(subscriptions[role], cluster.agents[agent], held), held)
        self._placed += [Offer(framework, batch.role, a.agent, a.held) for a in assignments]
        self.dispatcher.note_running(batch, 1)

    def evict(self, victim: Batch, by: Batch) -> None:
        self.requeue(victim, "evicted", by.workload.framework)

    def stop(self, batch: Batch, fate: Fate, evicted_by: str | None = None) -> None:
        self.occupancy.post(batch, batch.assignments, -1)
        super().stop(batch, fate, evicted_by)
        self.dispatcher.note_running(batch, -1)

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
        tenant, sites = self.tenants[batch.workload.framework], self.occupancy.sites
        gpus = batch.job.demand.quantities.get("gpus", 0)
        parts = assignments if batch.count == 1 else _one_task_each(batch, assignments[0])
        for n, job in enumerate(self.batches_of(tenant, batch.job)):
            own = [
                each._replace(cards=cards.take(free, gpus, each.tasks))
                if gpus and (free := sites.sites[each.agent].cards)
                else each
                for each in (parts if batch.count == 1 else parts[n : n + 1])
            ]
            job.was_queued = False
            sites.post(job, own, 1)
            self.jobs.start(job, own)
            self.dispatcher.note_running(job, 1)

    def subscribe(self, tenant: Submitter) -> None:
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
            agent = self.allocator.cluster.agents[id]
            site = Site(agent, self._positions[id], agent.total, self._empty_cards(agent))
            self.occupancy.sites.put(site, grown=True)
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
                self._update_site(self.allocator.cluster.agents[subject])
            elif call == "activate_framework":
                self.dispatcher.inactive.discard(subject)
            elif call == "deactivate_framework":
                self.dispatcher.inactive.add(subject)
            self._note_operation()

    def catch_up(self, _: list[object]) -> None:
        """Bring quota and indexes in line with what joins and events did at this instant."""
        cluster, occupancy = self.allocator.cluster, self.occupancy
        occupancy.quota = QuotaLedger(cluster)
        if occupancy.is_overdrawn:
            plain = (agent.available.plain_quantities for agent in cluster.agents.values())
            occupancy.quota.unreserved = total(plain)
        idle: dict[str, Quantities] = {}
        for agent in cluster.agents.values() if any(cluster.roles.root.reserved.values()) else ():
            for kind, _ in agent.total.only(RESERVED).without(REVOCABLE | SHARED).items():
                if kind.role and kind.scalar:
                    free = {kind.name: agent.available.get(kind) or 0}
                    idle[kind.role] = plus(idle.get(kind.role, {}), free)
        occupancy.idle_reserved, occupancy.owners = idle, frozenset(idle)
        self.ranking.rescale()
        self.dispatcher.note_operation()

    def balance(self) -> ClusterBalance:
        return self._balance

    def claim(self, role: str) -> tuple[Quantities, Quantities]:
        quota = self.occupancy.quota
        if not self.plan.has_guarantees:
            return {}, {}
        return quota.need.get(role, {}), quota.excess(
            role, self.allocator.cluster.roles[role].consumed
        )

    def close(self) -> None:
        self._account_until(self.end)
        super().close()

    def free_cards(self, agent: str) -> cards.Cards:
        site = self.occupancy.sites.get(agent)
        return site.cards if site else ()

    def fragmented(self) -> Quantities:
        return dict(self._fragmented)

    def lending(self) -> dict[str, Lending]:
        return self._lending.close()

    def _number_by_age(self) -> list[tuple[Submitter, Job]]:
        jobs = [
            (moment(max(job.arrival, tenant.spec.joins)), position, job.number, tenant, job)
            for position, tenant in enumerate(self.tenants.values())
            for job in (
                *tenant.spec.jobs,
                *{r.job.number: r.job for r in tenant.spec.running}.values(),
            )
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

    def _empty_cards(self, agent: Agent) -> cards.Cards:
        return cards.empty_cards(agent.total.quantities.get("gpus", 0)) if self._shares_gpus else ()

    def _update_site(self, agent: Agent) -> None:
        free, site = self._empty_cards(agent), self.occupancy.sites.sites[agent.id]
        for batch in self.jobs.on(agent.id) if free else ():
            for assignment in batch.assignments:
                if assignment.agent == agent.id and assignment.cards:
                    free = cards.post(free, assignment.cards, 1)
        overdrawn = agent.held_alone() if agent.overdrawn else None
        self.occupancy.is_overdrawn |= agent.overdrawn
        site = site._replace(free=agent.available, cards=free, overdrawn=overdrawn)
        self.occupancy.sites.put(site, grown=True)

    def _take_stock(self) -> None:
        """Work out the figures that hold from the end of this round until the next."""
        cluster, quota = self.allocator.cluster, self.occupancy.quota
        root, excess = cluster.roles.root, {}
        if self.plan.has_guarantees:
            excess = quota.excess(ROOT, root.consumed)
            self._lending.set_cluster(quota.unreserved, quota.need[ROOT], excess)
            touched = {p for each in self.jobs.activity.workloads for p in lineage(each.role)}
            for path in list(cluster.roles) if self._was_operated else touched:
                self._lending.set_role(path, *self.claim(path))
        free = self.occupancy.sites.free_in_all() if self.dispatcher.is_fragmented() else {}
        free = {name: amount for name, amount in free.items() if amount and name in cluster.total}
        self._balance = ClusterBalance(quota.unreserved, quota.need[ROOT], excess, free)
        self._was_operated = False

    def _account_until(self, time: int) -> None:
        nanoseconds, self._accounted_until = time - self._accounted_until, time
        self._lending.pass_time(nanoseconds)
        for name, amount in self._balance.fragmented.items():
            self._fragmented[name] += amount * nanoseconds


def _is_void(stage: Stage, subject: Batch | Submitter) -> bool:
    """The end of a job that was stopped, or an arrival for a framework that has left."""
    if isinstance(subject, Batch):
        return not subject.is_running
    return stage == Stage.ADMIT_JOBS and not subject.present


def _one_task_each(batch: Batch, together: Assignment) -> list[Assignment]:
    left, parts = together.held, []
    for remaining in range(batch.count, 0, -1):
        held = (remaining > 1 and batch.job.demand.take(left)) or left
        parts.append(together._replace(tasks=1, held=held))
        left -= held
    return parts
