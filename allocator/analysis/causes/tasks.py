"""Causes that lie in what a task itself asks of its place."""

from collections.abc import Iterator

from allocator.analysis.causes.description import Blame, describe, withheld
from allocator.analysis.judge import Cause
from allocator.analysis.levers import capacity, tasks
from allocator.analysis.waiting import Wait
from allocator.scenario import phrases

describe(
    Cause.TASK_CONSTRAINTS,
    label="Task's constraints",
    meaning="The constraints of these tasks rule the agent out.",
    colour="series-6 dark",
    because="the task's own constraints rule out the agents with room",
    verdict="It has room, but fails the task's constraints.",
    levers=[tasks.drop_constraints, capacity.add_agents],
    culprits=withheld("The constraints of job {job} rule out {agents}"),
)


def _max_per(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    caps, cluster = wait.job.spec.max_per, wait.simulation.allocator.cluster
    for attribute in caps:
        if without := [one for one in agents if cluster.agents[one].attribute(attribute) is None]:
            yield "agent", without[0], f"No {attribute} is set on {phrases.names(without)}"
            unnamed = set(without)
            agents = [agent for agent in agents if agent not in unnamed]
    if agents:
        each = phrases.series([f"{cap:,} for each {name}" for name, cap in caps.items()])
        text = f"Its max_per allows {each}, which is reached on {phrases.names(agents)}"
        yield "framework", wait.framework.id, text


describe(
    Cause.MAX_PER,
    label="Enough there",
    meaning="The agent, or its rack, has as many of these tasks as max_per allows.",
    colour="series-6 pale",
    because="max_per allows no more of these tasks on the agents with room",
    verdict="It has room, but max_per allows no more of these tasks there.",
    levers=[tasks.allow_more_per_value, capacity.add_agents],
    culprits=_max_per,
)


def _not_accepted(wait: Wait, agents: list[str]) -> Iterator[Blame]:
    spec = wait.job.spec
    kinds = {"reserved": f"resources reserved to {wait.role}", "unreserved": "unreserved resources"}
    wanted = [kinds[spec.accepts]] if spec.accepts in kinds else []
    wanted += [f"a {spec.disk} disk"] if spec.disk != "any" else []
    text = f"The task takes only {phrases.series(wanted)}, and what would fit on"
    yield "framework", wait.framework.id, f"{text} {phrases.names(agents)} is of another kind"


describe(
    Cause.NOT_ACCEPTED,
    label="Not accepted",
    meaning="What would fit is not of a kind that the task takes: reserved or not, or its disk.",
    colour="series-4 dark",
    because="what would fit is not of a kind that it accepts",
    verdict="It has room, but not of a kind that the task accepts.",
    levers=[tasks.accept_any_kind, capacity.add_agents],
    culprits=_not_accepted,
)
