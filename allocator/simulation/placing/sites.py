"""What is free in one place, and how many tasks of a job fit there."""

import sys
from collections.abc import Mapping
from typing import NamedTuple

from allocator.engine.agents import Agent
from allocator.engine.constraints import ConstraintGroups
from allocator.resources import Bundle, Quantities
from allocator.resources.kinds import COUNTABLE, SHARED
from allocator.simulation.placing import cards as gpu
from allocator.simulation.workload import Assignment, Batch, Executor, Group, TaskCounts


class Site(NamedTuple):
    """What is free on an agent or, with offers, in one framework's offers of it."""

    agent: Agent
    position: int
    """In the order by which ties are broken."""
    free: Bundle
    cards: gpu.Cards = ()
    executors: Mapping[str, tuple[Executor, int]] = {}
    """By framework, each with the number of tasks that run under it."""
    overdrawn: Bundle | None = None
    """All that is held here, if that is more than the agent has since it shrank."""
    most_tasks: int = sys.maxsize
    """How many more may start here, whatever their size."""
    reusable: int = SHARED
    """The traits of what a task leaves free though it takes it. An offer is simply used up."""

    @property
    def sizes(self) -> Quantities:
        """What is free, with ranges and sets counted by their members."""
        return self.free.sizes() if self.free.traits & COUNTABLE else self.free.quantities

    @property
    def amounts(self) -> Quantities:
        """The most of each resource that one task could take."""
        amounts = self.sizes
        if self.cards and "gpus" in amounts:
            return amounts | {"gpus": min(amounts["gpus"], gpu.largest_task(self.cards))}
        return amounts

    def post(self, framework: str, assignment: Assignment, sign: int) -> "Site":
        """The site with the assignment's tasks started or, with a `sign` of -1, stopped."""
        agent, position, free, cards, executors, overdrawn, most_tasks, reusable = self
        held = assignment.held
        if executor := assignment.executor:
            executors = dict(executors)
            executor, before = executors.pop(framework, (executor, 0))
            if after := before + sign * assignment.tasks:
                executors[framework] = executor, after
            if not (before and after):
                held += executor.held
        held = held.without(reusable)
        if overdrawn is None:
            free = free - held if sign > 0 else free + held
        else:
            overdrawn = overdrawn + held if sign > 0 else overdrawn - held
            free = agent.total - overdrawn
        if assignment.cards:
            cards = gpu.post(cards, assignment.cards, sign)
        most_tasks -= sign * assignment.tasks
        return Site(agent, position, free, cards, executors, overdrawn, most_tasks, reusable)


def passes(groups: ConstraintGroups, agent: Agent) -> bool:
    return not groups or any(
        all(test.holds_for(agent.attribute(test.attribute)) for test in group) for group in groups
    )


def admits(batch: Batch, agent: Agent) -> bool:
    """Whether the agent is in use, and passes the framework's constraints and the task's own."""
    if not agent.active:
        return False
    own, of_framework = batch.job.spec.constraints, batch.workload.constraints
    return not (own or of_framework) or (
        passes(of_framework, agent) and passes(batch.job.spec.constraint_groups(), agent)
    )


def groups_of(batch: Batch, agent: Agent) -> tuple[Group, ...]:
    """The counts to which a task of the job adds by running on this agent."""
    entry = batch.workload.framework, batch.job.entry
    return tuple((*entry, name, agent.attribute(name)) for name in batch.job.spec.max_per)


def allowed_by_max_per(batch: Batch, agent: Agent, counts: TaskCounts, most: int) -> int:
    caps = batch.job.spec.max_per.values()
    for group, cap in zip(groups_of(batch, agent), caps, strict=True):
        most = 0 if group[-1] is None else min(most, cap - counts[group])
    return max(most, 0)


def fit(batch: Batch, site: Site, counts: TaskCounts, most: int) -> Assignment | None:
    """As many of the job's tasks as fit, up to `most`, with the executor that they need."""
    job, workload, agent = batch.job, batch.workload, site.agent
    if not admits(batch, agent):
        return None
    groups: tuple[Group, ...] = ()
    most = min(most, site.most_tasks)
    if job.spec.max_per:
        groups, most = groups_of(batch, agent), allowed_by_max_per(batch, agent, counts, most)
    gpus = job.demand.quantities.get("gpus", 0) if site.cards else 0
    if gpus:
        most = gpu.room_for(site.cards, gpus, most)
    free, executor = site.free.usable_by(job.role), None
    if workload.framework in site.executors:
        executor = site.executors[workload.framework][0]
    elif workload.executor:
        if not (taken := workload.executor.take(free)):
            return None
        executor, free = Executor(job.role, taken), free - taken.without(site.reusable)
    tasks, held = job.demand.take_many(free, most) if most else (0, free)
    if not tasks:
        return None
    taken = held
    while tasks < most:
        free -= taken.without(site.reusable)
        more, taken = job.demand.take_many(free, most - tasks)
        if not more:
            break
        tasks, held = tasks + more, held + taken
    cards = gpu.take(site.cards, gpus, tasks) if gpus else ()
    return Assignment(agent.id, tasks, held, cards, executor, groups)
