"""Which queues are known to have no space, so that a round need not try them again."""

from collections import defaultdict
from collections.abc import Hashable

from allocator.resources import Quantities
from allocator.simulation.bitsets import Bits, bits_of
from allocator.simulation.direct.fast.queues import Queues
from allocator.simulation.placing.site_index import UNRESTRICTED, SiteIndex
from allocator.simulation.workload import Batch


class SpaceSets:
    """One job that finds no space rules out every job that is at least as large, and as
    restricted. They stay ruled out until some agent has grown enough to hold one of their tasks.
    """

    def __init__(self, sites: SiteIndex, queues: Queues) -> None:
        self._sites, self._queues = sites, queues
        self._without: Bits = 0
        self._traits = -1
        self._positions: dict[Hashable, list[int]] = {}
        self._alike: dict[Hashable, Bits] = {}

    def without_space(self) -> Bits:
        sites = self._sites
        if sites.grown:
            if self._without:
                largest = largest_amounts([s.amounts for a in sites.grown if (s := sites.get(a))])
                self._without &= self._queues.too_large(self._queues.tasks, largest)
            sites.grown.clear()
        return self._without

    def too_large_in_sum(self) -> Bits:
        return self._queues.too_large(self._queues.sizes, self._sites.free_in_all())

    def rule_out(self, job: Batch) -> None:
        self.without_space()
        self._without |= self.fail_with(job)

    def reopen(self, queues: Bits = -1) -> None:
        self._without &= ~queues

    def fail_with(self, job: Batch) -> Bits:
        """The queues that have no space wherever this job has none."""
        if depends_on_order(job):
            return 0
        larger, restrictions = self._queues.at_least_as_large(job), self._sites.restrictions_of(job)
        return larger if restrictions == UNRESTRICTED else larger & self._restricted_like(job)

    def fit_with(self, job: Batch) -> Bits:
        """The queues that have space wherever this job has."""
        if depends_on_order(job):
            return 1 << self._queues.of(job).position
        return self._queues.at_most_as_large(job) & self._restricted_like(job)

    def _restricted_like(self, job: Batch) -> Bits:
        sites = self._sites
        if self._traits != sites.traits:
            self._traits, self._positions, self._alike = sites.traits, defaultdict(list), {}
            for queue in self._queues:
                self._positions[sites.restrictions_of(queue.example)].append(queue.position)
        key = sites.restrictions_of(job)
        if key not in self._alike:
            self._alike[key] = bits_of(self._positions[key])
        return self._alike[key]


def depends_on_order(job: Batch) -> bool:
    """With caps on two attributes, where a gang's first tasks go decides if the rest fit."""
    return job.gang > 1 and len(job.job.spec.max_per) > 1


def largest_amounts(several: list[Quantities]) -> Quantities:
    if len(several) == 1:
        return several[0]
    largest: Quantities = {}
    for amounts in several:
        for name, amount in amounts.items():
            largest[name] = max(amount, largest.get(name, 0))
    return largest
