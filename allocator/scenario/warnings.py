"""Warnings: what is valid in a scenario, yet probably not what its author meant."""

from collections import Counter
from collections.abc import Iterator, Set
from itertools import chain, islice

from allocator.resources import Bundle, Quantities, format_quantities
from allocator.resources.lineage import lineage, top_of
from allocator.resources.quantities import minus
from allocator.scenario.capacity import AgentSizes, cluster_total
from allocator.scenario.contention import trace_slack
from allocator.scenario.distributions import Distribution
from allocator.scenario.footprint import too_large_to_run
from allocator.scenario.frameworks import TaskGroup
from allocator.scenario.model import Scenario
from allocator.scenario.phrases import did_you_mean
from allocator.scenario.quota_checks import role_locations
from allocator.scenario.roles import resolve_roles, roles_in_use, subscribed_roles
from allocator.scenario.times import format_time
from allocator.scenario.workload import resized
from allocator.scenario.yaml_text import Fault, Location
from allocator.statistics import weighted_median

STANDARD_RESOURCES = ("cpus", "mem", "disk", "gpus", "ports")
PSEUDO_ATTRIBUTES = ("@hostname", "@region", "@zone")
NEEDS_GPU_CAPABILITY = "asks for gpus, which are offered only with the capability GPU_RESOURCES."
MOST_HINTS = 20  # each compares against many names


def likely_mistakes(scenario: Scenario) -> Iterator[Fault]:
    if problem := too_large_to_run(scenario):
        yield (problem.field or "",), problem.message
        return
    verb = "started" if scenario.is_direct else "offered"
    for section in ("agents", "frameworks"):
        if not any(group.count for group in getattr(scenario, section)):
            yield (section,), f"there are no {section}, so nothing will be {verb}."
    sizes = AgentSizes(scenario)
    yield from misspelt_resources(scenario)
    yield from tasks_that_never_fit(scenario, sizes)
    yield from unknown_in_flags(scenario, sizes)
    yield from misspelt_attributes(scenario)
    yield from quota_warnings(scenario)
    yield from overcommitted(scenario)
    yield from unlike_guarantees(scenario)
    yield from misspelt_roles(scenario)
    yield from too_late(scenario)
    yield from coarse_interval(scenario)
    yield from no_contention(scenario)
    remote = next((n for n, group in enumerate(scenario.agents) if group.region), None)
    if remote is not None and not (scenario.allocator.region or scenario.is_direct):
        message = "allocator.region is not set, so every agent with a region counts as remote."
        yield ("agents", remote, "region"), message


def misspelt_resources(scenario: Scenario) -> Iterator[Fault]:
    tasks = {tasks.resources for group in scenario.frameworks for tasks in group.tasks}
    wanted = {kind.name for bundle in tasks for kind, _ in bundle.items()}.union(STANDARD_RESOURCES)
    seen = set(wanted)
    for position, group in enumerate(scenario.agents):
        for name in sorted({kind.name for kind, _ in group.resources.items()} - seen):
            seen.add(name)
            if hint := did_you_mean(name, wanted - {"gpus"}):
                message = f'"{name}" is not a resource that any task asks for.{hint}'
                yield ("agents", position, "resources"), message


def unknown_in_flags(scenario: Scenario, sizes: AgentSizes) -> Iterator[Fault]:
    settings = scenario.allocator
    named = {
        "fairness_exclude": set(settings.fairness_exclude),
        "min_allocatable": {name for amounts in settings.min_allocatable for name in amounts},
    }
    for flag, names in named.items():
        for message in unknown_resources(names, sizes.names):
            yield ("allocator", flag), message


def unknown_resources(names: Set[str], known: Set[str]) -> Iterator[str]:
    if known:
        for name in sorted(names - known - set(STANDARD_RESOURCES)):
            yield f'no agent has any "{name}".{did_you_mean(name, known)}'


