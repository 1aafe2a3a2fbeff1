"""Why a round would be slow on a real Mesos master, in the terms of someone who runs one."""

from dataclasses import dataclass
from typing import NamedTuple

from allocator.scenario import Scenario, phrases
from allocator.simulation.round_costs import RoundCosts

ESTIMATE_FIELD = "allocator.estimate_cost"


class CostCause(NamedTuple):
    label: str
    meaning: str
    case_study: str | None


COST_CAUSES = {
    "refusals": CostCause(
        "frameworks that refuse and do not suppress",
        "Mesos cuts an offer for each of them on each agent, and only then tests its filter.",
        "suppressed-frameworks",
    ),
    "unusable": CostCause(
        "frameworks that ask and can use nothing",
        "Mesos goes through all that have not suppressed, even where only scraps are left.",
        "suppressed-frameworks",
    ),
    "quota": CostCause(
        "roles at their limit",
        "Mesos cuts an offer for each of their frameworks on each agent, to find that a limit, "
        "or what is kept back for guarantees, leaves too little.",
        "resource-arithmetic",
    ),
    "reservations": CostCause(
        "reservations",
        "Each distinct reservation on an agent is copied and compared whenever it is offered.",
        "copy-on-write",
    ),
    "ports": CostCause(
        "port ranges",
        "Scattered ports leave many ranges, which are sorted and merged for each offer.",
        "port-ranges",
    ),
    "offers": CostCause(
        "making offers",
        "Each offer updates the share of its framework, and of every role above it.",
        None,
    ),
    "roles": CostCause(
        "going through roles",
        "Mesos lists every role that has a framework on every agent, twice, suppressed or not.",
        "role-tree-tracking",
    ),
}


@dataclass(frozen=True)
class CostPart:
    """One cause's part of a round."""

    cause: str
    label: str
    meaning: str
    case_study: str | None
    seconds: float
    fraction: float


def with_estimate(scenario: Scenario) -> Scenario:
    settings = scenario.allocator.model_copy(update={"estimate_cost": True})
    return scenario.model_copy(update={"allocator": settings})


def split_by_cause(by_cause: dict[str, float]) -> list[CostPart]:
    """The dearest first. Those that cost nothing are left out."""
    whole = sum(by_cause.values())
    parts = (
        CostPart(c, *COST_CAUSES[c], time, time / whole) for c, time in by_cause.items() if time
    )
    return sorted(parts, key=lambda part: -part.seconds)


def describe_costs(costs: RoundCosts) -> str:
    text = f"A round would take a Mesos master about {phrases.duration(rough(costs.mean()))}"
    for part in split_by_cause(costs.mean_by_cause())[:1]:
        fraction = "nearly all" if 0.99 < part.fraction < 1 else f"{part.fraction:.0%}"
        text += f", {fraction} of it for {part.label}"
    return f"{text}."


def rough(seconds: float) -> float:
    """More digits would claim too much."""
    return float(f"{seconds:.2g}")


def how_far_to_trust(scenario: Scenario) -> str:
    factor = scenario.allocator.round_cost_factor
    machine = (
        "It is for one machine, with logging off: give a master's log with the dump, or set "
        "allocator.round_cost_factor, to scale it to yours."
        if factor == 1
        else f"It is multiplied by {factor:.3g}, the scenario's round_cost_factor."
    )
    if scenario.assumed("round_cost"):
        machine += (
            " That was set so that the later rounds match your master's. The first are cheaper, "
            "as a run starts with no filters."
        )
    return (
        "This is an estimate, from counts of the steps that Mesos 1.12 would take. On clusters "
        f"that it was not fitted to, over nine rounds in ten were within a factor of 2. {machine}"
    )
