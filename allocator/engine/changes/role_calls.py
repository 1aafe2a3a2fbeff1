"""The operator's quota and weights."""

from allocator.engine.changes.lookup import Lookup
from allocator.errors import InputError
from allocator.resources import Limits, Quantities
from allocator.resources.quantities import nonzero


class RoleCalls(Lookup):
    def set_quota(
        self, role: str, guarantees: Quantities | None = None, limits: Limits | None = None
    ) -> None:
        if (guarantees or limits) and "/" in role and self.cluster.config.quota_model == "mesos":
            raise InputError(
                f'Mesos allows a quota only on top-level roles, and "{role}" is nested. '
                "Use quota_model: hierarchical to allow it"
            )
        changed = self.cluster.roles[role]
        self.cluster.roles.set_quota(changed, nonzero(guarantees or {}), dict(limits or {}))
        self.cluster.changed_roles.add(changed)

    def set_weight(self, role: str, weight: float) -> None:
        if not 0 < weight < float("inf"):
            raise InputError(f"a weight must be a number above zero, not {weight}")
        changed = self.cluster.roles[role]
        changed.weight = weight
        self.cluster.journal.rescaled = True
        self.cluster.changed_roles.add(changed)