def misspelt_attributes(scenario: Scenario) -> Iterator[Fault]:
    """Testing for an attribute that no agent has may be meant, unless one is named much like it."""
    known = {name for group in scenario.agents for name in group.attributes}
    known.update(PSEUDO_ATTRIBUTES)
    unknown: dict[str, int] = {}
    for position, group in enumerate(scenario.frameworks):
        of_tasks = (tasks.constraints for tasks in group.tasks)
        groups = chain.from_iterable((*group.constraints.values(), *of_tasks))
        for name in sorted({test.attribute for tests in groups for test in tests} - known):
            unknown.setdefault(name, position)
        for index, tasks in enumerate(group.tasks):
            for name in tasks.max_per.keys() - known:
                message = f'no agent has the attribute "{name}", so these tasks run on none.'
                yield ("frameworks", position, "tasks", index, "max_per"), message
    for name, position in islice(unknown.items(), MOST_HINTS):
        if hint := did_you_mean(name, known):
            message = f'no agent has the attribute "{name}".{hint}'
            yield ("frameworks", position, "constraints"), message


def tasks_that_never_fit(scenario: Scenario, sizes: AgentSizes) -> Iterator[Fault]:
    """Each framework is warned once of each size, and once of GPUs."""
    if not sizes.names:
        return
    for position, group in enumerate(scenario.frameworks):
        sees_gpus = (
            "GPU_RESOURCES" in group.capabilities
            or not scenario.allocator.filter_gpu_resources
            or scenario.is_direct
        )
        first_of_size: dict[Bundle, int] = {}
        for index, tasks in enumerate(group.tasks):
            if tasks.count and not tasks.running_on:
                first_of_size.setdefault(largest_task(tasks), index)
        first_with: dict[str, int] = {}
        for task, index in first_of_size.items():
            if message := why_it_never_fits(task, sizes):
                first_with.setdefault(message, index)
            elif "gpus" in task.quantities and not sees_gpus:
                first_with.setdefault(NEEDS_GPU_CAPABILITY, index)
        for message, index in first_with.items():
            yield ("frameworks", position, "tasks", index, "resources"), message


def largest_task(tasks: TaskGroup) -> Bundle:
    """Where a random size has no bound, the task as it is written."""
    size = tasks.size
    if not isinstance(size, float):
        size = size.max or max(size.values or [1])
    return resized(tasks.resources, size)


def why_it_never_fits(task: Bundle, sizes: AgentSizes) -> str | None:
    if sizes.fit(task):
        return None
    for kind, _ in task.items():
        if kind.name not in sizes.names:
            hint = "" if kind.name in STANDARD_RESOURCES else did_you_mean(kind.name, sizes.names)
            return f'no agent has any "{kind.name}".{hint}'
    return f"a task of {task} fits no agent, even an empty one."


def every_quota(scenario: Scenario) -> Iterator[tuple[Location, str, Quantities, Quantities]]:
    """Where each is written, its role, its guarantees and its limits."""
    places = role_locations(scenario)
    for path, role in resolve_roles(scenario, scenario.seed).items():
        yield places[path], path, role.guarantees, role.limits
    for position, event in enumerate(scenario.events):
        if quota := event.set_quota:
            yield ("events", position, "set_quota"), quota.role, quota.guarantees, quota.limits


def quota_warnings(scenario: Scenario) -> Iterator[Fault]:
    scalars = cluster_total(scenario).keys()
    escaping: dict[str, str] = {}  # by top-level role
    if not scenario.allocator.has_hierarchical_quota:
        for role in sorted(subscribed_roles(scenario)):
            if "/" in role:
                escaping.setdefault(top_of(role), role)
    for place, path, guarantees, limits in every_quota(scenario):
        if above := [name for name, limit in limits.items() if guarantees.get(name, 0) > limit]:
            yield place, f"its guarantee of {above[0]} is above its limit, which Mesos refuses."
        for message in unknown_resources((guarantees | limits).keys(), scalars):
            yield place, message
        if (guarantees or limits) and path in escaping:
            message = (
                f"{escaping[path]} escapes this quota: Mesos charges it to {path}, but neither "
                "caps it by the limit nor serves it from the guarantee. "
                "Try quota_model: hierarchical."
            )
            yield place, message


