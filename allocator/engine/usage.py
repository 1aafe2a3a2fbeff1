"""Each contender's dominant share, averaged over the past with a weight that decays."""

from collections.abc import Iterator
from math import exp, expm1, log
from typing import NamedTuple, TypeAlias

from allocator.engine.fairness import Contender, ShareBasis, dominant_share
from allocator.engine.frameworks import Subscription
from allocator.engine.roles import Role, RolesByPath

UsageOwner: TypeAlias = tuple[str, str]
"""A role's path and "", a stand-in's path and "", or a framework's id and its role's path."""


class UsageCurve(NamedTuple):
    """From the time `since`, in seconds, usage moves from `start` towards the `share` held."""

    since: float
    start: float
    share: float

    def at(self, time: float, half_life: float) -> float:
        decay = (self.since - time) * log(2) / half_life
        return self.start * exp(decay) - self.share * expm1(decay)


NEVER_HELD = UsageCurve(0.0, 0.0, 0.0)


class UsageHistory:
    """Keeps `Contender.usage` up to date.

    A new curve starts only when a share changes. So usage is the same to the last bit whether
    the clock moves in one step or in many, and equal pasts give keys that tie.

    Cost: O(roles + subscriptions) each time that the clock moves.
    """

    def __init__(self, roles: RolesByPath, half_life: float) -> None:
        self._roles = roles
        self._half_life = half_life
        self._curves: dict[UsageOwner, UsageCurve] = {}
        self._time = 0.0

    def advance(self, time: float, basis: ShareBasis) -> None:
        """Move on to `time`, with everyone holding until then what they hold now."""
        self._curves = self.curves(basis)
        self._time = time
        for role in self._roles.values():
            role.usage = self._usage((role.path, ""))
            self.recall(role, *role.subscriptions)

    def recall(self, role: Role, *subscriptions: Subscription) -> None:
        """Give their past to these subscriptions, and to stand-ins that they may have caused."""
        for subscription in subscriptions:
            subscription.usage = self._usage((subscription.path, role.path))
        for above in role.lineage:
            if above.stand_in:
                above.stand_in.usage = self._usage((above.stand_in.path, ""))

    def curves(self, basis: ShareBasis) -> dict[UsageOwner, UsageCurve]:
        """Everyone's curve from now on: a new one where the share changed at this instant."""
        shares = dict.fromkeys(self._curves, 0.0)
        for subject, contender in self._holders():
            shares[subject] = dominant_share(contender.held.quantities, basis)
        curves = {}
        for subject, share in shares.items():
            curve = self._curves.get(subject, NEVER_HELD)
            if share != curve.share:
                curve = UsageCurve(self._time, self._usage(subject), share)
            curves[subject] = curve
        return curves

    def _usage(self, subject: UsageOwner) -> float:
        return self._curves.get(subject, NEVER_HELD).at(self._time, self._half_life)

    def _holders(self) -> Iterator[tuple[UsageOwner, Contender]]:
        for path, role in self._roles.items():
            if role.competes:
                yield (path, ""), role
            if role.subscriptions:
                # Followed even with no stand-in, since a subrole may join at any time.
                yield (f"{path}/.", ""), role.stand_in or role
            for subscription in role.subscriptions:
                yield (subscription.path, path), subscription
