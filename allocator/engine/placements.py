"""Placements answer "on which agent?", for frameworks with offers and for direct scheduling."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from allocator.engine.agents import Agent
from allocator.engine.attributes import Value
from allocator.engine.registry import Registry
from allocator.resources import Bundle, Quantities, to_units


class AgentView:
    """An agent on which a task fits, as it stands now. It cannot be changed.

    Amounts are in the scenario's units, as in {"cpus": 1.5, "mem": 512}. With offers, only what
    is on offer to the framework is free.
    """

    __slots__ = ("_agent", "_cards", "_free", "_largest")

    def __init__(
        self, agent: Agent, free: Bundle, cards: tuple[int, ...], largest: Quantities
    ) -> None:
        self._agent, self._free, self._cards, self._largest = agent, free, cards, largest

    @property
    def id(self) -> str:
        return self._agent.id

    @property
    def attributes(self) -> dict[str, Value]:
        return dict(reversed(self._agent.attributes))

    @property
    def total(self) -> dict[str, float]:
        return to_units(self._agent.total.quantities)

    @property
    def free(self) -> dict[str, float]:
        """A resource of which nothing is free is left out."""
        return to_units(self._free.quantities)

    @property
    def cards(self) -> tuple[float, ...]:
        """What is free of each GPU. Empty unless tasks take fractions of GPUs, in direct mode."""
        return tuple(free / 1000 for free in self._cards)

    @property
    def room(self) -> float:
        """The sum of its free amounts, each divided by the most that any agent has."""
        free, largest, room = self._free.quantities, self._largest, 0.0
        for name in sorted(free):
            room += free[name] / largest[name]
        return room

    def __repr__(self) -> str:
        return f"AgentView({self.id!r}, free={self.free})"


@dataclass(frozen=True, slots=True)
class TaskView:
    """A task that is being placed. `gang` is the number of tasks in its job."""

    framework: str
    role: str
    resources: Mapping[str, float]
    gang: int
    priority: int


@dataclass(frozen=True)
class Placement:
    """Chooses among the agents where a task fits. The lowest key wins, and of equals the first."""

    name: str
    rule: str
    """One sentence for the pages, which says where a task goes."""
    key: Callable[[AgentView, TaskView], float] | None = None
    """None draws an agent at random."""
    ignores_task: bool = False
    """The key depends on the agent alone, so agents can be kept in its order."""
    fills: bool = False
    """A task never raises its agent's key, so the next goes there too for as long as it fits."""
    levels: bool = False
    """A task never lowers its agent's key, so a wide job spreads over agents like water."""
    digest: str = ""
    """Of a plug-in's source."""


PLACEMENTS: Registry[Placement] = Registry("placement")

NO_TASK = TaskView("", "", {}, 1, 0)
"""What a placement that ignores the task is given."""


def add_placement(placement: Placement) -> Placement:
    return PLACEMENTS.add(placement.name, placement)


def same_for_all(agent: AgentView, task: TaskView) -> float:
    return 0.0


def least_room(agent: AgentView, task: TaskView) -> float:
    return agent.room


def most_room(agent: AgentView, task: TaskView) -> float:
    return -agent.room


_GOES = "A task goes to {} where it fits."
add_placement(Placement("first", _GOES.format("the first agent"), same_for_all, True, fills=True))
add_placement(Placement("pack", _GOES.format("the fullest agent"), least_room, True, fills=True))
add_placement(Placement("spread", _GOES.format("the emptiest agent"), most_room, True, levels=True))
add_placement(Placement("random", _GOES.format("a random one of the agents")))
