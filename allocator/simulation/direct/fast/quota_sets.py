"""Which queues are guaranteed, and which a limit or a kept guarantee certainly stops."""

from collections import defaultdict
from functools import reduce
from operator import or_

from allocator.resources.kinds import RESERVED, REVOCABLE
from allocator.resources.lineage import lineage
from allocator.simulation.bitsets import Bits
from allocator.simulation.direct.fast.queues import Queues
from allocator.simulation.direct.occupancy import Occupancy
from allocator.simulation.direct.ranking import Ranking


class ByRole:
    """A set of queues to which each role adds some of its own. Roles of one depth share none."""

    def __init__(self) -> None:
        self._by_depth: dict[int, Bits] = {}

    def set(self, depth: int, own: Bits, chosen: Bits) -> None:
        self._by_depth[depth] = self._by_depth.get(depth, 0) & ~own | own & chosen

    @property
    def all(self) -> Bits:
        return reduce(or_, self._by_depth.values(), 0)


class QuotaSets:
    """Cost: a few operations on sets for each role whose use has changed."""

    def __init__(self, occupancy: Occupancy, ranking: Ranking, queues: Queues) -> None:
        self._occupancy, self._ranking, self._queues = occupancy, ranking, queues
        self.guaranteed: Bits = 0
        self.limited: Bits = 0
        self._guaranteed, self._limited = ByRole(), ByRole()
        self._covered: defaultdict[str, ByRole] = defaultdict(ByRole)
        self._short: defaultdict[str, ByRole] = defaultdict(ByRole)
        self._stale = set(occupancy.quota.used)

    def note_use(self, role: str) -> None:
        if self._occupancy.quota.used:
            self._stale.update(lineage(role))

    def catch_up(self) -> None:
        if self._stale:
            for path in self._stale.intersection(self._ranking.roles):
                self._update(path)
            self._stale.clear()
            self.guaranteed, self.limited = self._guaranteed.all, self._limited.all

    def kept_out(self, traits: int) -> Bits:
        """Under `keep`, a job must fit in what is spare, or lower its own role's need."""
        quota, found = self._occupancy.quota, 0
        if traits & (RESERVED | REVOCABLE):  # It might take those, which are not kept.
            return 0
        for name in quota.need[""].keys() & self._queues.sizes.keys():
            spare = quota.spare(name)
            excused = (self._short if spare > 0 else self._covered)[name].all
            found |= self._queues.sizes[name].above(max(spare, 0)) & ~excused
        return found

    def _update(self, path: str) -> None:
        quota, node, sizes = self._occupancy.quota, self._ranking.roles[path], self._queues.sizes
        if path not in quota.guarantees and path not in quota.limits:
            return
        own, used = self._queues.under(node), quota.used[path]
        named = too_large = 0
        for name, guarantee in quota.guarantees.get(path, {}).items():
            if name in sizes:
                short = guarantee - used.get(name, 0)
                beyond = sizes[name].above(max(short, 0))
                named, too_large = named | sizes[name].above(0), too_large | beyond
                if self._occupancy.keeps_guarantees:
                    self._covered[name].set(node.depth, own, ~beyond)
                    self._short[name].set(node.depth, own, own if short > 0 else 0)
        self._guaranteed.set(node.depth, own, named & ~too_large)
        if not self._occupancy.owners:  # A job might run on reservations, at no charge.
            too_large = 0
            for name, limit in quota.limits.get(path, {}).items():
                if name in sizes:
                    too_large |= sizes[name].above(max(limit - used.get(name, 0), 0))
            self._limited.set(node.depth, own, too_large)
