"""What an operator could change about agents: put them to work, unreserve on them, add more."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

from allocator.analysis.judge import Cause
from allocator.analysis.levers.lever import (
    NEW_AGENTS,
    Edit,
    Lever,
    all_copies,
    counts_up_to,
    dial,
    with_events,
)
from allocator.analysis.waiting import Wait
from allocator.engine.agents import Agent
from allocator.resources import EMPTY, Bundle
from allocator.resources.kinds import REVOCABLE
from allocator.resources.quantities import times, total
from allocator.scenario import field_path, format_time, phrases
from allocator.scenario.amounts import bare, write_resources
from allocator.scenario.demand import Demand
from allocator.simulation.placing.sites import passes

# Tasks never pack an agent perfectly, so the search goes past what their sum would need.
SPARE_FACTOR = 2


def _last_called(wait: Wait, call: str) -> dict[str, str]:
    """By agent, the time of its latest such event so far, or else of its joining."""
    plan = wait.simulation.plan
    times = {agent.id: agent.joins for agent in plan.agents}
    for event in plan.events:
        if event.call == call and event.at <= wait.time:
            times[event.subject] = event.at
    return {agent: format_time(time) for agent, time in times.items()}


def activate_agents(wait: Wait) -> Iterator[Lever]:
    agents, since = wait.agents[Cause.AGENT_UNAVAILABLE], _last_called(wait, "deactivate_agent")

    def activate(how_many: int) -> Edit:
        chosen = agents[:how_many]
        events = [{"at": since[agent], "activate_agent": agent} for agent in chosen]
        return Edit(f"Reactivate {phrases.names(chosen)}", with_events(wait, events))

    yield dial(counts_up_to(len(agents)), activate)


def put_off_maintenance(wait: Wait) -> Iterator[Lever]:
    since = _last_called(wait, "set_maintenance")

    def put_off(how_many: int) -> Edit:
        chosen = wait.avoided[:how_many]
        events = [
            {"at": since[agent], "set_maintenance": {"agent": agent, "start": None}}
            for agent in chosen
        ]
        return Edit(
            f"Put off the maintenance of {phrases.names(chosen)}", with_events(wait, events)
        )

    yield dial(counts_up_to(len(wait.avoided)), put_off)


def unreserve(wait: Wait) -> Iterator[Lever]:
    """By events, which can single out one agent of a group. Volumes hold data, so they stay."""
    joins = {agent.id: agent.joins for agent in wait.simulation.plan.agents}
    wanted = wait.demand.resources.sizes()
    locked = {
        agent: idle
        for agent, hidden in wait.hidden.items()
        if (idle := hidden.filter(lambda k: k.role and not k.volume and k.name in wanted))
    }
    steps = list(islice(_room_for_each_task(wait, locked), wait.count))

    def release(tasks: int | None) -> Edit:
        freed = dict(steps[:tasks]) if tasks else locked
        events = [_unreserve_event(agent, joins[agent], part) for agent, part in freed.items()]
        kinds = [kind for part in freed.values() for kind, _ in part.items()]
        owners = phrases.names(sorted({str(kind.role) for kind in kinds}))
        amounts = phrases.amounts(total(part.sizes() for part in freed.values()), exact=True)
        price = f"It is no longer set aside for {owners}."
        if any(kind.reservations[0].type == "STATIC" for kind in kinds):
            price += " A static reservation is undone by restarting its agent."
        text = f"Unreserve {amounts} of {owners} on {phrases.names(list(freed))}"
        return Edit(text, with_events(wait, events), price)

    yield dial([*counts_up_to(len(steps)), None] if steps else [], release)


def _room_for_each_task(wait: Wait, locked: dict[str, Bundle]) -> Iterator[tuple[str, Bundle]]:
    """For one task after another: an agent, and all that must be unreserved on it by then."""
    task = wait.demand.resources
    has_ports = any(not kind.scalar for kind, _ in task.items())
    for agent, idle in locked.items():
        wanted = task
        while taken := Demand(wanted - bare(wait.obstacles[agent].left)).take(idle):
            yield agent, taken
            if has_ports:
                break
            wanted += task


def _unreserve_event(agent: str, at: float, reserved: Bundle) -> dict[str, Any]:
    free = Bundle.of((kind.replace(reservations=()), amount) for kind, amount in reserved.items())
    convert = {"consumed": write_resources(reserved), "converted": write_resources(free)}
    return {"at": format_time(at), "convert": {"agent": agent, **convert}}


def add_ports(wait: Wait) -> Iterator[Lever]:
    """Ports, and the members of any other range or set, are only a matter of an agent's flags."""
    too_small = set(wait.agents.get(Cause.NEVER_FITS, ()))
    missing = {
        agent.group: lacks
        for agent in wait.simulation.plan.agents
        if agent.id in too_small and (lacks := wait.lacking(agent.id)) and not lacks.quantities
    }

    def add(how_many: int) -> Edit:
        chosen = {n: wait.scenario.agents[n] for n in islice(missing, how_many)}
        fields = {
            field_path("agents", n, "resources"): write_resources(group.resources + missing[n])
            for n, group in chosen.items()
        }
        ports = phrases.series(sorted({phrases.resources(missing[n]) for n in chosen}))
        names = phrases.names([all_copies(one.name, one.count, "agent") for one in chosen.values()])
        price = "An agent must be restarted to change its resources."
        return Edit(f"Add {ports} to {names}", fields, price)

    yield dial(counts_up_to(len(missing)), add)


