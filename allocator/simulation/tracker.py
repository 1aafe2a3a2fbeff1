"""Keeping count as jobs wait, start and stop."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from allocator.engine.config import SECOND
from allocator.resources import Bundle, Quantities
from allocator.scenario import Plan
from allocator.simulation.events import EventQueue, Stage, moment
from allocator.simulation.job_log import Fate, JobLog
from allocator.simulation.workload import Assignment, Batch, Executor, Workload

Holdings: TypeAlias = list[tuple[str, str, Bundle]]
"""Roles, agents and resources, of one framework."""


class Activity:
    """What the current round has touched, so that recording it need not look at anything else."""

    def __init__(self) -> None:
        self.workloads: dict[Workload, None] = {}
        self.agents: set[str] = set()  # On which jobs started or stopped, or an operator acted.
        self.declined: list[tuple[str, list[Bundle]]] = []
        self.launched = self.finished = 0  # Tasks.
        self.started = self.evicted = 0  # Jobs.

    def clear(self) -> None:
        self.workloads.clear()
        self.agents.clear()
        self.declined.clear()
        self.launched = self.finished = self.started = self.evicted = 0


@dataclass(slots=True)
class RunningExecutor:
    executor: Executor
    workload: Workload
    start: int
    tasks: int = 0


class JobTracker:
    """It says which resources change hands, and leaves moving them to the caller."""

    def __init__(self, plan: Plan, events: EventQueue) -> None:
        self.workloads: dict[tuple[str, str], Workload] = {}
        """By framework and role."""
        self.activity = Activity()
        self.log = JobLog(plan)
        self.executors: dict[tuple[str, str], RunningExecutor] = {}
        """By framework and agent."""
        self.lost_work: Counter[str] = Counter()
        """Amounts times the nanoseconds for which jobs had run when they had to start again."""
        self.last_ending = 0.0
        self._events = events
        self._on_agent: defaultdict[str, dict[Batch, None]] = defaultdict(dict)

    def on(self, agent: str) -> list[Batch]:
        """What runs there, in the order in which it started."""
        return list(self._on_agent.get(agent, ()))

    def count_offers(self, workload: Workload, offers: int, round: int) -> None:
        if not workload.offers:
            workload.first_offer_round = round
        workload.offers += offers
        self.activity.workloads[workload] = None

    def wait(self, batch: Batch) -> None:
        batch.workload.pending += batch.tasks
        self.activity.workloads[batch.workload] = None

    def launch(self, batch: Batch, assignments: Sequence[Assignment]) -> Holdings:
        """Start a batch that was waiting."""
        workload, tasks = batch.workload, batch.tasks
        workload.pending -= tasks
        workload.launched += tasks
        self.activity.launched += tasks
        self.activity.started += batch.count
        return self.start(batch, assignments)

    def start(self, batch: Batch, assignments: Sequence[Assignment]) -> Holdings:
        workload, now = batch.workload, self._events.now
        batch.start, batch.assignments = now, tuple(assignments)
        workload.started[batch] = self.activity.workloads[workload] = None
        workload.running += batch.tasks
        self._events.add(now + moment(batch.job.duration), Stage.FINISH_JOBS, batch)
        holdings, touched = [], self.activity.agents
        for each in assignments:
            agent = each.agent
            self._on_agent[agent][batch] = None
            touched.add(agent)
            holdings.append((workload.role, agent, each.held))
            if executor := each.executor:
                key = workload.framework, agent
                if key not in self.executors:
                    owner = self.workloads[workload.framework, executor.role]
                    self.executors[key] = RunningExecutor(executor, owner, now)
                    holdings.append((executor.role, agent, executor.held))
                self.executors[key].tasks += each.tasks
        return holdings

    def stop(self, batch: Batch, fate: Fate, now: int) -> Holdings:
        workload, tasks = batch.workload, batch.tasks
        del workload.started[batch]
        workload.running -= tasks
        self.activity.workloads[workload] = None
        holdings, touched = [], self.activity.agents
        usage, lasted = workload.usage, now - batch.start
        for each in batch.assignments:
            agent, held = each.agent, each.held
            del self._on_agent[agent][batch]
            touched.add(agent)
            # This is `_add_use`, without a call for every agent of every job.
            for name, amount in held.quantities.items():
                usage[name] = usage.get(name, 0) + amount * lasted
            holdings.append((workload.role, agent, held))
            if each.executor:
                holdings += self._leave_executor(workload.framework, agent, each.tasks, now)
        if fate == "finished":
            workload.finished += tasks
            self.activity.finished += tasks
            self.last_ending = max(self.last_ending, batch.start / SECOND + batch.job.duration)
        return holdings

    def successor(self, stopped: Batch, fate: Fate) -> Batch:
        """The same jobs, to wait again. Their work so far is lost."""
        workload, count, evicted = stopped.workload, stopped.count, fate == "evicted"
        nanoseconds = self._events.now - stopped.start
        workload.requeued += stopped.tasks
        workload.restarts += count
        workload.evictions += count * evicted
        workload.lost_seconds += stopped.tasks * nanoseconds / SECOND
        self.activity.evicted += count * evicted
        for assignment in stopped.assignments:
            _add_use(self.lost_work, assignment.held, nanoseconds)
        return Batch(
            *(stopped.job, workload, stopped.number, count, self._events.seconds, stopped.order),
            waited=stopped.waited + stopped.start / SECOND - stopped.since,
            restarts=stopped.restarts + 1,
            evictions=stopped.evictions + evicted,
            lost=stopped.lost + nanoseconds / SECOND,
        )

    def _leave_executor(self, framework: str, agent: str, tasks: int, now: int) -> Holdings:
        """It stops with its last task."""
        running = self.executors[framework, agent]
        running.tasks -= tasks
        if running.tasks:
            return []
        del self.executors[framework, agent]
        owner, held = running.workload, running.executor.held
        self.activity.workloads[owner] = None
        _add_use(owner.usage, held, now - running.start)
        return [(owner.role, agent, held)]


def _add_use(usage: Quantities, held: Bundle, nanoseconds: int) -> None:
    for name, amount in held.quantities.items():
        usage[name] = usage.get(name, 0) + amount * nanoseconds
