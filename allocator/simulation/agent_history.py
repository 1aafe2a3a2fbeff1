"""What each agent holds after every round: how it is recorded, and read back.

An agent's row is stored only when it changes. What seldom changes, and is the same for many
agents, is stored once as an `AgentType`.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from allocator.engine import Offer
from allocator.engine.agents import Agent
from allocator.engine.attributes import Value
from allocator.resources import Quantities
from allocator.resources.kinds import RESERVED
from allocator.resources.quantities import plus
from allocator.simulation.history import History, HistoryWriter, Loader, pack, unpack
from allocator.simulation.placing.cards import largest_task
from allocator.simulation.scheduling import Scheduling

# In a cluster this small, a page has room to show how each agent is divided among roles.
FEW_AGENTS = 48
MOST_HOLDERS = 8

RoleShare = tuple[str, Quantities, Quantities]
"""A role, what it is allocated on one agent, and what it is offered there."""


class AgentType(NamedTuple):
    total: Quantities
    attributes: dict[str, str]
    """With @region and @zone, if it has them."""
    active: bool


class AgentRow(NamedTuple):
    type: int | None = None
    """A position in `types`. None before the agent joins, and after it leaves."""
    holder: str | None = None
    """The role with the largest dominant share of this agent."""
    allocated: Quantities = {}
    offered: Quantities = {}
    usable: Quantities | None = None
    """What one task of any role could take, if reservations or GPU cards make that less than all
    that is free."""
    shares: list[RoleShare] | None = None
    """Only in a small cluster: the roles that hold the most."""


ABSENT = AgentRow()


class AgentRecorder:
    def __init__(self, scheduling: Scheduling[Any], chunks: dict[str, bytes]) -> None:
        self._scheduling, self._chunks = scheduling, chunks
        self._history = HistoryWriter("agents", chunks)
        self._types: list[AgentType] = []
        self._type_numbers: dict[tuple[object, ...], int] = {}
        self._first_types: dict[str, int | None] = {}
        self._on_offer: set[str] = set()
        self._keeps_shares = len(scheduling.plan.agents) <= FEW_AGENTS

    def record(self, round: int, offers: Iterable[Offer]) -> None:
        agents = self._scheduling.allocator.cluster.agents
        changed: Iterable[str]
        if round == 1:
            changed = (agent.id for agent in self._scheduling.plan.agents)
        else:
            changed = self._on_offer.union(self._scheduling.jobs.activity.agents)
            changed.update(offer.agent for offer in offers)
        for id in changed:
            row = self._row(agents[id]) if id in agents else ABSENT
            (self._on_offer.add if row.offered else self._on_offer.discard)(id)
            self._history.put(round, id, row)
            if self._first_types.get(id) is None:
                self._first_types[id] = row.type
        self._history.end_round(round)

    def close(self) -> None:
        hostnames = {a.id: a.hostname for a in self._scheduling.plan.agents if a.hostname != a.id}
        index = {"history": self._history.close(), "types": self._types, "hostnames": hostnames}
        self._chunks["agents"] = pack(index | {"first_types": list(self._first_types.values())})

    def _row(self, agent: Agent) -> AgentRow:
        if not (agent.allocations or agent.offered_to):
            return AgentRow(self._type_of(agent), None, {}, {}, self._usable(agent))
        allocated: defaultdict[str, Quantities] = defaultdict(dict)
        offered: defaultdict[str, Quantities] = defaultdict(dict)
        for subscription, held in agent.allocations.items():
            _add(allocated[subscription.role.path], held.quantities)
        for subscription, held in agent.offers.items():
            allocated.setdefault(subscription.role.path, {})
            _add(offered[subscription.role.path], held.quantities)
        total = agent.total.quantities

        def rank(role: str) -> tuple[float, str]:
            held = plus(allocated[role], offered[role]) if role in offered else allocated[role]
            return -max([0, *(n / total[name] for name, n in held.items() if name in total)]), role

        roles = sorted(allocated, key=rank) if len(allocated) > 1 else list(allocated)
        shares = None
        if self._keeps_shares:
            shares = [(r, allocated[r], offered.get(r, {})) for r in sorted(roles[:MOST_HOLDERS])]
        amounts = _sum(allocated.values()), _sum(offered.values())
        return AgentRow(self._type_of(agent), roles[0], *amounts, self._usable(agent), shares)

    def _usable(self, agent: Agent) -> Quantities | None:
        if not (agent.traits & RESERVED or agent.has_gpus):
            return None
        usable = agent.available.unreserved.quantities
        if "gpus" in usable and (cards := self._scheduling.free_cards(agent.id)):
            usable = usable | {"gpus": min(largest_task(cards), usable["gpus"])}
        return None if usable == agent.available.quantities else usable

    def _type_of(self, agent: Agent) -> int:
        key = agent.total, agent.attributes, agent.region, agent.zone, agent.active
        if (number := self._type_numbers.get(key)) is None:
            number = self._type_numbers[key] = len(self._types)
            places = {"@region": agent.region, "@zone": agent.zone}
            attributes = {name: _as_text(v) for name, v in agent.attributes.first_values.items()}
            attributes |= {name: place for name, place in places.items() if place}
            self._types.append(AgentType(agent.total.quantities, attributes, agent.active))
        return number


def _add(total: Quantities, more: Quantities) -> None:
    for name, amount in more.items():
        total[name] = total.get(name, 0) + amount


def _sum(parts: Iterable[Quantities]) -> Quantities:
    total: Quantities = {}
    for part in parts:
        _add(total, part)
    return total


def _as_text(value: Value) -> str:
    if isinstance(value, frozenset):
        return f"{{{','.join(sorted(value))}}}"
    return f"{value:.15g}" if isinstance(value, float) else str(value)


class AgentHistory:
    """Agents are in the order of the scenario, with all those that ever join."""

    def __init__(self, load: Loader) -> None:
        index = unpack(load(["agents"])["agents"])
        self._history = History(index["history"], load, AgentRow)
        self.ids: list[str] = self._history.subjects
        self.types = [AgentType(*each) for each in index["types"]]
        self.first_types: list[int | None] = index["first_types"]
        """What each was when it joined."""
        self.hostnames: Mapping[str, str] = index["hostnames"]
        """Of those whose hostname is not their id."""

    def at(self, round: int) -> list[AgentRow]:
        return [row or ABSENT for row in self._history.at(round)]

    def one_at(self, round: int, number: int) -> AgentRow:
        return self._history.at(round, [number])[0] or ABSENT
