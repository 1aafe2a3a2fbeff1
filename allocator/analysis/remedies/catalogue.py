"""Which levers could act on which cause."""

from typing import NamedTuple

from allocator.analysis.causes import description_of
from allocator.analysis.judge import Cause, closest_first
from allocator.analysis.levers import behavior, capacity
from allocator.analysis.levers.lever import Lever, Proposer
from allocator.analysis.waiting import Wait

# Whatever its cause, an agent that the framework stays off is of no use until one of these is made.
FOR_MAINTENANCE: tuple[Proposer, ...] = (
    capacity.put_off_maintenance,
    behavior.decline_inverse_offers,
    capacity.add_agents,
)


class Option(NamedTuple):
    cause: Cause
    lever: Lever


def options_for(wait: Wait) -> list[Option]:
    """The levers for every cause that some agent has, those for the closest miss first."""
    proposers = dict.fromkeys(FOR_MAINTENANCE if wait.avoided else (), wait.cause)
    for cause in [wait.cause, *closest_first([*wait.agents, *wait.behind])]:
        for proposer in description_of(cause, wait).levers:
            proposers.setdefault(proposer, cause)
    options = {
        lever.strongest.text: Option(cause, lever)
        for proposer, cause in proposers.items()
        for lever in proposer(wait)
        if lever.steps
    }
    return sorted(options.values(), key=lambda option: option.lever.strongest.adds_agents)
