"""Jobs on their way from waiting to finished, and the tally of how they fared."""

from collections import defaultdict
from dataclasses import dataclass, field

from allocator.resources import EMPTY, Bundle, Quantities
from allocator.scenario import Job
from allocator.scenario.demand import Demand
from allocator.simulation.events import EventQueue, Stage, moment


@dataclass(slots=True, eq=False)
class Workload:
    """One framework's jobs in one role. The counts are of tasks."""

    framework: str
    role: str
    started: dict["Batch", None] = field(default_factory=dict)
    pending: int = 0
    running: int = 0
    launched: int = 0
    finished: int = 0
    offers: int = 0
    first_offer_round: int | None = None
    waits: list[float] = field(default_factory=list)
    timed_jobs: int = 0
    """How many of those in `waits` have a duration, and so a slowdown."""
    slowdowns: float = 0.0
    usage: Quantities = field(default_factory=dict)
    """Amounts times the nanoseconds for which they were allocated, of jobs that have stopped."""


@dataclass(slots=True, eq=False)
class Batch:
    """`count` copies of a job that have fared alike so far. They wait or run together."""

    job: Job
    workload: Workload
    count: int
    since: float
    """When it was last queued, in seconds."""
    order: int = 0
    """Its place among all that wait. The lowest is the oldest."""
    start: int = 0
    """When it started, in nanoseconds. This and the rest hold while it runs."""
    agents: tuple[str, ...] = ()
    held: Bundle = EMPTY

    @property
    def role(self) -> str:
        return self.job.role

    @property
    def demand(self) -> Demand:
        return self.job.demand


class Activity:
    """What the current round has touched, so that recording it need not look at anything else."""

    def __init__(self) -> None:
        self.workloads: dict[Workload, None] = {}
        self.declined: list[tuple[str, list[Bundle]]] = []
        self.launched = 0
        self.finished = 0

    def clear(self) -> None:
        self.workloads.clear()
        self.declined.clear()
        self.launched = self.finished = 0


class JobTracker:
    """Keeps the counts as jobs wait, start and stop. It leaves their resources to the caller."""

    def __init__(self, events: EventQueue, shortest_run: float) -> None:
        self.activity = Activity()
        self.last_ending = 0.0
        self._events = events
        self._shortest_run = shortest_run
        self._on_agent: defaultdict[str, dict[Batch, None]] = defaultdict(dict)

    def on(self, agent: str) -> list[Batch]:
        """What runs there, in the order in which it started."""
        return list(self._on_agent.get(agent, ()))

    def wait(self, batch: Batch) -> None:
        batch.workload.pending += batch.count
        self.activity.workloads[batch.workload] = None

    def launch(self, waiting: Batch, count: int, agent: str, held: Bundle) -> None:
        """Start `count` jobs that have been taken out of a waiting batch."""
        workload = waiting.workload
        self.end_wait(waiting, count, self._events.seconds)
        workload.pending -= count
        workload.launched += count
        self.activity.launched += count
        self.start(Batch(waiting.job, workload, count, waiting.since), agent, held)

    def start(self, batch: Batch, agent: str, held: Bundle) -> None:
        batch.start, batch.agents, batch.held = self._events.now, (agent,), held
        batch.workload.started[batch] = self._on_agent[agent][batch] = None
        batch.workload.running += batch.count
        self._events.add(batch.start + moment(batch.job.duration), Stage.FINISH_JOBS, batch)

    def finish(self, batch: Batch) -> None:
        self.stop(batch, self._events.now)
        batch.workload.finished += batch.count
        self.activity.finished += batch.count
        self.last_ending = max(self.last_ending, batch.start / 1e9 + batch.job.duration)

    def stop(self, batch: Batch, now: int) -> None:
        workload = batch.workload
        del workload.started[batch]
        for agent in batch.agents:
            del self._on_agent[agent][batch]
        workload.running -= batch.count
        self.activity.workloads[workload] = None
        usage, nanoseconds = workload.usage, now - batch.start
        for name, amount in batch.held.quantities.items():
            usage[name] = usage.get(name, 0) + amount * nanoseconds

    def end_wait(self, batch: Batch, count: int, now: float) -> None:
        workload, duration, wait = batch.workload, batch.job.duration, now - batch.since
        workload.waits += [wait] * count
        if duration != float("inf"):
            workload.timed_jobs += count
            workload.slowdowns += count * (1 + wait / max(duration, self._shortest_run))
