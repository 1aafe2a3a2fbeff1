"""From a scenario and a seed to the plan that the simulator follows."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar

from allocator.engine import Config
from allocator.errors import InputError, Problem
from allocator.resources import Bundle, Quantities, Reservation
from allocator.scenario.events import Reserve, ScenarioEvent
from allocator.scenario.footprint import check_runnable
from allocator.scenario.frameworks import EVERY_ROLE, FrameworkGroup
from allocator.scenario.growth import added_copies
from allocator.scenario.model import Scale, Scenario
from allocator.scenario.naming import Directory, ids_of
from allocator.scenario.paths import field_path
from allocator.scenario.placement import StartingState
from allocator.scenario.plan import Event, Plan, PlannedAgent, PlannedFramework
from allocator.scenario.roles import Member, list_members, resolve_roles
from allocator.scenario.scaling import scaled_counts
from allocator.scenario.times import FOREVER
from allocator.scenario.workload import draw_jobs, first_numbers

T = TypeVar("T")


def expand(scenario: Scenario, seed: int | None = None) -> Plan:
    """Apply counts, scale, role trees and distributions. Equal arguments give an equal plan."""
    check_runnable(scenario)
    seed = scenario.seed if seed is None else seed
    agents = list_agents(scenario)
    present = {agent.id for agent in agents}
    members = list_members(scenario)
    placement = StartingState(scenario, members, seed)
    if misfits := placement.misfits.items():
        raise InputError(*(Problem(why, field=field_path(*where)) for where, why in misfits))
    templates, rate = list(map(Template, scenario.frameworks)), scenario.scale.arrival_rate
    copies = list(added_copies(scenario, members))
    # A copy has its original's running tasks too, but on no agent yet, so they start out waiting.
    placement.running |= {copy.id: placement.running.get(first.id, []) for copy, first in copies}
    frameworks = [
        build_framework(templates[member.group], member, seed, rate, placement, present)
        for member in members
    ]
    added = [
        build_framework(templates[copy.group], copy, seed, rate, placement, set())
        for copy, _ in copies
    ]
    if scenario.scale.grow == "tasks":
        hand_over_jobs(added, [first.id for _, first in copies], frameworks)
    else:
        frameworks += added
        members += [copy for copy, _ in copies]
    roles = resolve_roles(scenario, seed)
    later = [event.set_quota.guarantees for event in scenario.events if event.set_quota]
    return Plan(
        seed,
        scenario.duration,
        scenario.rounds,
        build_config(scenario, seed),
        scenario.allocator,
        roles,
        agents,
        frameworks,
        sorted(list_events(scenario, agents, members), key=attrgetter("at")),
        largest_agent(scenario, agents),
        is_scaled=scenario.scale != Scale(),
        has_guarantees=any(role.guarantees for role in roles.values()) or any(later),
    )


def largest_agent(scenario: Scenario, agents: list[PlannedAgent]) -> Quantities:
    updates = {event.update_agent.resources for event in scenario.events if event.update_agent}
    largest: Counter[str] = Counter()
    for resources in filter(None, updates.union(agent.resources for agent in agents)):
        largest |= Counter(resources.quantities)
    return dict(largest)


def build_config(scenario: Scenario, seed: int) -> Config:
    settings = scenario.allocator
    return Config(
        allocation_interval=settings.interval,
        agent_order=settings.agent_order,
        seed=seed,
        min_allocatable=tuple(map(dict, settings.min_allocatable)),
        fairness_exclude=tuple(settings.fairness_exclude),
        filter_gpu_resources=settings.filter_gpu_resources,
        region=settings.region,
        sorter=settings.sorter,
        quota_model="hierarchical" if settings.has_hierarchical_quota else "mesos",
        half_life=settings.half_life,
        round_cost_factor=settings.round_cost_factor,
        mode=settings.mode,
    )


def list_agents(scenario: Scenario) -> list[PlannedAgent]:
    agents = []
    counts = scaled_counts(scenario)
    for position, (group, count) in enumerate(zip(scenario.agents, counts, strict=True)):
        ids = ids_of(group)[:count]
        ids += [f"{group.name}+{number}" for number in range(1, count - group.count + 1)]
        attributes = attribute_text(group.attributes)
        rest = (attributes, group.region, group.zone, group.joins, group.active, group.maintenance)
        agents += [
            PlannedAgent(id, position, group.resources, group.hostname or id, *rest) for id in ids
        ]
    return agents


def attribute_text(attributes: Mapping[str, str]) -> str:
    return ";".join(f"{name}:{value}" for name, value in attributes.items())


class Template:
    """What all the copies of a framework have in common, and so share."""

    def __init__(self, group: FrameworkGroup) -> None:
        self.group = group
        self.capabilities = tuple(group.capabilities)
        self.suppressed = tuple(group.suppressed)
        self.first_numbers = first_numbers(group.tasks)
        minimums = {
            role: [dict(amounts) for amounts in alternatives]
            for role, alternatives in group.min_allocatable.items()
        }
        constraints = {
            role: [[test.constraint() for test in tests] for tests in groups]
            for role, groups in group.constraints.items()
        }
        self.min_allocatable = for_each_role(minimums)
        self.constraints = for_each_role(constraints)


def for_each_role(setting: dict[str, T]) -> Callable[[tuple[str, ...]], dict[str, T]]:
    """Gives a copy's setting by role. Copies that are dealt roles from a tree differ in them."""
    if EVERY_ROLE not in setting:
        return lambda roles: setting
    return cache(lambda roles: dict.fromkeys(roles, setting[EVERY_ROLE]))


