"""The memory that a run will start with, worked out from the scenario without expanding it.

`count` and `scale` multiply whatever an entry holds, so a few lines can stand for more than any
machine has. Such a scenario can be read, edited and stored, but not run.

The figures are bytes at the peak of a recorded run. `scripts/measure/largest.py` checks them.
"""

from collections import Counter
from collections.abc import Iterator

from allocator.errors import InputError, Problem
from allocator.limits import MAX_RUN_MEGABYTES
from allocator.resources import Bundle, Ranges
from allocator.resources.lineage import with_ancestors
from allocator.scenario.distributions import Distribution
from allocator.scenario.frameworks import FrameworkGroup, TaskGroup
from allocator.scenario.model import Scenario
from allocator.scenario.scaling import scaled_counts

PROGRAM = 200 * 2**20
AGENT = 4_400
FRAMEWORK = 4_600
SUBSCRIPTION = 2_900  # of one framework to one role
ROLE = 4_000
RECORD = 1_050  # of a job that differs from its neighbours, a holding or an event
EQUAL_JOB = 130  # such jobs share a record until they start on different agents
ENTRY = 1_200  # as it is written
PART = 200  # a resource, an amount in a quota, or a level of a subscription's role
RANGE = 80  # of an agent's ports
CHARACTER = 5  # of an id or a role's path

TOO_LARGE = "too large to run"
AGENTS, FRAMEWORKS, ROLES, EVENTS = "agents", "frameworks", "roles", "events"
SUBSCRIPTIONS, JOBS = "subscriptions (frameworks times their roles)", "jobs"
HOLDINGS = "holdings (each on one agent)"
SECTION_OF = {SUBSCRIPTIONS: FRAMEWORKS, JOBS: FRAMEWORKS, HOLDINGS: FRAMEWORKS}

Cost = tuple[str, int, int]
"""What there is, how many, and their bytes in all."""


def too_large_to_run(scenario: Scenario) -> Problem | None:
    counts: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for what, count, size in costs(scenario):
        counts[what] += count
        sizes[what] += size
    megabytes = (PROGRAM + sizes.total()) / 2**20
    if megabytes <= MAX_RUN_MEGABYTES:
        return None
    what, size = sizes.most_common(1)[0]
    message = (
        f"{TOO_LARGE}: it would need about {megabytes:,.0f} MB of memory, and the limit is "
        f"{MAX_RUN_MEGABYTES:,} MB. Its {counts[what]:,} {what} take {size / 2**20:,.0f} MB. "
        "Lower a count or the scale."
    )
    return Problem(message, field=SECTION_OF.get(what, what))


def check_runnable(scenario: Scenario) -> None:
    if problem := too_large_to_run(scenario):
        raise InputError(problem)


def costs(scenario: Scenario) -> Iterator[Cost]:
    written = {group.name: group.count for group in scenario.agents}
    scaled = {}
    for group, count in zip(scenario.agents, scaled_counts(scenario), strict=True):
        scaled[group.name] = 1 if group.count == 1 else count  # a lone agent's name is its id
        each = AGENT + CHARACTER * len(group.name) + size_of(group.resources)
        yield AGENTS, count, ENTRY + count * each
    yield from role_costs(scenario)
    for framework in scenario.frameworks:
        yield from framework_costs(framework, written, scenario.is_direct)
    copies = {AGENTS: scaled, FRAMEWORKS: {g.name: g.count for g in scenario.frameworks}}
    for event in scenario.events:
        count = copies.get(event.section, {}).get(event.subject, 1)
        changed = getattr(event.details, "resources", None)
        yield EVENTS, count, ENTRY + count * (RECORD + (size_of(changed) if changed else 0))


def size_of(resources: Bundle) -> int:
    return sum(
        PART + RANGE * len(list(amount.spans())) if isinstance(amount, Ranges) else PART
        for _, amount in resources.items()
    )


def role_costs(scenario: Scenario) -> Iterator[Cost]:
    subscribed = (role for group in scenario.frameworks for role in group.roles)
    paths = with_ancestors([*scenario.roles, *subscribed])
    yield ROLES, len(paths), sum(ROLE + CHARACTER * len(path) for path in paths)
    for tree in scenario.role_trees:
        across, length = 1, 0
        for level in tree.levels:
            length += len(level.name) + 8
            each = ROLE + CHARACTER * length
            between = across * level.name.count("/")  # "a/b" makes a role "a" under each parent
            across *= level.count
            quota = PART * (len(level.guarantees) + len(level.limits))
            yield ROLES, between + across, between * each + across * (each + quota)


def framework_costs(
    group: FrameworkGroup, agents: dict[str, int], is_direct: bool
) -> Iterator[Cost]:
    copies, name = group.count, CHARACTER * len(group.name)
    yield FRAMEWORKS, copies, ENTRY + copies * (FRAMEWORK + name)
    subscriptions = sum(SUBSCRIPTION + name + PART * role.count("/") for role in group.roles)
    yield SUBSCRIPTIONS, copies * len(group.roles), copies * subscriptions
    if entries := group.tasks:
        jobs = sum([spec.jobs for spec in entries])
        size = sum([size_of_jobs(spec, is_direct) for spec in entries])
        yield JOBS, copies * jobs, ENTRY * len(entries) + copies * size
    for holding in (*group.running, *group.offers):
        count = copies * agents.get(holding.agent, 1)
        yield HOLDINGS, count, ENTRY + count * RECORD


def size_of_jobs(spec: TaskGroup, is_direct: bool) -> int:
    jobs = spec.jobs
    is_drawn = not spec.has_equal_jobs
    if is_drawn and isinstance(spec.size, Distribution) and not spec.size.values:
        return jobs * (RECORD + PART * (1 + len(spec.resources)))  # each its own amounts
    if is_drawn or is_direct:
        return jobs * RECORD
    records = -(-jobs // spec.burst) if spec.every else min(jobs, 1)
    return records * RECORD + (jobs - records) * EQUAL_JOB
