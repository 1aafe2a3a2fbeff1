"""The agents that are worth a visit."""

from collections.abc import Hashable

from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.fast.agent_classes import AgentClasses, Shape
from allocator.engine.rules import is_offerable
from allocator.resources import EMPTY, Bundle, Limits
from allocator.resources.bundle import FEW_KINDS
from allocator.resources.kinds import RESERVED


class Vacancy:
    """What an agent has available, as different roles see it. Like agents share one."""

    __slots__ = (
        "available",
        "is_worth_offering",
        "left",
        "owners",
        "rest",
        "shape",
        "unreserved",
        "usable",
    )

    def __init__(self, agent: Agent, agent_classes: AgentClasses) -> None:
        self.available = self.unreserved = available = agent.available
        self.owners: frozenset[str] | None = None  # The roles that have reservations in it.
        if available.traits & RESERVED:
            self.unreserved = available.unreserved
            self.owners = frozenset([kind.role for kind, _ in available.items() if kind.role])
        self.shape = agent_classes.shape_of(agent, self.unreserved)
        self.is_worth_offering = self.shape.offerable or bool(self.owners)
        self.usable: dict[str, tuple[Bundle, Shape]] = {}  # For roles in an owner's lineage.
        # What the last grant from it left, and the vacancy for that.
        self.left: Bundle | None = None
        self.rest: Vacancy


class Vacancies:
    """Invariant: an offerable agent with resources available is in the journal or in one set here.

    - `open`: a round visits it.
    - `refused`: nobody would take it; that lasts until the agent, its filters, the quota or the
      eligible frameworks change.
    - `scraps`: what is left is under everybody's minimum, and that lasts until a new one appears.

    An open agent may also be in `refused_within`: nobody would take what a surplus of at most these
    amounts leaves of it. That lasts as `refused` does.

    Cost: O(1) for each agent that changes set.
    """

    def __init__(self, cluster: Cluster, agent_classes: AgentClasses) -> None:
        self._cluster = cluster
        self._agent_classes = agent_classes
        self._seen: dict[Agent, Vacancy] = {}
        self._by_content: dict[Hashable, Vacancy] = {}
        self.open: set[Agent] = set()
        self.refused: set[Agent] = set()
        self.scraps: set[Agent] = set()
        self.refused_within: dict[Agent, Limits] = {}

    def catch_up(self, new_agent_classes: bool) -> None:
        cluster, journal = self._cluster, self._cluster.journal
        if journal.opened or journal.quota_changed:
            self.open |= self.refused
            self.refused.clear()
            self.refused_within.clear()
        for agent in self.refused_within.keys() & journal.agents:
            del self.refused_within[agent]
        if new_agent_classes:
            self.open |= self.scraps
            self.scraps.clear()
            self._seen.clear()
            self._by_content.clear()
        for agent in journal.redefined:
            self._seen.pop(agent, None)
        for agents in (self.open, self.refused, self.scraps):
            agents -= journal.agents
        changed = [each for each in journal.agents if each.available is not EMPTY and each.active]
        if cluster.whitelist is not None:
            changed = [agent for agent in changed if is_offerable(cluster, agent)]
        self.open.update(changed)

    def on(self, agent: Agent) -> Vacancy:
        vacancy = self._seen.get(agent)
        if vacancy is None or vacancy.available is not agent.available:
            if vacancy is None or vacancy.available != agent.available:
                vacancy = self._seen[agent] = self._shared(agent)
            agent.available = vacancy.available  # It is equal, and all is worked out for it.
        return vacancy

    def left_of(self, vacancy: Vacancy, agent: Agent) -> Vacancy:
        """After a grant from `vacancy`."""
        if vacancy.left is not agent.available:
            if len(agent.available) > FEW_KINDS:
                return Vacancy(agent, self._agent_classes)
            vacancy.left, vacancy.rest = agent.available, self._shared(agent)
        agent.available = vacancy.rest.available
        return vacancy.rest

    def _shared(self, agent: Agent) -> Vacancy:
        if len(agent.available) > FEW_KINDS:
            return Vacancy(agent, self._agent_classes)
        key = agent.available, self._agent_classes.gates_of(agent)
        if (vacancy := self._by_content.get(key)) is None:
            if len(self._by_content) > 2 * len(self._cluster.agents):
                self._by_content.clear()
            vacancy = self._by_content[key] = Vacancy(agent, self._agent_classes)
        return vacancy

    def set_aside(self, agent: Agent, among: set[Agent]) -> None:
        self.open.remove(agent)
        among.add(agent)
