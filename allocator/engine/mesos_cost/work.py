"""The steps that Mesos takes in a round, what each costs, and who is to blame for it."""

from collections.abc import Iterable
from typing import NamedTuple, Self

COST_CAUSES = ("refusals", "unusable", "quota", "reservations", "ports", "offers", "roles")


class MesosWork(NamedTuple):
    """Counts of steps. They are fractions where they are scaled up from a sample of agents."""

    agents: float = 0
    roles_listed: float = 0
    roles_visited: float = 0
    frameworks_listed: float = 0
    frameworks_passed: float = 0
    """Visited, but with nothing there that they can use."""
    refused_cuts: float = 0
    """Offers that were cut, and then blocked by a filter."""
    refused_resources: float = 0
    """The distinct unreserved resources in those."""
    quota_cuts: float = 0
    """Offers that a limit, or the headroom for guarantees, cut down to too little."""
    quota_resources: float = 0
    granted_cuts: float = 0
    granted_resources: float = 0
    reserved_in_cuts: float = 0
    """The distinct reserved resources in cuts of all three kinds."""
    offers: float = 0
    unreserved_on_agents: float = 0
    """The distinct resources of the agent, for each offer."""
    reserved_on_agents: float = 0
    port_ranges: float = 0
    """The spans in each offer."""

    @classmethod
    def sum(cls, weighted: Iterable[tuple["MesosWork", float]]) -> Self:
        scaled = ([count * weight for count in work] for work, weight in weighted)
        return cls(*(max(sum(counts), 0) for counts in zip(*scaled, strict=True)))

    def seconds_by_cause(self, factor: float = 1.0) -> dict[str, float]:
        seconds = dict.fromkeys(COST_CAUSES, 0.0)
        for count, (cause, nanoseconds) in zip(self, _PRICES, strict=True):
            seconds[cause] += count * nanoseconds * factor / 1e9
        return seconds


NANOSECONDS = {
    "agent": 240,
    "role listed": 11,
    "role visited": 98,
    "framework listed": 24,
    "framework visited": 440,
    "resource in a cut": 2400,
    "offer": 7100,
    "resource of an offered agent": 1900,
    "port range": 550,
}
"""For each step, on the machine that docs/round-cost.md describes."""

STEPS = {
    "agents": ("roles", "agent"),
    "roles_listed": ("roles", "role listed"),
    "roles_visited": ("roles", "role visited"),
    "frameworks_listed": ("unusable", "framework listed"),
    "frameworks_passed": ("unusable", "framework visited"),
    "refused_cuts": ("refusals", "framework visited"),
    "refused_resources": ("refusals", "resource in a cut"),
    "quota_cuts": ("quota", "framework visited"),
    "quota_resources": ("quota", "resource in a cut"),
    "granted_cuts": ("offers", "framework visited"),
    "granted_resources": ("offers", "resource in a cut"),
    "reserved_in_cuts": ("reservations", "resource in a cut"),
    "offers": ("offers", "offer"),
    "unreserved_on_agents": ("offers", "resource of an offered agent"),
    "reserved_on_agents": ("reservations", "resource of an offered agent"),
    "port_ranges": ("ports", "port range"),
}
"""For each count, its cause and the step that it counts."""

_PRICES = [(STEPS[count][0], NANOSECONDS[STEPS[count][1]]) for count in MesosWork._fields]
