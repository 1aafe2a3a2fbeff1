"""The quota and weights that a scenario's operator sets, and what a change takes from a role."""

from operator import attrgetter
from typing import NamedTuple

from allocator.resources import Quantities
from allocator.resources.quantities import minus
from allocator.scenario import Scenario
from allocator.scenario.roles import resolve_roles


class Quota(NamedTuple):
    guarantees: Quantities
    limits: Quantities


class Settings(NamedTuple):
    quotas: dict[str, Quota]
    weights: dict[str, float]


NO_QUOTA = Quota({}, {})


def settings_of(scenario: Scenario) -> tuple[Settings, Settings]:
    """Quota and weights at the start, and after every event."""
    roles = resolve_roles(scenario, scenario.seed)
    start = Settings(
        {path: Quota(role.guarantees, role.limits) for path, role in roles.items()},
        {path: float(role.weight) for path, role in roles.items()},
    )
    end = Settings(dict(start.quotas), dict(start.weights))
    for event in sorted(scenario.events, key=attrgetter("at")):
        if quota := event.set_quota:
            end.quotas[quota.role] = Quota(dict(quota.guarantees), dict(quota.limits))
        elif setting := event.set_weight:
            end.weights[setting.role] = float(setting.weight)
    return start, end


def surrendered_guarantees(before: Scenario, after: Scenario) -> dict[str, Quantities]:
    """By how much each role's guarantee is lower, once every event has happened."""
    old, new = (settings_of(scenario)[1].quotas for scenario in (before, after))
    return {
        role: lost
        for role, quota in sorted(old.items())
        if (lost := minus(quota.guarantees, new.get(role, NO_QUOTA).guarantees))
    }
