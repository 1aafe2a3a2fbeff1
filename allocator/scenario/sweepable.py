"""The fields of a scenario that are often worth varying."""

from typing import Any

from allocator.scenario.model import RoleSettings, Scenario
from allocator.scenario.modes import why_ignored
from allocator.scenario.paths import field_path, value_at

SIDES = ("guarantees", "limits")
SETTINGS = (
    *("sorter", "half_life", "interval", "offer_timeout", "quota_model"),
    *("placement", "blocked", "unused_guarantees", "preempt"),
)


def sweepable_fields(scenario: Scenario, each: int = 20) -> list[tuple[str, Any]]:
    """Their paths and values: at most `each` of a kind, and none that a run would ignore."""
    used = [role for group in scenario.frameworks if not group.role_tree for role in group.roles]
    paths = ["scale.cluster", "scale.arrival_rate"]
    for role in list(dict.fromkeys([*scenario.roles, *used]))[:each]:
        settings = scenario.roles.get(role) or RoleSettings()
        paths.append(field_path("roles", role, "weight"))
        for side in SIDES:
            paths += [field_path("roles", role, side, n) for n in getattr(settings, side) or ()]
    on_roles = [pair for pair in enumerate(scenario.events) if pair[1].section == "roles"]
    for position, event in on_roles[:each]:
        place = "events", position, event.action
        if quota := event.set_quota:
            paths += [field_path(*place, side, n) for side in SIDES for n in getattr(quota, side)]
        else:
            paths.append(field_path(*place, "weight"))
    for framework in scenario.frameworks[:each]:
        paths.append(field_path("frameworks", framework.name, "behavior", "refuse"))
    groups = sorted(scenario.agents, key=lambda group: -group.count)
    groups = [group for group in groups if group.count > 1 or len(groups) <= each]
    paths += [field_path("agents", group.name, "count") for group in groups[:each]]
    paths += [f"allocator.{name}" for name in SETTINGS]
    paths = [path for path in paths if not why_ignored(scenario, path)]
    values = [(path, value_at(scenario, path)) for path in paths]
    return [(path, 1 if value is None else value) for path, value in values]
