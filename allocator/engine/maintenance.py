"""Inverse offers: asking frameworks to leave an agent that is due for maintenance."""

from allocator.engine.agents import Agent
from allocator.engine.frameworks import Framework


class Maintenance:
    def __init__(self) -> None:
        self.unanswered: dict[Agent, set[Framework]] = {}  # Has every agent that is scheduled.
        self._refused_until: dict[Framework, dict[Agent, int]] = {}

    def schedule(self, agent: Agent) -> None:
        self.cancel(agent)
        self.unanswered[agent] = set()

    def cancel(self, agent: Agent) -> None:
        self.drop_agent_filters(agent)
        self.unanswered.pop(agent, None)

    def make_inverse_offers(self, now: int, among: set[Agent] | None) -> list[tuple[str, str]]:
        """Ask every active framework that is not yet asked. Gives (framework, agent) pairs."""
        asked = []
        for agent, unanswered in self.unanswered.items():
            for subscription in agent.holders if among is None or agent in among else ():
                framework = subscription.framework
                if (
                    framework.active
                    and framework not in unanswered
                    and self._refusal_end(framework, agent) <= now
                ):
                    unanswered.add(framework)
                    asked.append((framework.id, agent.id))
        return asked

    def answer(self, framework: Framework, agent: Agent, refused_until: int) -> None:
        self.unanswered[agent].discard(framework)
        if refused_until > self._refusal_end(framework, agent):
            self._refused_until.setdefault(framework, {})[agent] = refused_until

    def next_expiry(self, now: int) -> int | None:
        """When the next inverse filter ends."""
        ends = (end for refusals in self._refused_until.values() for end in refusals.values())
        return min((end for end in ends if end > now), default=None)

    def drop_framework_filters(self, framework: Framework) -> None:
        self._refused_until.pop(framework, None)

    def drop_agent_filters(self, agent: Agent) -> None:
        if agent in self.unanswered:
            for refusals in self._refused_until.values():
                refusals.pop(agent, None)

    def _refusal_end(self, framework: Framework, agent: Agent) -> int:
        return self._refused_until.get(framework, {}).get(agent, 0)
