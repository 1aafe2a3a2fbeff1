"""Frameworks coming, going and changing what they want."""

from collections.abc import Collection, Mapping, Sequence

from allocator.engine.changes.lookup import Lookup
from allocator.engine.constraints import ConstraintGroups
from allocator.engine.frameworks import Framework, Subscription
from allocator.errors import InputError
from allocator.resources import Quantities

Minimums = Mapping[str, Sequence[Quantities]]
Constraints = Mapping[str, ConstraintGroups]


class FrameworkCalls(Lookup):
    def add_framework(
        self,
        framework: str,
        roles: Sequence[str],
        suppressed: Collection[str] = (),
        capabilities: Collection[str] = (),
        min_allocatable: Minimums | None = None,
        constraints: Constraints | None = None,
    ) -> None:
        if framework in self.cluster.frameworks:
            raise InputError(f'there is already a framework "{framework}"')
        added = Framework(framework)
        self._subscribe(added, roles, suppressed, capabilities, min_allocatable, constraints)
        self.cluster.frameworks[framework] = added

    def update_framework(
        self,
        framework: str,
        roles: Sequence[str],
        suppressed: Collection[str] = (),
        capabilities: Collection[str] = (),
        min_allocatable: Minimums | None = None,
        constraints: Constraints | None = None,
    ) -> None:
        updated = self._framework(framework)
        self._subscribe(updated, roles, suppressed, capabilities, min_allocatable, constraints)
        # Only now, so that a parent of both an old and a new role keeps its count of grants.
        for path in sorted(updated.subscriptions.keys() - set(roles)):
            if updated.subscriptions[path].subscribed:
                self._unsubscribe(updated.subscriptions[path])
        self.cluster.maintenance.drop_framework_filters(updated)

    def remove_framework(self, framework: str) -> None:
        removed = self._framework(framework)
        for subscription in removed.subscriptions.values():
            for holding in list(subscription.holdings.values()):
                self.cluster.vacate(holding)
            self._unsubscribe(subscription)
        self.cluster.maintenance.drop_framework_filters(removed)
        del self.cluster.frameworks[framework]

    def activate_framework(self, framework: str) -> None:
        activated = self._framework(framework)
        activated.active = True
        for subscription in activated.subscriptions.values():
            self.cluster.update_standing(subscription)

    def deactivate_framework(self, framework: str) -> None:
        deactivated = self._framework(framework)
        deactivated.active = False
        for subscription in deactivated.subscriptions.values():
            self.cluster.filters.drop_for_subscription(subscription)
            self.cluster.update_standing(subscription)
        self.cluster.maintenance.drop_framework_filters(deactivated)

    def suppress(self, framework: str, roles: Collection[str] = ()) -> None:
        for subscription in self._current_subscriptions(framework, roles):
            subscription.suppressed = True
            self.cluster.update_standing(subscription)

    def revive(self, framework: str, roles: Collection[str] = ()) -> None:
        for subscription in self._current_subscriptions(framework, roles):
            subscription.suppressed = False
            self.cluster.filters.drop_for_subscription(subscription)
            self.cluster.update_standing(subscription)
        self.cluster.maintenance.drop_framework_filters(self._framework(framework))

    def _subscribe(
        self,
        framework: Framework,
        roles: Sequence[str],
        suppressed: Collection[str],
        capabilities: Collection[str],
        minimums: Minimums | None,
        constraints: Constraints | None,
    ) -> None:
        minimums, constraints = minimums or {}, constraints or {}
        for groups in constraints.values():
            for group in groups:
                for constraint in group:
                    constraint.check()
        subscriptions = {role: self.cluster.subscription(framework, role) for role in roles}
        for role in suppressed:
            if role not in subscriptions:
                raise InputError(_not_subscribed(framework.id, role))
        suppressed = set(suppressed)
        framework.set_capabilities(capabilities)
        for role, subscription in subscriptions.items():
            if subscription.suppressed and role not in suppressed:
                self.cluster.filters.drop_for_subscription(subscription)
            subscription.subscribed, subscription.suppressed = True, role in suppressed
            subscription.minimum = minimums.get(role, self.cluster.config.min_allocatable)
            subscription.constraints = constraints.get(role, ())
            self.cluster.update_standing(subscription)
            self.cluster.journal.opened[subscription] = None

    def _unsubscribe(self, subscription: Subscription) -> None:
        subscription.subscribed = subscription.suppressed = False
        self.cluster.filters.drop_for_subscription(subscription)
        self.cluster.update_standing(subscription)

    def _current_subscriptions(self, framework: str, roles: Collection[str]) -> list[Subscription]:
        subscriptions = self._framework(framework).subscriptions
        for role in roles:
            if role not in subscriptions or not subscriptions[role].subscribed:
                raise InputError(_not_subscribed(framework, role))
        return [
            subscriptions[role] for role in roles or subscriptions if subscriptions[role].subscribed
        ]


def _not_subscribed(framework: str, role: str) -> str:
    return f'"{framework}" does not subscribe to the role "{role}"'
