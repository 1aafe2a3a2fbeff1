"""Everything on one agent of a simulation that has been stopped: more than a recording keeps."""

import math
from dataclasses import dataclass

from allocator.engine.agents import Agent
from allocator.engine.config import SECOND
from allocator.engine.filters import Refusal
from allocator.resources import Bundle, to_units
from allocator.simulation import Simulation

Units = dict[str, float]


@dataclass(frozen=True)
class TasksOnAgent:
    framework: str
    role: str
    job: int | None
    """The first one's number. None is the framework's executor."""
    tasks: int
    amounts: Units
    """Of all of them together."""
    resources: str
    started: float
    ends: float | None
    cards: str
    """The GPU cards that they are on, numbered from 1."""


@dataclass(frozen=True)
class OfferOnAgent:
    framework: str
    role: str
    amounts: Units


@dataclass(frozen=True)
class FilterOnAgent(OfferOnAgent):
    until: float


@dataclass(frozen=True)
class ReservationOnAgent:
    role: str
    amounts: Units
    free: Units


@dataclass(frozen=True)
class AgentContents:
    tasks: list[TasksOnAgent]
    offers: list[OfferOnAgent]
    filters: list[FilterOnAgent]
    reservations: list[ReservationOnAgent]
    cards: list[float]
    """The part of each GPU card that is in use. Only direct scheduling knows of cards."""


def agent_contents(simulation: Simulation, id: str) -> AgentContents:
    if (agent := simulation.allocator.cluster.agents.get(id)) is None:
        return AgentContents([], [], [], [], [])
    offers = [
        OfferOnAgent(each.framework.id, each.role.path, _units(offered))
        for each, offered in agent.offers.items()
    ]
    refusals = simulation.allocator.cluster.filters.on(agent)
    filters = [_filter(refusal, agent) for refusal in sorted(refusals, key=_in_order_of_ending)]
    cards = [1 - free / 1000 for free in simulation.scheduling.free_cards(id)]
    return AgentContents(_tasks(simulation, id), offers, filters, _reservations(agent), cards)


def _in_order_of_ending(refusal: Refusal) -> tuple[int, str, str]:
    return refusal.end, refusal.subscription.path, refusal.subscription.role.path


def _filter(refusal: Refusal, agent: Agent) -> FilterOnAgent:
    who, declined = refusal.subscription, _units(refusal.declined[agent])
    return FilterOnAgent(who.framework.id, who.role.path, declined, refusal.end / SECOND)


def _tasks(simulation: Simulation, id: str) -> list[TasksOnAgent]:
    jobs, found = simulation.scheduling.jobs, []
    for batch in jobs.on(id):
        started = batch.start / SECOND
        ends = started + batch.job.duration if math.isfinite(batch.job.duration) else None
        for each in batch.assignments:
            if each.agent == id:
                cards = ", ".join(str(number) for number, part in enumerate(each.cards, 1) if part)
                who = batch.workload.framework, batch.role, batch.number, each.tasks
                held = _units(each.held), str(each.held)
                found.append(TasksOnAgent(*who, *held, started, ends, cards))
    for framework in dict.fromkeys(each.framework for each in found):
        if running := jobs.executors.get((framework, id)):
            role, held_by = running.executor
            held, started = (_units(held_by), str(held_by)), running.start / SECOND
            found.append(TasksOnAgent(framework, role, None, 0, *held, started, None, ""))
    return found


def _reservations(agent: Agent) -> list[ReservationOnAgent]:
    def reserved_to(role: str, resources: Bundle) -> Units:
        return _units(resources.filter(lambda kind: kind.role == role))

    return [
        ReservationOnAgent(role, reserved_to(role, agent.total), reserved_to(role, agent.available))
        for role in sorted({kind.role for kind, _ in agent.total.items() if kind.role})
    ]


def _units(resources: Bundle) -> Units:
    return to_units(resources.quantities)
