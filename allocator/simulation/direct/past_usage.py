"""Past usage for a run of many small rounds, in which few shares change at a time."""

from allocator.engine.fairness import Contender, ShareBasis, dominant_share
from allocator.engine.frameworks import Subscription
from allocator.engine.roles import RolesByPath
from allocator.engine.usage import NEVER_HELD, UsageCurve, UsageHistory, UsageOwner


class UsageOnDemand(UsageHistory):
    """Gives the same figures as `UsageHistory`, but only to the contenders that `bring_up` names.

    Cost: O(depth) for each subscription whose holdings changed.
    """

    def __init__(self, roles: RolesByPath, half_life: float) -> None:
        super().__init__(roles, half_life)
        self._changed: dict[UsageOwner, Contender] | None = None
        """None if any may have."""

    def note(self, subscription: Subscription | None) -> None:
        """Its holdings have changed or, with None, anyone's share may have."""
        if subscription is None or self._changed is None:
            self._changed = None
            return
        role = subscription.role
        self._changed[subscription.path, role.path] = subscription
        for above in role.lineage[:-1]:
            self._changed[above.path, ""] = above
            if above.subscriptions:
                self._changed[f"{above.path}/.", ""] = above.stand_in or above

    def advance(self, time: float, basis: ShareBasis) -> None:
        self._curves.update(self.curves(basis))
        self._time, self._changed = time, {}

    def bring_up(self, contender: Contender, owner: UsageOwner) -> None:
        contender.usage = self._usage(owner)

    def curves(self, basis: ShareBasis) -> dict[UsageOwner, UsageCurve]:
        """Those that may have changed at this instant."""
        if self._changed is None:
            return super().curves(basis)
        curves = {}
        for owner, contender in self._changed.items():
            share, curve = dominant_share(contender.held.quantities, basis), self._curves.get(owner)
            if share != (curve := curve or NEVER_HELD).share:
                curve = UsageCurve(self._time, self._usage(owner), share)
            curves[owner] = curve
        return curves