def build_framework(
    template: Template,
    member: Member,
    seed: int,
    rate: float,
    placement: StartingState,
    agents: set[str],
) -> PlannedFramework:
    group = template.group
    running = placement.running.pop(member.id, [])
    # What ran on an agent that scaling took away starts out waiting.
    lost = {each.job.number: each.job for each in running if each.agent not in agents}
    jobs, running = list(lost.values()), [each for each in running if each.job.number not in lost]
    executors = placement.executors.pop(member.id, {})
    for entry, spec in enumerate(group.tasks):
        if not spec.running_on:
            jobs += draw_jobs(spec, member, entry, template.first_numbers[entry], seed)
    if rate != 1:
        jobs = [job._replace(arrival=round(job.arrival / rate, 9)) for job in jobs]
    return PlannedFramework(
        *member,
        capabilities=template.capabilities,
        suppressed=template.suppressed,
        min_allocatable=template.min_allocatable(member.roles),
        constraints=template.constraints(member.roles),
        joins=group.joins,
        active=group.active,
        behavior=group.behavior,
        jobs=sorted(jobs, key=attrgetter("arrival")),
        running=running,
        offers=[each for each in placement.offers.get(member.id, ()) if each.agent in agents],
        executor=group.executor,
        executors={r.agent: executors[r.agent] for r in running} if executors else {},
    )


def hand_over_jobs(
    copies: list[PlannedFramework], originals: list[str], frameworks: list[PlannedFramework]
) -> None:
    """Gives each copy's jobs to its original, numbered after those that it has."""
    by_id = {each.id: each for each in frameworks}
    for copy, original in zip(copies, originals, strict=True):
        own = by_id[original]
        jobs = [*own.jobs, *(each.job for each in own.running)]
        last = max((job.number + job.count - 1 for job in jobs), default=0)
        own.jobs.extend(job._replace(number=job.number + last) for job in copy.jobs)
    for original in set(originals):
        by_id[original].jobs.sort(key=attrgetter("arrival"))


def list_events(
    scenario: Scenario, agents: list[PlannedAgent], members: list[Member]
) -> Iterator[Event]:
    if scenario.events:
        yield from written_events(scenario, agents)
    for member in members:
        if (leaves := scenario.frameworks[member.group].leaves) != FOREVER:
            yield Event(leaves, "remove_framework", member.id)
    for agent in agents:
        if (leaves := scenario.agents[agent.group].leaves) != FOREVER:
            yield Event(leaves, "remove_agent", agent.id)


def written_events(scenario: Scenario, agents: list[PlannedAgent]) -> Iterator[Event]:
    """One for each copy that an event names. Scaling decides which agents a group has."""
    frameworks = Directory(scenario.frameworks)
    agents_named = {agent.id: [agent.id] for agent in agents}
    for position, copies in groupby(agents, attrgetter("group")):
        agents_named.setdefault(scenario.agents[position].name, [agent.id for agent in copies])
    for event in scenario.events:
        subjects = [event.subject]
        if event.section == "agents":
            subjects = agents_named.get(event.subject, [])
        elif event.section == "frameworks":
            subjects = frameworks.find(event.subject)
        call, arguments = as_call(event)
        yield from (Event(event.at, call, subject, arguments) for subject in subjects)


def as_call(event: ScenarioEvent) -> tuple[str, tuple[Any, ...]]:
    details = event.details
    match action := event.action:
        case "set_weight":
            return action, (details.weight,)
        case "set_quota":
            return action, (dict(details.guarantees), dict(details.limits))
        case "update_agent":
            attributes = None if details.attributes is None else attribute_text(details.attributes)
            return action, (details.resources, attributes)
        case "set_maintenance":
            return action, (details.start,)
        case "reserve":
            return "convert", (details.resources, reserved(details))
        case "unreserve":
            return "convert", (reserved(details), details.resources)
        case "convert":
            return action, (details.consumed, details.converted)
    return action, ()


def reserved(request: Reserve) -> Bundle:
    step = Reservation("DYNAMIC", request.role, request.principal, tuple(request.labels.items()))
    parts = request.resources.items()
    return Bundle.of((kind.replace(reservations=(step,)), amount) for kind, amount in parts)
