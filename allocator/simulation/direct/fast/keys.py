"""The sorter's keys as columns over the queues, one for each level of the tree."""

from collections import defaultdict

from allocator.simulation.bitsets import Bits, Column, first_of, sortable
from allocator.simulation.direct.fast.queues import Queues
from allocator.simulation.direct.ranking import Node, Ranking


class KeyColumns:
    """At each depth, a queue's value is the key of its ancestor there.

    A key is worked out only when it is out of date and is needed to choose between siblings.
    """

    def __init__(self, ranking: Ranking, queues: Queues) -> None:
        self.all_equal = ranking.has_no_keys
        self._ranking, self._queues = ranking, queues
        self._columns: defaultdict[int, Column] = defaultdict(Column)
        self._values: dict[Node, int] = {}
        self._fresh: dict[int, Bits] = {}

    def forget(self, leaf: Node | None = None) -> None:
        """The keys from this framework up have changed, or with none, all keys."""
        if leaf is None or not self._ranking.is_stable:
            self._fresh.clear()
        else:
            for depth, node in enumerate(leaf.lineage):
                if depth in self._fresh:
                    self._fresh[depth] &= ~self._queues.under(node)

    def at(self, depth: int, among: Bits) -> Column:
        """True at least of the queues in `among`."""
        column, fresh = self._columns[depth], self._fresh.get(depth, 0)
        while stale := among & ~fresh:
            node = self._queues.all[first_of(stale)].lineage[depth]
            under, value = self._queues.under(node), sortable(self._ranking.key(node))
            column.change(under, self._values.get(node, 0), value)
            self._values[node] = value
            fresh |= under
        self._fresh[depth] = fresh
        return column