def add_agents(wait: Wait) -> Iterator[Lever]:
    """Copies of the most suitable agent, unreserved, and enlarged if the task needs it."""
    model = _model_agent(wait)
    resources = bare(model.total.without(REVOCABLE)) if model else EMPTY
    if "gpus" not in wait.demand.quantities:
        resources = resources.filter(lambda kind: kind.name != "gpus")
    enlargement = wait.need.lacking(resources)
    resources += enlargement
    group: dict[str, Any] = {"name": _new_group_name(wait), "resources": write_resources(resources)}
    if model and (wait.workload.constraints or wait.job.spec.constraints or wait.job.spec.max_per):
        spec = next(agent for agent in wait.simulation.plan.agents if agent.id == model.id)
        group |= {"attributes": spec.attributes, "region": spec.region, "zone": spec.zone}
    wanted = wait.need.resources.sizes()
    telling = resources.filter(lambda kind: kind.name in ("cpus", "mem", *wanted))
    scale, size = wait.scenario.scale.cluster, phrases.resources(telling, exact=bool(enlargement))

    def add(how_many: int) -> Edit:
        text = f"Add {phrases.plural(how_many, 'agent')} with {size}"
        text += f", before the scenario's scale of {scale:g}" if scale != 1 else ""
        return Edit(text, {NEW_AGENTS: group | {"count": how_many}})

    yield dial(counts_up_to(math.ceil(_agents_for_everyone(wait, resources) / scale)), add)


def _new_group_name(wait: Wait) -> str:
    name = "added"
    while any(group.name == name for group in wait.scenario.agents):
        name += "+"
    return name


def _model_agent(wait: Wait) -> Agent | None:
    def suitability(agent: Agent) -> tuple[bool, bool, bool]:
        tests = wait.workload.constraints, wait.job.spec.constraint_groups()
        alike = agent.has_gpus == ("gpus" in wait.demand.quantities)
        return all(passes(groups, agent) for groups in tests), wait.need.fits(agent.total), alike

    return max(wait.simulation.allocator.cluster.agents.values(), key=suitability, default=None)


def _agents_for_everyone(wait: Wait, size: Bundle) -> int:
    """New agents go to whoever is first, so there may have to be enough for all who wait."""
    tenants = wait.simulation.scheduling.tenants.values()
    waiting = [batch for each in tenants for batch in each.waiting()]
    demands = (times(batch.demand.quantities, batch.tasks) for batch in waiting)
    asked = total([*demands, wait.quota.required])
    for_all = [asked[name] / amount for name, amount in size.quantities.items() if name in asked]
    on_each = min(
        [wait.demand.take_many(size, wait.count)[0] or 1, *wait.job.spec.max_per.values()]
    )
    for_itself = wait.count / on_each
    return math.ceil(SPARE_FACTOR * max([for_itself, *for_all]))
