"""Who the next round would serve first, after a recorded one.

The sorter's order is only part of that. Roles below their guarantees come before all others, and a
role is passed over if none of its frameworks wants offers or if quota leaves it nothing.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from allocator.analysis.recorded_accounts import RecordedAccounts
from allocator.resources.lineage import lineage
from allocator.resources.quantities import minus, plus
from allocator.simulation import Recording, RoleState

# Running out of another, such as gpus, need not hold up whoever is next.
BASIC_RESOURCES = ("cpus", "mem")

# A role is served in the stage for guarantees or by its share. The others say why it is not.
Service = Literal["guarantee", "share", "not_asking", "at_limit", "kept_back"]


class PlaceInLine(NamedTuple):
    """`place` counts from 1. It is None for a role that is passed over, or if chance decides."""

    service: Service
    place: int | None


class OfferLine:
    def __init__(self, recording: Recording, round: int, states: Mapping[str, RoleState]) -> None:
        self._states = states
        self._cluster = cluster = recording.cluster_at(round)
        self._accounts = RecordedAccounts(states, recording.quota_model, offers=True)
        self._basic = [name for name in BASIC_RESOURCES if name in cluster.total]
        self._free = minus(cluster.total, plus(cluster.allocated, cluster.offered))
        self.exhausted = next((name for name in self._basic if name not in self._free), None)
        # While a guarantee is unmet, only the surplus over what guarantees require is offered.
        surplus = minus(cluster.headroom, cluster.required)
        self._kept = cluster.required.keys() - surplus.keys()
        self.withheld = next((name for name in self._basic if name in self._kept), None)

        # Direct scheduling goes job by job, so roles have no line.
        lined_up = recording.roles_with_frameworks if recording.mode == "offers" else set()
        self._asking = recording.eligible_roles_at(round) if lined_up else set()
        services = {path: self._service(path) for path in lined_up}
        guaranteed = [path for path in services if services[path] == "guarantee"]
        others = [path for path in services if services[path] == "share"]
        line: list[str] = []
        for stage in (guaranteed, others):
            if len(stage) > 1 and not all(states[path].rank for path in stage):
                break
            line += sorted(stage, key=lambda path: states[path].rank or 0)
        places = {path: place for place, path in enumerate(line, start=1)}
        self.first = line[0] if line else None
        self.anyone = bool(guaranteed or others)
        self.roles = {path: PlaceInLine(each, places.get(path)) for path, each in services.items()}

    def _service(self, path: str) -> Service:
        if path not in self._asking:
            return "not_asking"
        cluster, (claim, room) = self._cluster, self._accounts.terms(path)
        # In a full cluster, the line is for whatever comes free next.
        if claim.keys() & (cluster.total if self.exhausted else cluster.headroom).keys():
            return "guarantee"
        if self._has_idle_reservation(path):
            return "share"
        allowed = [name for name in self._basic or cluster.total if room.get(name) != 0]
        if room and not allowed:
            return "at_limit"
        return "kept_back" if allowed and self._kept.issuperset(allowed) else "share"

    def _has_idle_reservation(self, path: str) -> bool:
        """Quota does not hold back what is reserved to a role or to one of its ancestors."""
        above = (self._states[each] for each in lineage(path))
        return any(minus(role.consumed, plus(role.allocated, role.offered)) for role in above)
