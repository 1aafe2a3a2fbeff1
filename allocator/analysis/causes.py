"""Why an agent cannot take a task."""

from collections.abc import Iterable
from enum import StrEnum


class Cause(StrEnum):
    """In the order in which they are tested, so a later cause is a closer miss."""

    # Not a cause of waiting: it marks idle resources that no waiting task asks for.
    NO_DEMAND = "no_demand"
    NEVER_FITS = "never_fits"
    AGENT_FULL = "agent_full"
    AGENT_UNAVAILABLE = "agent_unavailable"
    CONSTRAINTS = "constraints"
    GPU_AGENT = "gpu_agent"
    REMOTE_REGION = "remote_region"
    RESERVED = "reserved"
    SUPPRESSED = "suppressed"
    HELD_IN_OFFERS = "held_in_offers"
    QUOTA_LIMIT = "quota_limit"
    HEADROOM = "headroom"
    BELOW_MINIMUM = "below_minimum"
    FILTERED = "filtered"
    OUTRANKED = "outranked"
    OFFERED = "offered"


CLOSENESS = {cause: place for place, cause in enumerate(Cause)}

MEANINGS = {
    Cause.NO_DEMAND: ("No demand", "No waiting task asks for it."),
    Cause.NEVER_FITS: ("Never fits", "The task would not fit even on the empty, unreserved agent."),
    Cause.AGENT_FULL: (
        "Too little on one agent",
        "Running tasks leave too little on this agent, whatever is free on others.",
    ),
    Cause.AGENT_UNAVAILABLE: ("Agent unavailable", "The agent is deactivated: nobody gets it."),
    Cause.CONSTRAINTS: ("Constraints", "The framework's own constraints rule the agent out."),
    Cause.GPU_AGENT: (
        "GPU agent",
        "An agent with GPUs goes only to frameworks with GPU_RESOURCES.",
    ),
    Cause.REMOTE_REGION: ("Remote region", "A remote agent goes only to REGION_AWARE frameworks."),
    Cause.RESERVED: (
        "Reserved",
        "What is left is reserved to other roles, or needs a capability that the framework lacks.",
    ),
    Cause.SUPPRESSED: ("Suppressed", "The framework has asked for no offers, or is inactive."),
    Cause.HELD_IN_OFFERS: ("Held in offers", "It is out in offers that nobody has answered."),
    Cause.QUOTA_LIMIT: ("Quota limit", "The role's limit cuts the offer too small for the task."),
    Cause.HEADROOM: ("Headroom", "It is kept back for other roles' guarantees, used or not."),
    Cause.BELOW_MINIMUM: ("Below minimum", "The offer would be smaller than min_allocatable."),
    Cause.FILTERED: (
        "Filtered",
        "The framework declined this before, and its refusal still holds.",
    ),
    Cause.OUTRANKED: ("Outranked", "It was offered to a framework earlier in the offer order."),
    Cause.OFFERED: ("Offered", "This round offers the framework enough there."),
}


def closest_first(causes: Iterable[Cause]) -> list[Cause]:
    return sorted(set(causes), key=CLOSENESS.__getitem__, reverse=True)
