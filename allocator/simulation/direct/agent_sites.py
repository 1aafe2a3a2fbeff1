"""Keeping each agent's site true to the agent, as it joins and changes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from allocator.engine.agents import Agent
from allocator.errors import InputError
from allocator.limits import MAX_GPU_CARDS
from allocator.scenario import Job, Plan
from allocator.simulation.direct.occupancy import Occupancy
from allocator.simulation.placing import cards
from allocator.simulation.placing.sites import Site
from allocator.simulation.workload import Assignment, Batch


class AgentSites:
    def __init__(self, plan: Plan, jobs: Iterable[Job], occupancy: Occupancy) -> None:
        self._occupancy = occupancy
        self._positions = {agent.id: position for position, agent in enumerate(plan.agents)}
        # While every task takes whole GPUs, it makes no difference which cards they are.
        self._has_cards = any(job.demand.quantities.get("gpus", 0) % cards.CARD for job in jobs)
        if self._has_cards and plan.largest.get("gpus", 0) > MAX_GPU_CARDS * cards.CARD:
            raise InputError(
                f"Where tasks take fractions of GPUs, an agent may have at most {MAX_GPU_CARDS:,}."
            )

    def add(self, agent: Agent) -> None:
        site = Site(agent, self._positions[agent.id], agent.total, self._empty_cards(agent))
        self._occupancy.sites.put(site, grown=True)

    def update(self, agent: Agent, running: Iterable[Batch]) -> None:
        free = self._empty_cards(agent)
        for batch in running if free else ():
            for assignment in batch.assignments:
                if assignment.agent == agent.id:
                    free = cards.post(free, assignment.cards, 1)
        site = self._occupancy.sites.sites[agent.id]
        overdrawn = agent.held_alone() if agent.overdrawn else None
        site = site._replace(free=agent.available, cards=free, overdrawn=overdrawn)
        self._occupancy.sites.put(site, grown=True)
        self._occupancy.is_overdrawn |= agent.overdrawn

    def resume(self, job: Batch, assignments: Sequence[Assignment]) -> list[Assignment]:
        """Put a job that was running before the run on its sites, and give it its cards."""
        gpus, sites = job.job.demand.quantities.get("gpus", 0), self._occupancy.sites
        placed = []
        for each in assignments:
            free = sites.sites[each.agent].cards
            placed.append(replace(each, cards=cards.take(free, gpus, each.tasks)) if free else each)
        sites.post(job, placed, 1)
        return placed

    def _empty_cards(self, agent: Agent) -> cards.Cards:
        return cards.empty_cards(agent.total.quantities.get("gpus", 0)) if self._has_cards else ()
