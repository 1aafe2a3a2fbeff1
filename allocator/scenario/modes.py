"""One scenario, run either way: which fields each mode uses, and what it takes to switch."""

import math
import re
from typing import Any, NamedTuple

from allocator.engine.sorters import SORTERS
from allocator.scenario.capacity import cluster_total
from allocator.scenario.expansion import expand
from allocator.scenario.model import Scenario
from allocator.scenario.roles import resolve_roles
from allocator.scenario.times import FOREVER, format_time

ONLY_WITH_OFFERS = re.compile(
    r"allocator\.(interval|agent_order|min_allocatable|offer_timeout|filter_gpu_resources"
    r"|quota_model|region|round_time|event_rounds|rescind|estimate_cost|round_cost_factor)\b"
    r"|frameworks\b.*\.(behavior|capabilities|suppressed|min_allocatable|offers)\b"
    r"|agents\b.*\.maintenance$"
)
ONLY_DIRECT = re.compile(
    r"allocator\.(placement|blocked|unused_guarantees|preempt)$|frameworks\b.*\.estimate$"
)
MOST_ROUNDS = 20_000
USUAL_INTERVALS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)
SLACK = 1.5
"""Offers take longer over the same jobs than their sum suggests."""


def why_ignored(scenario: Scenario, path: str) -> str | None:
    """Why the field at this path changes nothing in a run of the scenario, if it does not."""
    settings = scenario.allocator
    if scenario.is_direct and ONLY_WITH_OFFERS.match(path):
        return "it is about offers, and this scenario is scheduled directly"
    if not scenario.is_direct and ONLY_DIRECT.match(path):
        return "only direct scheduling uses it, and this scenario makes offers"
    sorter = SORTERS.get(settings.sorter)
    if path == "allocator.half_life" and sorter and not sorter.needs_history:
        return f"the sorter {sorter.name} does not look at past usage"
    is_about_shares = re.match(r"role.*\.weight$|allocator\.fairness_exclude", path)
    if is_about_shares and settings.sorter == "fifo":
        return "the sorter fifo goes by age alone"
    if scenario.is_direct and path.endswith(".estimate") and settings.blocked == "skip":
        return "estimates matter only where allocator.blocked is wait or backfill"
    return None


class ModeSwitch(NamedTuple):
    """The edit that runs a scenario the other way, and a sentence on each choice that it makes."""

    changes: dict[str, Any]
    notes: list[str]


def to_direct(scenario: Scenario) -> ModeSwitch:
    notes = []
    if any(role.guarantees for role in resolve_roles(scenario, scenario.seed).values()):
        use = {"keep": "kept back", "lend": "lent", "reclaim": "lent and reclaimed"}
        notes.append(f"Unused guarantees are {use[scenario.allocator.unused_guarantees]}.")
    return ModeSwitch({"allocator.mode": "direct"}, notes)


def to_offers(scenario: Scenario) -> ModeSwitch:
    settings, switch = scenario.allocator, ModeSwitch({"allocator.mode": "offers"}, [])

    def choose(path: str, value: object, note: str) -> None:
        switch.changes[path] = value
        switch.notes.append(note)

    duration = scenario.duration
    if duration == FOREVER:
        duration = _time_for_all_jobs(scenario)
        note = f"With offers a run needs an end, so it lasts {format_time(duration)}."
        choose("duration", format_time(duration), note)
    interval = settings.interval
    if duration / interval > MOST_ROUNDS:
        least = duration / MOST_ROUNDS
        interval = next((each for each in USUAL_INTERVALS if each >= least), math.ceil(least))
    note = f"Offers are made every {format_time(interval)}, so a wait can be that much too long."
    choose("allocator.interval", format_time(interval), note)
    if SORTERS[settings.sorter].needs_jobs:
        note = f"The sorter is drf, since {settings.sorter} needs to see the waiting jobs."
        choose("allocator.sorter", "drf", note)
    if settings.quota_model == "mesos" and _has_quota_among_subroles(scenario):
        note = "Quota covers subroles, as in direct scheduling. Mesos's own does not."
        choose("allocator.quota_model", "hierarchical", note)
    lacks_capability = any("GPU_RESOURCES" not in each.capabilities for each in scenario.frameworks)
    if settings.filter_gpu_resources and lacks_capability and "gpus" in cluster_total(scenario):
        note = "Agents with GPUs are offered to every framework."
        choose("allocator.filter_gpu_resources", False, note)
    if any(t.gang > 1 and not f.behavior.gather for f in scenario.frameworks for t in f.tasks):
        switch.notes.append(
            "A gang starts only when one round's offers hold all of it, so a wide one may never "
            "start. Set behavior.gather to let its framework keep offers."
        )
    return switch


def _time_for_all_jobs(scenario: Scenario) -> float:
    """The latest that a job could end if it never waited, or all the work spread evenly."""
    plan, total = expand(scenario), cluster_total(scenario)
    work = dict.fromkeys(total, 0.0)
    latest = max((each.at for each in plan.events), default=0.0)
    latest = max([latest, *(agent.joins for agent in plan.agents if agent.joins < FOREVER)])
    for framework in plan.frameworks:
        for job in framework.all_jobs():
            lasts = job.duration if job.duration < FOREVER else 0.0
            if (arrival := max(job.arrival, framework.joins)) < FOREVER:
                latest = max(latest, arrival + lasts)
            for name in work.keys() & job.demand.quantities.keys():
                work[name] += job.demand.quantities[name] * job.count * job.spec.gang * lasts
    busy = max((work[name] / total[name] for name in work if total[name]), default=0.0)
    seconds = max(latest, busy, 40.0) * SLACK
    unit = next(size for size in (86400, 3600, 60) if seconds >= 10 * size or size == 60)
    return math.ceil(seconds / unit) * unit


def _has_quota_among_subroles(scenario: Scenario) -> bool:
    roles = resolve_roles(scenario, scenario.seed)
    with_quota = {path for path, role in roles.items() if role.guarantees or role.limits}
    with_quota.update(event.subject for event in scenario.events if event.set_quota)
    named = {*roles, *with_quota, *(role for each in scenario.frameworks for role in each.roles)}
    tops = {path.partition("/")[0] for path in with_quota}
    return any("/" in path and path.partition("/")[0] in tops for path in named)
