"""What is left on a cluster's agents, and how much of that one task could use."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from allocator.resources import Quantities
from allocator.resources.quantities import minus
from allocator.simulation.agent_history import AgentRow, AgentType

ALWAYS_NEEDED = ("cpus", "mem")


class AgentRoom(NamedTuple):
    free: Quantities
    """Neither allocated nor on offer."""
    usable: Quantities
    """The largest task of any role that would fit."""
    stranded: Quantities
    """Free, but on an agent whose CPUs or memory are all allocated, so that no task can run."""


class ResourceRoom(NamedTuple):
    total: int
    free: int
    stranded: int
    agent: int | None
    """The position of the agent on which one task could take the most of this resource."""
    largest_task: Quantities


def room_on(agent: AgentType, row: AgentRow) -> AgentRoom:
    unallocated = minus(agent.total, row.allocated)
    free = minus(unallocated, row.offered)
    usable = free if row.usable is None else row.usable
    needed = [name for name in ALWAYS_NEEDED if name in agent.total]
    fits = agent.active and all(usable.get(name) for name in needed)
    is_stranded = agent.active and not all(unallocated.get(name) for name in needed)
    return AgentRoom(free, usable if fits else {}, free if is_stranded else {})


def room_by_resource(
    agents: Sequence[tuple[int, int, AgentType, AgentRoom]], resources: Sequence[str]
) -> dict[str, ResourceRoom]:
    """`agents` lists each distinct state once: the first agent in it, and how many are."""
    found = {}
    for name in resources:
        sums: Counter[str] = Counter()
        best, size = None, (0, 0)
        for first, count, agent, room in agents:
            sums["total"] += count * agent.total.get(name, 0)
            if free := room.free.get(name):
                sums["free"] += count * free
                sums["stranded"] += count * bool(room.stranded) * free
                if (most := room.usable.get(name, 0)) and most >= size[0]:
                    beside = most, room.usable.get("cpus", 0) if name != "cpus" else 0
                    if beside > size:
                        best, size = (first, room.usable), beside
        found[name] = ResourceRoom(
            sums["total"], sums["free"], sums["stranded"], *(best or (None, {}))
        )
    return found
