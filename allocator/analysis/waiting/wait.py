"""What a wait is made of, however jobs are scheduled."""

from collections import defaultdict
from functools import cached_property

from allocator.analysis.judge import Cause, Judge, closest_first
from allocator.analysis.needs import Need
from allocator.analysis.quota_facts import QuotaFacts
from allocator.resources import Bundle, Quantities
from allocator.resources.quantities import plus, times, total
from allocator.scenario import Job, Scenario, phrases
from allocator.simulation import Batch, Simulation


class Wait:
    """One waiting job, and what each agent and rival means for it.

    Making one runs the round. What the round may have changed is noted here as it stood before;
    `simulation` is for what it cannot have.
    """

    quota: QuotaFacts

    def __init__(
        self, scenario: Scenario, simulation: Simulation, batch: Batch, number: int, judge: Judge
    ) -> None:
        tenant = simulation.scheduling.tenants[batch.workload.framework]
        self.scenario, self.simulation, self.time = scenario, simulation, simulation.time
        self.framework, self.workload = tenant.spec, batch.workload
        self.job, self.number, self.since = batch.job, number, batch.since
        self.is_oldest = batch is tenant.oldest() and number == batch.number
        self.role, self.demand = batch.role, batch.demand
        self.need = Need(batch.demand, batch.workload.executor)
        others = (each for each in tenant.waiting() if each.role == self.role and each is not batch)
        self.backlog = [(each.demand.quantities, each.tasks) for each in (batch, *others)]
        """The framework's pending tasks in the role: this job's first, and then by age."""
        self.obstacles = {id: judge.obstacle(batch, a) for id, a in judge.cluster.agents.items()}
        self.is_active = True
        self.places = self.places_if_empty = 0
        """How many of a gang's tasks have a place now, and would have in an empty cluster."""
        self.hidden: dict[str, Bundle] = {}
        """What `reserved` takes away, by agent."""
        self.holders: dict[Cause, dict[str, Quantities]] = {}
        """What each framework holds on the agents with a cause."""
        self.rivals: dict[str, list[str]] = {}
        """The frameworks that got each `outranked` agent."""
        self.behind: set[Cause] = set()
        """Causes that lie behind being outranked."""
        self.avoided: list[str] = []
        """Agents that it stays off for maintenance."""
        self.passed_over: set[str] = set()
        """Agents with room that a round over other agents left out. They count as `outranked`."""
        self._note_who_has_what(judge)

    @cached_property
    def agents(self) -> dict[Cause, list[str]]:
        """By cause, closest miss first."""
        by_cause = defaultdict(list)
        for agent, obstacle in self.obstacles.items():
            by_cause[obstacle.cause or Cause.OUTRANKED].append(agent)
        return {cause: by_cause[cause] for cause in closest_first(by_cause)}

    @property
    def cause(self) -> Cause:
        """The closest miss. Where there is no agent at all, the task fits none."""
        return next(iter(self.agents), Cause.NEVER_FITS)

    @property
    def count(self) -> int:
        return sum(count for _, count in self.backlog)

    @cached_property
    def scattered(self) -> Quantities:
        """What is free for it on the `agent_full` agents, if together they could hold the task."""
        lefts = (self.obstacles[agent].left for agent in self.agents.get(Cause.AGENT_FULL, ()))
        return self.need.free_in_sum(left.usable_by(self.role) for left in lefts)

    def needs(self, tasks: int) -> Quantities:
        """What the first so many tasks of `backlog` ask for, together."""
        needs: Quantities = {}
        for each, count in self.backlog:
            needs = plus(needs, times(each, min(count, tasks)))
            if (tasks := tasks - count) <= 0:
                break
        return needs

    def lacking(self, agent: str) -> Bundle:
        return self.obstacles[agent].lacking()

    def short_of(self, cause: Cause) -> set[str]:
        """The resources that run short on the agents with this cause."""
        lefts = {id(self.obstacles[agent].left): agent for agent in self.agents.get(cause, ())}
        short = {kind.name for agent in lefts.values() for kind, _ in self.lacking(agent).items()}
        return short or set(self.need.resources.sizes())

    def _has(self, cause: Cause | None) -> bool:
        return any(obstacle.cause == cause for obstacle in self.obstacles.values())

    def _note_who_has_what(self, judge: Judge) -> None:
        parts: dict[Cause, dict[str, list[Quantities]]] = defaultdict(lambda: defaultdict(list))
        for name, (cause, left, *_) in self.obstacles.items():
            agent = judge.cluster.agents[name]
            if cause in (Cause.AGENT_FULL, Cause.GANG, Cause.HELD_IN_OFFERS):
                holdings = agent.offers if cause == Cause.HELD_IN_OFFERS else agent.allocations
                for holder, held in holdings.items():
                    parts[cause][holder.path].append(held.sizes())
            elif cause == Cause.RESERVED:
                self.hidden[name] = judge.unallocated(agent) - left
        for cause, by_holder in parts.items():
            self.holders[cause] = {holder: total(held) for holder, held in by_holder.items()}


def size_in_words(job: Job) -> str:
    """As in "4 cpus", or for a gang "16 tasks of 4 cpus"."""
    each = phrases.resources(job.demand.resources)
    return f"{job.spec.gang:,} tasks of {each}" if job.spec.gang > 1 else each


def job_in_words(batch: Batch) -> str:
    return f"job {batch.number:,} of {batch.workload.framework} ({size_in_words(batch.job)})"
