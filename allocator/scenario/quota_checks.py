"""Whether each quota is one that its role may have, at the start and after every event."""

from collections import defaultdict
from collections.abc import Iterator

from allocator.resources import Quantities, format_quantities
from allocator.resources.lineage import parent_of
from allocator.resources.quantities import minus, plus
from allocator.scenario.model import Scenario
from allocator.scenario.naming import role_levels
from allocator.scenario.roles import resolve_roles
from allocator.scenario.yaml_text import Fault, Location


def role_locations(scenario: Scenario) -> dict[str, Location]:
    """Where each declared or generated role's settings are written."""
    places: dict[str, Location] = {}
    for position, tree in enumerate(scenario.role_trees):
        for depth, paths in enumerate(role_levels(tree)):
            places |= dict.fromkeys(paths, ("role_trees", position, "levels", depth))
    return places | {path: ("roles", path) for path in scenario.roles}


def quota_faults(scenario: Scenario) -> Iterator[Fault]:
    """Checks the quota at the start, and again after each event that changes one."""
    if scenario.is_direct:  # Any role may have any quota.
        return
    hierarchical = scenario.allocator.quota_model == "hierarchical"
    places = role_locations(scenario)
    sums = GuaranteeSums()
    for path, role in resolve_roles(scenario, scenario.seed).items():
        sums.set(path, role.guarantees)
        if (role.guarantees or role.limits) and (why := no_quota_for(path, hierarchical)):
            yield places[path], why
    for path, place in places.items() if hierarchical else ():
        if why := sums.excess_under(path):
            yield (*place, "guarantees"), why
    for position, event in sorted(enumerate(scenario.events), key=lambda pair: pair[1].at):
        if quota := event.set_quota:
            sums.set(quota.role, quota.guarantees)
            why = sums.excess_around(quota.role) if hierarchical else None
            if quota.guarantees or quota.limits:
                why = no_quota_for(quota.role, hierarchical) or why
            if why:
                yield ("events", position, "set_quota"), why


def no_quota_for(role: str, hierarchical: bool) -> str | None:
    if "/" in role and not hierarchical:
        return (
            "Mesos allows quota on top-level roles only. "
            "Move it up, or set allocator.quota_model to hierarchical."
        )
    return None


class GuaranteeSums:
    """Each role's guarantee, beside the sum of those of its children."""

    def __init__(self) -> None:
        self._own: dict[str, Quantities] = defaultdict(dict)
        self._below: dict[str, Quantities] = defaultdict(dict)

    def set(self, role: str, guarantees: Quantities) -> None:
        before = self._passed_up(role)
        self._own[role] = guarantees
        while (parent := parent_of(role)) and (after := self._passed_up(role)) != before:
            others = minus(self._below[parent], before)
            role, before = parent, self._passed_up(parent)
            self._below[role] = plus(others, after)

    def _passed_up(self, role: str) -> Quantities:
        """A role without a guarantee hands its children's on to its parent."""
        return self._own[role] or self._below[role]

    def excess_under(self, role: str) -> str | None:
        own, below = self._own[role], self._below[role]
        if own and minus(below, own):
            return (
                f"the guarantees under {role} add up to {format_quantities(below)}, "
                f"which is more than its own {format_quantities(own)}."
            )
        return None

    def excess_around(self, role: str) -> str | None:
        while role and not (why := self.excess_under(role)):
            role = parent_of(role)
        return why
