"""What every way of scheduling does alike: frameworks come and go, and jobs arrive and end."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import groupby
from typing import Any, Generic, NamedTuple, TypeVar

from allocator.engine import Allocator, Round, Usage
from allocator.engine.config import SECOND
from allocator.resources import Bundle, Quantities
from allocator.scenario import Job, Plan, PlannedFramework
from allocator.scenario.demand import shared_demand
from allocator.simulation.events import EventQueue, Stage, moment
from allocator.simulation.job_log import Fate
from allocator.simulation.lending import Lending
from allocator.simulation.placing.cards import Cards
from allocator.simulation.placing.sites import groups_of
from allocator.simulation.tracker import Holdings, JobTracker
from allocator.simulation.workload import Assignment, Batch, Executor, Workload

Handler = Callable[[list[Any]], None]

# A double holds up to this many nanoseconds, as seconds, without losing one.
LONGEST_ADVANCE = 10**15
STAGES_OF_A_ROUND = Stage.ALLOCATE, Stage.RECORD


class Tenant(ABC):
    """A framework as the owner of jobs."""

    def __init__(self, spec: PlannedFramework) -> None:
        self.spec = spec
        self.id = spec.id
        self.present = False
        self.arrived = 0
        """How many of `spec.jobs` have."""
        self.pending = 0
        jobs = spec.all_jobs()
        starting = [job.role for job in jobs] + [offer.role for offer in spec.offers]
        executor = shared_demand(spec.executor) if spec.executor else None
        self.workloads = {
            role: Workload(spec.id, role, spec.constraints.get(role, ()), executor)
            for role in dict.fromkeys((*spec.roles, *starting))
        }

    @property
    def launched(self) -> int:
        return sum(workload.launched for workload in self.workloads.values())

    @abstractmethod
    def waiting(self) -> Iterator[Batch]:
        """Oldest first."""

    def oldest(self) -> Batch | None:
        return next(self.waiting(), None)

    def running(self) -> list[Batch]:
        return [batch for workload in self.workloads.values() for batch in workload.started]

    @property
    def has_work_to_finish(self) -> bool:
        """Whether any job with a duration is still to come, waiting or running."""
        arrived = [batch.job for batch in (*self.waiting(), *self.running())]
        return any(math.isfinite(job.duration) for job in arrived + self.spec.jobs[self.arrived :])


class ClusterBalance(NamedTuple):
    """The figures of `ClusterState` that depend on the way of scheduling."""

    headroom: Quantities
    required: Quantities
    excess: Quantities = {}
    fragmented: Quantities = {}


T = TypeVar("T", bound=Tenant)


class Scheduling(ABC, Generic[T]):
    """How jobs meet resources. `handlers` says what it does at each stage of an instant."""

    knows_rounds: bool
    """Whether the plan's number of rounds is the run's."""
    shortest_run: float
    """In seconds. For its slowdown, no job counts as shorter."""

    def __init__(self, plan: Plan, allocator: Allocator, events: EventQueue) -> None:
        self.plan = plan
        self.allocator = allocator
        self.events = events
        self.jobs = JobTracker(plan, events)
        self.handlers: dict[Stage, Handler] = {
            Stage.FINISH_JOBS: self.finish_jobs,
            Stage.JOIN_FRAMEWORKS: self.join_frameworks,
            Stage.ADMIT_JOBS: self.admit_jobs,
        }
        self.tenants: Mapping[str, T] = {spec.id: self.tenant_for(spec) for spec in plan.frameworks}
        self._held_at_start: defaultdict[str, dict[tuple[str, str], Bundle]] = defaultdict(dict)
        for tenant in self.tenants.values():
            events.add(moment(tenant.spec.joins), Stage.JOIN_FRAMEWORKS, tenant)
            self.jobs.workloads |= {(tenant.id, role): w for role, w in tenant.workloads.items()}
            running = [(r.agent, (r.job.role, r.held)) for r in tenant.spec.running]
            for agent, (role, more) in (*running, *tenant.spec.executors.items()):
                held, holder = self._held_at_start[agent], (tenant.id, role)
                held[holder] = held[holder] + more if holder in held else more
        self._has_begun = False
        self.round_start = 0

    @abstractmethod
    def tenant_for(self, spec: PlannedFramework) -> T: ...

    @abstractmethod
    def next_instant(self, after: int, at_most: int | None) -> tuple[int, int] | None:
        """The next round that can change anything and its time, or None at the run's end.

        The round is `after` again if something happens first that need not lead to one.
        """

    def unobserved(self) -> AbstractContextManager[None]:
        """For a stretch of the run in which nobody else reads the cluster, which may then lag."""
        return nullcontext()

    def settle(self) -> None:
        """Bring the cluster up to date, if it lags."""

    def open_instant(self, time: int) -> None:
        self.events.advance(time)
        self.move_clock()

    def move_clock(self) -> None:
        while (gap := self.events.now - self.allocator.cluster.now) > 0:
            self.allocator.advance(min(gap, LONGEST_ADVANCE) / SECOND)

    @property
    def wants_round(self) -> bool:
        """Whether what has happened at this instant calls for a round that was not due."""
        return False

    def open_round(self) -> None:
        self.round_start = self.events.now
        self.events.include(*STAGES_OF_A_ROUND)

    @property
    @abstractmethod
    def end(self) -> int:
        """Until when, in nanoseconds, the state after the last round holds."""

    @abstractmethod
    def allocate(self, round: int) -> Round: ...

    @abstractmethod
    def enqueue(self, tenant: T, batch: Batch) -> None: ...

    @abstractmethod
    def balance(self) -> ClusterBalance: ...

    def claim(self, role: str) -> tuple[Quantities, Quantities]:
        """A role's `need` and `excess`, as in `RoleState`."""
        return {}, {}

    def free_cards(self, agent: str) -> Cards:
        """What is free on each of an agent's GPU cards, where tasks are placed on cards."""
        return ()

    def fragmented(self) -> Quantities | None:
        """What was fragmented, times the nanoseconds for which it was. None if unmeasured."""
        return None

    def lending(self) -> dict[str, Lending]:
        """By each role that lent or borrowed anything."""
        return {}

    def operate(self, call: str, subject: str, *arguments: object) -> None:
        """Carry out an event on a role, or on an agent or a framework that is there."""
        getattr(self.allocator, call)(subject, *arguments)
        if call.endswith("_framework"):
            self.touch(self.tenants[subject])

    def held_on_joining(self, agent: str) -> list[Usage]:
        """What runs on an agent as it joins, as one usage for each framework and role."""
        held = self._held_at_start.pop(agent, {})
        return [Usage(framework, role, resources) for (framework, role), resources in held.items()]

    def agents_joined(self, agents: Sequence[str]) -> None:
        """The first that join bring the jobs that are running at the start."""
        if not self._has_begun:
            self._has_begun = True
            for tenant in self.tenants.values():
                self._resume_running(tenant)

    def remove_agent(self, agent: str) -> None:
        for batch in self.jobs.on(agent):
            self.requeue(batch, "displaced")
        self.allocator.remove_agent(agent)

    def finish_jobs(self, due: list[Batch]) -> None:
        for batch in due:
            if batch.is_running:
                self.stop(batch, "finished")

    def join_frameworks(self, due: list[T]) -> None:
        for tenant in due:
            self.join(tenant)

    def join(self, tenant: T) -> None:
        self.subscribe(tenant)
        if not tenant.spec.active:
            self.allocator.deactivate_framework(tenant.id)
        tenant.present = True
        self.touch(tenant)
        self.events.add(self.events.now, Stage.ADMIT_JOBS, tenant)

    @abstractmethod
    def subscribe(self, tenant: T) -> None: ...

    def leave(self, tenant: T) -> None:
        """Its running jobs end, and its waiting ones are given up."""
        for batch in tenant.running():
            self.stop(batch, "abandoned")
        for batch in tenant.waiting():
            self.jobs.log.add(batch, "abandoned", self.events.seconds)
        for workload in tenant.workloads.values():
            workload.pending = 0
        self.allocator.remove_framework(tenant.id)
        tenant.present, tenant.pending, tenant.arrived = False, 0, len(tenant.spec.jobs)
        self.touch(tenant)

    def admit_jobs(self, due: list[T]) -> None:
        for tenant in due:
            jobs = tenant.spec.jobs
            while tenant.arrived < len(jobs):
                job = jobs[tenant.arrived]
                if (arrival := moment(job.arrival)) > self.events.now:
                    self.events.add(arrival, Stage.ADMIT_JOBS, tenant)
                    break
                tenant.arrived += 1
                for batch in self.batches_of(tenant, job):
                    self.queue(tenant, batch)

    def batches_of(self, tenant: T, job: Job) -> Iterator[Batch]:
        since = max(job.arrival, tenant.spec.joins)
        yield Batch(job, tenant.workloads[job.role], job.number, job.count, since)

    def queue(self, tenant: T, batch: Batch) -> None:
        self.jobs.wait(batch)
        tenant.pending += batch.tasks
        self.enqueue(tenant, batch)

    def stop(self, batch: Batch, fate: Fate, evicted_by: str | None = None) -> None:
        """End a running batch, and give back what it holds."""
        self.release(batch, self.jobs.stop(batch, fate, self.events.now))
        self.jobs.log.add(batch, fate, self.events.seconds, evicted_by)

    def release(self, batch: Batch, holdings: Holdings) -> None:
        for holding in holdings:
            self.allocator.release(batch.workload.framework, *holding)

    def requeue(self, batch: Batch, fate: Fate, evicted_by: str | None = None) -> None:
        """Jobs that lost their place wait again, and will run in full."""
        self.stop(batch, fate, evicted_by)
        self.queue(self.tenants[batch.workload.framework], self.jobs.successor(batch, fate))

    def close(self) -> None:
        """Count what is still running or waiting as having done so until the run's end."""
        seconds = min(self.plan.duration, self.end / SECOND)
        for tenant in self.tenants.values():
            for batch in tenant.running():
                self.jobs.stop(batch, "running", self.end)
                self.jobs.log.add(batch, "running", seconds)
            for batch in tenant.waiting():
                self.jobs.log.add(batch, "waiting", seconds)

    def touch(self, tenant: T) -> None:
        """Have its state recorded at the end of this round."""
        for workload in tenant.workloads.values():
            self.jobs.activity.workloads[workload] = None

    @abstractmethod
    def resume(self, batch: Batch, assignments: list[Assignment]) -> None:
        """Take on a batch that was running before the run. The allocator knows what it holds."""

    def _resume_running(self, tenant: T) -> None:
        agents, executors = self.allocator.cluster.agents, tenant.spec.executors
        for _, parts in groupby(tenant.spec.running, lambda running: running.job.number):
            assignments: dict[str, Assignment] = {}
            for job, agent, held, tasks in parts:
                batch = Batch(job, tenant.workloads[job.role], job.number, job.count, 0.0)
                executor = Executor(*executors[agent]) if executors else None
                more = Assignment(agent, tasks, held, (), executor, groups_of(batch, agents[agent]))
                assignments[agent] = assignments[agent].plus(more) if agent in assignments else more
            batch.was_queued = False
            self.resume(batch, list(assignments.values()))
