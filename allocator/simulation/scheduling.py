"""What every way of scheduling does alike: frameworks come and go, and jobs arrive and end."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

from allocator.engine import Allocator, Round, Usage
from allocator.scenario import Framework, Plan
from allocator.simulation.events import EventQueue, Stage, moment
from allocator.simulation.workload import Batch, JobTracker, Workload

Handler = Callable[[list[Any]], None]


class Tenant(ABC):
    """A framework as the owner of jobs."""

    def __init__(self, spec: Framework) -> None:
        self.spec = spec
        self.id = spec.id
        self.present = False
        self.arrived = 0
        """How many of `spec.jobs` have."""
        starting = [*(each.job.role for each in spec.running), *(o.role for o in spec.offers)]
        self.workloads = {role: Workload(spec.id, role) for role in (*spec.roles, *starting)}
        self.pending = 0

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


T = TypeVar("T", bound=Tenant)


class Scheduling(ABC, Generic[T]):
    """How jobs meet resources. `handlers` says what it does at each stage of an instant."""

    tenants: Mapping[str, T]

    def __init__(self, plan: Plan, allocator: Allocator, events: EventQueue, jobs: JobTracker):
        self.plan = plan
        self.allocator = allocator
        self.events = events
        self.jobs = jobs
        self.handlers: dict[Stage, Handler] = {
            Stage.FINISH_JOBS: self.finish_jobs,
            Stage.JOIN_FRAMEWORKS: self.join_frameworks,
            Stage.ADMIT_JOBS: self.admit_jobs,
        }
        for spec in plan.frameworks:
            events.add(moment(spec.joins), Stage.JOIN_FRAMEWORKS, spec.id)

    @property
    @abstractmethod
    def end(self) -> int:
        """Until when, in nanoseconds, the state after the last round holds."""

    @abstractmethod
    def open_round(self, after: int, at_most: int) -> int:
        """Move the events' clock to the next round that can change anything. Gives its number."""

    @abstractmethod
    def allocate(self, round: int) -> Round: ...

    @abstractmethod
    def enqueue(self, tenant: T, batch: Batch) -> None: ...

    @abstractmethod
    def release(self, batch: Batch) -> None:
        """Give back what a running batch holds."""

    @abstractmethod
    def held_on_joining(self, agent: str) -> Sequence[Usage]: ...

    @abstractmethod
    def remove_agent(self, agent: str) -> None: ...

    def operate(self, call: str, subject: str, *arguments: object) -> None:
        """Carry out an event on a role, or on an agent or a framework that is there."""
        getattr(self.allocator, call)(subject, *arguments)
        if call.endswith("_framework"):
            self.touch(self.tenants[subject])

    def finish_jobs(self, due: list[Batch]) -> None:
        for batch in due:
            if batch in batch.workload.started:
                self.release(batch)
                self.jobs.finish(batch)

    def join_frameworks(self, due: list[str]) -> None:
        for framework in due:
            self.join(self.tenants[framework])

    def join(self, tenant: T) -> None:
        spec = tenant.spec
        wants = spec.suppressed, spec.capabilities, spec.min_allocatable, spec.constraints
        self.allocator.add_framework(spec.id, spec.roles, *wants)
        if not spec.active:
            self.allocator.deactivate_framework(spec.id)
        tenant.present = True
        self.touch(tenant)
        self.events.add(self.events.now, Stage.ADMIT_JOBS, tenant)

    def leave(self, tenant: T) -> None:
        """Its running jobs end, and its waiting ones are given up."""
        self.allocator.remove_framework(tenant.id)
        self.close_accounts(tenant, self.events.now, self.events.seconds)
        for workload in tenant.workloads.values():
            workload.pending = 0
        tenant.present, tenant.pending, tenant.arrived = False, 0, len(tenant.spec.jobs)
        self.touch(tenant)

    def admit_jobs(self, due: list[T]) -> None:
        for tenant in due:
            jobs, joined = tenant.spec.jobs, tenant.spec.joins
            while tenant.arrived < len(jobs):
                job = jobs[tenant.arrived]
                if (arrival := moment(job.arrival)) > self.events.now:
                    self.events.add(arrival, Stage.ADMIT_JOBS, tenant)
                    break
                tenant.arrived += 1
                workload = tenant.workloads[job.role]
                self.queue(tenant, Batch(job, workload, job.count, max(job.arrival, joined)))

    def queue(self, tenant: T, batch: Batch) -> None:
        self.jobs.wait(batch)
        tenant.pending += batch.count
        self.enqueue(tenant, batch)

    def requeue(self, batch: Batch) -> None:
        """Jobs that lost their place wait again, and will run in full."""
        self.jobs.stop(batch, self.events.now)
        again = Batch(batch.job, batch.workload, batch.count, self.events.seconds)
        self.queue(self.tenants[batch.workload.framework], again)

    def close_accounts(self, tenant: T, running_until: int, waiting_until: float) -> None:
        """Count what is still running or waiting as having done so until then."""
        for batch in tenant.running():
            self.jobs.stop(batch, running_until)
        for batch in tenant.waiting():
            self.jobs.end_wait(batch, batch.count, waiting_until)

    def touch(self, tenant: T) -> None:
        """Have its state recorded at the end of this round."""
        for workload in tenant.workloads.values():
            self.jobs.activity.workloads[workload] = None
