"""Finds the first agent of a list with room for a task, without trying each full one again."""

from allocator.resources import EMPTY, Bundle, Quantities
from allocator.resources.kinds import SHARED
from allocator.resources.quantities import covers
from allocator.resources.stock import Stock, left_of, take_out
from allocator.scenario.demand import Demand


class FreeResources:
    """What each agent has left, while a run's starting state is placed on it."""

    def __init__(self, totals: dict[str, Bundle]) -> None:
        self._free: dict[str, Bundle | Stock] = dict(totals)
        # For an agent of many kinds: the role that last looked at it, and what that role may use.
        self._usable: dict[str, tuple[str, Stock]] = {}

    def usable(self, agent: str, role: str) -> Bundle | Stock:
        if isinstance(free := self._free[agent], Bundle):
            return free.usable_by(role)
        if agent not in self._usable or self._usable[agent][0] != role:
            self._usable[agent] = role, Stock(free.left.usable_by(role))
        return self._usable[agent][1]

    def lacks(self, agent: str, needed: Bundle) -> Bundle:
        free = self._free[agent]
        return EMPTY if free.contains(needed) else needed - left_of(free)

    def remove(self, agent: str, taken: Bundle) -> None:
        used_up = taken.without(SHARED)
        self._free[agent] = take_out(self._free[agent], used_up)
        if agent in self._usable:
            self._usable[agent][1].remove(used_up)


class FirstFit:
    """Over agents whose free resources only ever shrink, so that what was ruled out stays so.

    For each demand it remembers where the last search from the start ended. For new demands, it
    remembers the most that any one agent had free in each half of the list, each quarter, and so
    on, and passes over a part that has too little.
    """

    def __init__(self, agents: list[str], free: FreeResources, role: str) -> None:
        self.agents = agents
        self._free, self.role = free, role
        self._none_before: dict[Demand, int] = {}
        self._most_free: dict[tuple[int, int], Quantities] = {}

    def find(self, demand: Demand, start: int) -> int | None:
        """The position of the first agent from `start` on in which one such task fits."""
        known = self._none_before.get(demand, 0)
        first, end = max(start, known), len(self.agents)
        # Agents are filled in order, so it is nearly always this one or the next.
        found = next((n for n in range(first, min(first + 2, end)) if self._fits(demand, n)), None)
        if found is None:
            found = self._search(demand, first + 2, 0, end)
        if start <= known:
            self._none_before[demand] = end if found is None else found
        return found

    def _fits(self, demand: Demand, position: int) -> bool:
        return demand.take_many(self._free.usable(self.agents[position], self.role), 1)[0] > 0

    def _search(self, demand: Demand, start: int, low: int, high: int) -> int | None:
        most = self._most_free.get((low, high))
        if max(start, low) >= high or (most is not None and not covers(most, demand.quantities)):
            return None
        if high - low == 1:
            return low if self._fits(demand, low) else None
        middle = (low + high) // 2
        found = self._search(demand, start, low, middle)
        if found is None:
            found = self._search(demand, start, middle, high)
        left, right = self._known_most(low, middle), self._known_most(middle, high)
        if found is None and left is not None and right is not None:
            self._most_free[low, high] = left | {
                name: max(amount, left.get(name, 0)) for name, amount in right.items()
            }
        return found

    def _known_most(self, low: int, high: int) -> Quantities | None:
        if high - low == 1:
            return left_of(self._free.usable(self.agents[low], self.role)).sizes()
        return self._most_free.get((low, high))
