"""Sites where all tasks are alike, as in a supercomputer's log, which counts only processors.

An agent then has a number of slots, and each task takes exactly one, wherever it goes. So whether
a job has space is a matter of one number, however many agents it would span.
"""

from collections import Counter
from collections.abc import Sequence

from allocator.engine.placements import Placement, same_for_all
from allocator.resources import EMPTY, Bundle, Quantities
from allocator.resources.kinds import COUNTABLE, RESERVED, REVOCABLE, SOURCED
from allocator.scenario import Plan
from allocator.scenario.demand import Demand
from allocator.simulation.bitsets import Bits
from allocator.simulation.placing.cards import CARD
from allocator.simulation.placing.site_index import SiteIndex
from allocator.simulation.placing.sites import Site
from allocator.simulation.workload import Assignment, Batch

CHANGES_TO_AGENTS = {"update_agent", "convert", "deactivate_agent"}


def common_demand(plan: Plan) -> Demand | None:
    """What every task asks for, if only its amounts can ever keep a task off an agent."""
    jobs = [job for framework in plan.frameworks for job in framework.all_jobs()]
    demands = {job.demand for job in jobs}
    if len(demands) != 1 or any(job.spec.constraints or job.spec.max_per for job in jobs):
        return None
    if any(each.executor or any(each.constraints.values()) for each in plan.frameworks):
        return None
    if any(event.call in CHANGES_TO_AGENTS for event in plan.events):
        return None
    if not all(agent.active for agent in plan.agents):
        return None
    (demand,) = demands
    amounts = demand.quantities
    has_only_amounts = amounts and demand.is_simple and not demand.resources.traits & COUNTABLE
    if not has_only_amounts or amounts.get("gpus", 0) % CARD:
        return None
    kinds = {kind for agent in plan.agents for kind, _ in agent.resources.items()}
    is_plain = not any(kind.traits & (RESERVED | REVOCABLE | SOURCED) for kind in kinds)
    takes_members = any(kind.name in amounts and not kind.scalar for kind in kinds)
    return demand if is_plain and not takes_members else None


class Multiples(dict[int, Bundle]):
    """By a number of tasks, what they hold. Each is made once, and so measured and printed once."""

    def __init__(self, each: Bundle) -> None:
        self._each = each

    def __missing__(self, tasks: int) -> Bundle:
        self[tasks] = Bundle.of((kind, amount * tasks) for kind, amount in self._each.items())
        return self[tasks]


class SlotIndex(SiteIndex):
    """Starting and stopping a job only counts slots. A site is brought up to date when it is read.

    Invariant: `places` is the sum of the free slots, `_open` has the positions with any, and
    `_sites` is true of every position that is not in `_recounted`.
    """

    def __init__(
        self, placement: Placement, largest: Quantities, agents: Sequence[str], demand: Demand
    ) -> None:
        super().__init__(placement, largest, agents, Counter())
        self.places = 0
        self._demand = demand
        self._open: Bits = 0
        self._free_slots = [0] * len(agents)
        self._positions = {agent: position for position, agent in enumerate(agents)}
        self._recounted: set[int] = set()
        self._held = Multiples(demand.resources)
        self._assignments: dict[tuple[int, int], Assignment] = {}  # At most one for each slot.
        self._fills_in_order = placement.key is same_for_all and placement.fills

    @property
    def sites(self) -> dict[str, Site]:
        while self._recounted:
            agent, position = self._sites[self.agents[self._recounted.pop()]][:2]
            used = self.places_in(agent.total.quantities) - self._free_slots[position]
            self._sites[agent.id] = Site(agent, position, agent.total - self._held[used])
        return self._sites

    @sites.setter
    def sites(self, sites: dict[str, Site]) -> None:
        self._sites = sites

    def places_in(self, amounts: Quantities) -> int:
        return min([amounts.get(name, 0) // each for name, each in self._demand.quantities.items()])

    def put(self, site: Site, grown: bool) -> None:
        super().put(site, grown)
        self._set_slots(site.agent.id, self.places_in(site.free.quantities))

    def drop(self, agent: str) -> None:
        self._set_slots(agent, 0)
        super().drop(agent)

    def post(self, batch: Batch, assignments: Sequence[Assignment], sign: int) -> None:
        self._take_slots(assignments, sign)

    def place(self, batch: Batch, seed: object) -> list[Assignment] | None:
        left = batch.gang
        if left > self.places:
            return None
        if not self._fills_in_order:
            return super().place(batch, seed)
        assignments, rest, made = [], self._open, self._assignments
        while left:
            first = rest & -rest
            position = first.bit_length() - 1
            free = self._free_slots[position]
            tasks = free if free < left else left
            if (key := (position, tasks)) not in made:
                made[key] = Assignment(self.agents[position], tasks, self._held[tasks])
            assignments.append(made[key])
            left -= tasks
            rest ^= first
        return assignments

    def _set_slots(self, agent: str, slots: int) -> None:
        fewer = self._free_slots[self._positions[agent]] - slots
        self._take_slots([Assignment(agent, fewer, EMPTY)], 1)

    def _take_slots(self, assignments: Sequence[Assignment], sign: int) -> None:
        free_slots, positions = self._free_slots, self._positions
        recounted, stale = self._recounted, self._stale
        for each in assignments:
            position, taken = positions[each.agent], sign * each.tasks
            before = free_slots[position]
            free_slots[position] = before - taken
            self.places -= taken
            if (before > 0) != (before > taken):
                self._open ^= 1 << position
            recounted.add(position)
            stale.add(position)
