"""Frameworks' answers to offers, and the return of what they used."""

from allocator.engine.changes.lookup import Lookup
from allocator.engine.config import refusal_nanoseconds
from allocator.engine.holdings import Holding
from allocator.errors import InputError
from allocator.resources import Bundle


class AnswerCalls(Lookup):
    _interval: int

    def accept(self, framework: str, role: str, agent: str, resources: Bundle) -> None:
        holding = self._on_offer(framework, role, agent, resources)
        if resources:
            self.cluster.accept(holding, resources)

    def decline(
        self,
        framework: str,
        role: str,
        agent: str,
        resources: Bundle,
        refuse_seconds: float | None = None,
    ) -> None:
        holding = self._on_offer(framework, role, agent, resources)
        if resources:
            self._decline(holding, resources, refusal_nanoseconds(refuse_seconds))

    def decline_all(self, refuse_seconds: float | None = None) -> None:
        refusal = refusal_nanoseconds(refuse_seconds)
        for holding in list(self.cluster.on_offer):
            self._decline(holding, holding.offered, refusal)

    def release(self, framework: str, role: str, agent: str, resources: Bundle) -> None:
        holding = self._holding(framework, role, agent)
        if not holding.allocated.contains(resources):
            raise InputError(_not_held(holding, "allocated", resources - holding.allocated))
        if resources:
            self.cluster.release(holding, resources)

    def convert(
        self, framework: str, role: str, agent: str, consumed: Bundle, converted: Bundle
    ) -> None:
        holding = self._on_offer(framework, role, agent, consumed)
        if not holding.agent.total.contains(consumed.shared_once()):
            raise InputError(f'agent "{agent}" no longer has {consumed - holding.agent.total}')
        if consumed.sizes() != converted.sizes():
            raise InputError(f"{consumed} cannot become {converted}: the amounts differ")
        if consumed:
            self.cluster.convert(holding, consumed, converted)

    def _decline(self, holding: Holding, resources: Bundle, refusal: int) -> None:
        if resources is not holding.offered and resources == holding.offered:
            resources = holding.offered  # Already measured, and free to subtract.
        self.cluster.withdraw(holding, resources)
        if refusal:
            end = self.cluster.now + max(refusal, self._interval)
            self.cluster.filters.add(holding.subscription, holding.agent, resources, end)

    def _holding(self, framework: str, role: str, agent: str) -> Holding:
        subscription, host = (
            self.cluster.subscription(self._framework(framework), role),
            self._agent(agent),
        )
        return host.holdings.get(subscription) or Holding(subscription, host)

    def _on_offer(self, framework: str, role: str, agent: str, resources: Bundle) -> Holding:
        holding = self._holding(framework, role, agent)
        if not holding.offered.contains(resources):
            raise InputError(_not_held(holding, "on offer", resources - holding.offered))
        return holding


def _not_held(holding: Holding, state: str, excess: Bundle) -> str:
    subscription = holding.subscription
    return (
        f'{excess} is not {state} to "{subscription.path}" in the role "{subscription.role.path}" '
        f'on agent "{holding.agent.id}"'
    )
