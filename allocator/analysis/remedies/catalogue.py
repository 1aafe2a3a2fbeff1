"""Which levers could act on which cause."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from allocator.analysis.causes import Cause, closest_first
from allocator.analysis.remedies import behavior, capacity, quota
from allocator.analysis.remedies.levers import Lever
from allocator.analysis.waiting import Wait

Proposer = Callable[[Wait], Iterator[Lever]]

# The cheapest come first, and of two remedies that do equally well, so does the earlier.
PROPOSERS: dict[Cause, tuple[Proposer, ...]] = {
    Cause.NEVER_FITS: (capacity.add_ports, capacity.add_agents),
    Cause.AGENT_FULL: (quota.raise_weight, quota.guarantee_own_role, capacity.add_agents),
    Cause.AGENT_UNAVAILABLE: (capacity.activate_agents, capacity.add_agents),
    Cause.CONSTRAINTS: (behavior.drop_constraints, capacity.add_agents),
    Cause.GPU_AGENT: (behavior.see_gpu_agents, capacity.add_agents),
    Cause.REMOTE_REGION: (behavior.see_remote_agents, capacity.add_agents),
    Cause.RESERVED: (
        behavior.see_stripped,
        capacity.unreserve,
        behavior.join_role,
        capacity.add_agents,
    ),
    Cause.SUPPRESSED: (behavior.activate, behavior.revive),
    Cause.HELD_IN_OFFERS: (behavior.free_held_offers,),
    # Offers count against limits and headroom, on whichever agent they are out.
    Cause.QUOTA_LIMIT: (quota.raise_limit, behavior.free_held_offers),
    Cause.HEADROOM: (
        quota.lower_guarantees,
        quota.guarantee_own_role,
        behavior.free_held_offers,
        capacity.add_agents,
    ),
    Cause.BELOW_MINIMUM: (behavior.lower_minimum,),
    Cause.FILTERED: (behavior.use_offers_fully, behavior.revive, behavior.refuse_for_less),
    Cause.OUTRANKED: (
        behavior.suppress_idle_rivals,
        behavior.lengthen_rivals_refusals,
        quota.raise_weight,
        quota.guarantee_own_role,
        capacity.add_agents,
    ),
    Cause.OFFERED: (behavior.use_offers_fully, behavior.free_held_offers),
}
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
        for proposer in PROPOSERS[cause]:
            proposers.setdefault(proposer, cause)
    hardware_last = sorted(proposers, key=lambda proposer: proposer is capacity.add_agents)
    return [
        Option(proposers[proposer], lever)
        for proposer in hardware_last
        for lever in proposer(wait)
        if lever.steps
    ]
