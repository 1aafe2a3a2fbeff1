"""Causes that lie in an agent: its size, what runs on it, and whom it is open to."""

from collections import defaultdict
from collections.abc import Iterator

from allocator.analysis.causes import checks
from allocator.analysis.causes.description import (
    Blame,
    describe,
    describe_direct,
    largest_holders,
    part_of,
    withheld,
)
from allocator.analysis.causes.running_jobs import in_the_way
from allocator.analysis.judge import Cause
from allocator.analysis.levers import behavior, capacity, quota, scheduling, tasks
from allocator.analysis.waiting import DirectWait, OfferWait, Wait
from allocator.engine.frameworks import CAPABILITY_FOR_TRAIT
from allocator.resources import Bundle, Quantities
from allocator.resources.quantities import plus
from allocator.scenario import phrases

describe(
    Cause.NO_DEMAND,
    label="No demand",
    meaning="No waiting task asks for it.",
    colour="line-strong",
)


def _never_fits(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    wanted = wait.need.resources.sizes()
    sizes = {wait.obstacles[agent].left: agent for agent in reversed(agents)}
    nearest = min(sizes.values(), key=lambda agent: part_of(wait.lacking(agent).sizes(), wanted))
    text = f"Even empty, {nearest} lacks {phrases.resources(wait.lacking(nearest))}"
    if executor := wait.need.executor:
        text += f" for the task and its executor of {phrases.resources(executor.resources)}"
    if len(agents) > 1:
        text += f", and it comes nearest of the {len(agents):,} that are too small"
    yield "agent", nearest, text


describe(
    Cause.NEVER_FITS,
    label="Never fits",
    meaning="The task would not fit even on the empty, unreserved agent.",
    colour="muted",
    because="no agent is big enough for {task}",
    verdict="Even empty, it lacks {lacking}.",
    levers=[capacity.add_ports, capacity.add_agents],
    rests_on={"cluster": checks.AGENTS},
    culprits=_never_fits,
)


def _agent_full(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    if wait.scattered:
        yield _scattered(wait, agents)
    if isinstance(wait, DirectWait):
        yield from in_the_way(wait, Cause.AGENT_FULL)
    where = f"on {agents[0]}" if len(agents) == 1 else f"on these {len(agents):,} agents"
    holders = wait.holders.get(Cause.AGENT_FULL, {})
    for name, amounts in largest_holders(holders, wait.short_of(Cause.AGENT_FULL), "framework"):
        yield "framework", name, f"Tasks of {name} hold {amounts} {where}"
        where = "there"


def _scattered(wait: Wait, agents: list[str]) -> Blame:
    wanted = wait.need.resources.sizes()
    nearest = min(agents, key=lambda agent: part_of(wait.lacking(agent).sizes(), wanted))
    free, lacks = phrases.amounts(wait.scattered), phrases.resources(wait.lacking(nearest))
    if len(agents) == 1:
        return "agent", nearest, f"{nearest} has {free} free, but on no one disk or GPU"
    text = f"{len(agents):,} agents have {free} free between them, and the nearest, {nearest},"
    return "agent", nearest, f"{text} is {lacks} short"


describe(
    Cause.AGENT_FULL,
    label="Too little on one agent",
    meaning="Running tasks leave too little on this agent, whatever is free on others.",
    colour="series-5",
    because="running tasks leave no agent room for {task}",
    verdict="Running tasks leave it {lacking} short.",
    levers=[tasks.pack_tasks, quota.raise_weight, quota.guarantee_own_role, capacity.add_agents],
    rests_on={"placement": checks.TASKS, "cluster": checks.AGENTS},
    culprits=_agent_full,
)
describe_direct(
    Cause.AGENT_FULL,
    verdict="Running jobs leave it {lacking} short: {running}.",
    levers=scheduling.FOR_SPACE,
)


describe(
    Cause.AGENT_UNAVAILABLE,
    label="Agent unavailable",
    meaning="The agent is deactivated: nobody gets it.",
    colour="series-7 pale",
    because="the agents with room are deactivated",
    verdict="It has room, but is deactivated.",
    levers=[capacity.activate_agents, capacity.add_agents],
    culprits=withheld("Nobody is offered the deactivated {agents}"),
)
describe_direct(
    Cause.AGENT_UNAVAILABLE, culprits=withheld("Nothing starts on the deactivated {agents}")
)


describe(
    Cause.CONSTRAINTS,
    label="Constraints",
    meaning="The framework's own constraints rule the agent out.",
    colour="series-7 dark",
    because="its constraints rule out the agents with room",
    verdict="It has room, but fails the framework's constraints.",
    levers=[behavior.drop_constraints, capacity.add_agents],
    culprits=withheld("The constraints of {framework} rule out {agents}"),
)


describe(
    Cause.GPU_AGENT,
    label="GPU agent",
    meaning="An agent with GPUs goes only to frameworks with GPU_RESOURCES.",
    colour="series-7",
    because="the agents with room have GPUs, and are withheld from it",
    verdict="It has room, but has GPUs, and the framework lacks GPU_RESOURCES.",
    levers=[behavior.see_gpu_agents, capacity.add_agents],
    rests_on={"capabilities": checks.CAPABILITIES, "flags": checks.FLAGS},
    culprits=withheld("Without GPU_RESOURCES, {framework} is never offered {agents}"),
)


describe(
    Cause.REMOTE_REGION,
    label="Remote region",
    meaning="A remote agent goes only to REGION_AWARE frameworks.",
    colour="series-4 pale",
    because="the agents with room are in another region",
    verdict="It has room, but is remote, and the framework lacks REGION_AWARE.",
    levers=[behavior.see_remote_agents, capacity.add_agents],
    rests_on={"capabilities": checks.CAPABILITIES, "flags": checks.FLAGS},
    culprits=withheld("Without REGION_AWARE, {framework} is never offered {agents}"),
)


def _reserved(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    by_role: dict[str, Quantities] = defaultdict(dict)
    by_capability: dict[str, Quantities] = defaultdict(dict)
    unseen = wait.subscription.framework.stripped if isinstance(wait, OfferWait) else 0
    for hidden in wait.hidden.values():
        for kind, amount in hidden.items():
            if kind.role and not kind.usable_by(wait.role):
                by_role[kind.role] = plus(by_role[kind.role], Bundle({kind: amount}).sizes())
        for trait, capability in CAPABILITY_FOR_TRAIT.items():
            if stripped := hidden.usable_by(wait.role).only(trait & unseen):
                by_capability[capability] = plus(by_capability[capability], stripped.sizes())
    short, framework = wait.short_of(Cause.RESERVED), wait.framework.id
    for name, amounts in largest_holders(by_role, short, "role"):
        yield "role", name, f"Reservations for {name} leave {amounts} unused"
    for capability, amounts in largest_holders(by_capability, short, "capability"):
        yield "framework", framework, f"Without {capability}, {framework} cannot see {amounts}"


describe(
    Cause.RESERVED,
    label="Reserved",
    meaning="What is left is reserved to others, or needs a capability that the framework lacks.",
    colour="series-4",
    because="what is left is reserved to other roles, or hidden from it",
    verdict="What the framework may use of it is {lacking} short.",
    levers=[behavior.see_stripped, capacity.unreserve, behavior.join_role, capacity.add_agents],
    rests_on={"roles": checks.ROLES, "placement": checks.TASKS},
    culprits=_reserved,
)
describe_direct(
    Cause.RESERVED,
    meaning="What is left is reserved to other roles.",
    because="what is left is reserved to other roles",
    levers=[capacity.unreserve, behavior.join_role, capacity.add_agents],
)