def overcommitted(scenario: Scenario) -> Iterator[Fault]:
    roles, total = resolve_roles(scenario, scenario.seed), cluster_total(scenario)
    guaranteed = {path for path, role in roles.items() if role.guarantees}
    promised: Counter[str] = Counter()
    for path, role in roles.items():
        if guaranteed.isdisjoint(lineage(path)[1:]):
            promised.update(role.guarantees)
    if total and (over := minus(promised, total)):
        asked = format_quantities({name: promised[name] for name in over})
        has = format_quantities({name: total.get(name, 0) for name in over})
        yield ("roles",), f"the guarantees add up to {asked}, and the cluster has only {has}."


def unlike_guarantees(scenario: Scenario) -> Iterator[Fault]:
    if not (scenario.is_direct and scenario.allocator.unused_guarantees == "reclaim"):
        return
    quotas = [(place, path, named) for place, path, named, _ in every_quota(scenario) if named]
    every_name = {name for _, _, named in quotas for name in named}
    for place, path, named in quotas:
        if missing := sorted(every_name - named.keys()):
            message = (
                f"its guarantee does not name {missing[0]}, which others do. A job of {path} "
                f"that is within it cannot be evicted, however much {missing[0]} it holds. "
                "With reclaim, name the same resources in every guarantee."
            )
            yield place, message


def misspelt_roles(scenario: Scenario) -> Iterator[Fault]:
    """Settings that reach no framework, beside a like-named role that has none."""
    if scenario.assumptions:
        return  # imported, so nobody typed its roles
    used = roles_in_use(scenario)
    unset = used - scenario.roles.keys()
    for path in [path for path in scenario.roles if path not in used][:MOST_HINTS]:
        if hint := did_you_mean(path, unset, likeness=0.8):
            yield ("roles", path), f"no framework has this role.{hint}"


def too_late(scenario: Scenario) -> Iterator[Fault]:
    settings, rate = scenario.allocator, scenario.scale.arrival_rate
    if scenario.is_direct or settings.event_rounds or settings.round_time == "mesos":
        last = scenario.duration - 1e-9
        message = f"this does not come before the run ends, at {format_time(scenario.duration)}."
    else:
        last = (scenario.rounds - 1) * (settings.interval + settings.least_round_time) + 1e-9
        message = f"this comes after the last round, at {format_time(round(last, 6))}."
    for position, event in enumerate(scenario.events):
        if event.at > last:
            yield ("events", position, "at"), message
    for position, group in enumerate(scenario.frameworks):
        if late := [n for n, tasks in enumerate(group.tasks) if tasks.arrival / rate > last]:
            yield ("frameworks", position, "tasks", late[0], "arrival"), message


def coarse_interval(scenario: Scenario) -> Iterator[Fault]:
    """Only for an imported trace: an author who writes short tasks has chosen the interval too."""
    if scenario.assumed("interval") and not scenario.is_direct:
        groups = (tasks for framework in scenario.frameworks for tasks in framework.tasks)
        timed = [(t.duration, t.count) for t in groups if not isinstance(t.duration, Distribution)]
        if message := distortion(scenario.allocator.interval, weighted_median(timed)):
            yield ("allocator", "interval"), message


def no_contention(scenario: Scenario) -> Iterator[Fault]:
    if slack := trace_slack(scenario):
        in_rounds = "" if scenario.is_direct else " once tasks hold their places for whole rounds"
        message = (
            f"Nothing contends: at its peak the trace uses {slack.load:.1%} of the cluster's "
            f"{slack.resource}, so every policy will tie. Set scale.cluster to about "
            f"{slack.scale:g}, which the peak fills{in_rounds}, or raise scale.arrival_rate."
        )
        yield (), message


def distortion(interval: float, median_duration: float) -> str | None:
    if interval <= median_duration / 10:
        return None
    return (
        f"Waits are distorted: the interval of {format_time(interval)} is more than a tenth of "
        f"the median task, which runs for {format_time(round(median_duration, 3))}. "
        "Shorten it, or schedule the jobs directly."
    )
