"""Agents coming, going and being maintained."""

from collections.abc import Iterable

from allocator.engine.agents import Agent
from allocator.engine.attributes import parse_attributes, same_attributes
from allocator.engine.changes.lookup import Lookup
from allocator.engine.config import refusal_nanoseconds
from allocator.engine.frameworks import Subscription
from allocator.engine.holdings import Usage
from allocator.errors import InputError
from allocator.resources import EMPTY, Bundle


class AgentCalls(Lookup):
    def add_agent(
        self,
        agent: str,
        resources: Bundle,
        hostname: str | None = None,
        attributes: str = "",
        region: str | None = None,
        zone: str | None = None,
        used: Iterable[Usage] = (),
    ) -> None:
        if agent in self.cluster.agents:
            raise InputError(f'there is already an agent "{agent}"')
        added = Agent(agent, hostname or agent, parse_attributes(attributes), region, zone)
        held: dict[Subscription, list[Bundle]] = {}
        for framework, role, bundle, offered in used:
            subscription = self.cluster.subscription(self._framework(framework), role)
            if bundle:
                held.setdefault(subscription, [EMPTY, EMPTY])[offered] += bundle
        self.cluster.agents[agent] = added
        self.cluster.set_total(added, resources.shared_once())
        for subscription, (allocated, on_offer) in held.items():
            self.cluster.restore(subscription, added, allocated, on_offer)

    def update_agent(
        self, agent: str, resources: Bundle | None = None, attributes: str | None = None
    ) -> None:
        updated = self._agent(agent)
        if attributes is not None:
            parsed = parse_attributes(attributes)
            if not same_attributes(parsed, updated.attributes):
                self.cluster.filters.drop_for_agent(updated)
                self.cluster.maintenance.drop_agent_filters(updated)
            updated.attributes = parsed
        self.cluster.set_total(
            updated, (updated.total if resources is None else resources).shared_once()
        )

    def remove_agent(self, agent: str) -> None:
        removed = self._agent(agent)
        for holding in list(removed.holdings.values()):
            self.cluster.vacate(holding)
        self.cluster.set_total(removed, EMPTY)
        self.cluster.filters.drop_for_agent(removed)
        self.cluster.maintenance.cancel(removed)
        del self.cluster.agents[agent]

    def activate_agent(self, agent: str) -> None:
        self._set_active(self._agent(agent), True)

    def deactivate_agent(self, agent: str) -> None:
        self._set_active(self._agent(agent), False)

    def set_whitelist(self, hostnames: Iterable[str] | None) -> None:
        self.cluster.whitelist = None if hostnames is None else frozenset(hostnames)
        self.cluster.journal.agents.update(self.cluster.agents.values())

    def set_maintenance(self, agent: str, start: float | None) -> None:
        maintenance = self.cluster.maintenance
        (maintenance.cancel if start is None else maintenance.schedule)(self._agent(agent))

    def answer_inverse_offer(
        self, framework: str, agent: str, accept: bool, refuse_seconds: float | None = None
    ) -> None:
        """Whether the framework accepts matters to the operator alone, not to later offers."""
        answering, asked = self._framework(framework), self._agent(agent)
        if asked not in self.cluster.maintenance.unanswered:
            raise InputError(f'agent "{agent}" has no maintenance scheduled')
        until = self.cluster.now + refusal_nanoseconds(refuse_seconds)
        self.cluster.maintenance.answer(answering, asked, until)

    def _set_active(self, agent: Agent, active: bool) -> None:
        agent.active = active
        self.cluster.journal.agents.add(agent)
