"""Waiting jobs, in queues of like ones, and sets of those queues by what their jobs ask for."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property

from sortedcontainers import SortedList

from allocator.resources import Quantities
from allocator.scenario import Job
from allocator.simulation.bitsets import Bits, Column, span
from allocator.simulation.direct.quota import size_of_job
from allocator.simulation.direct.ranking import Node, Ranking
from allocator.simulation.placing.site_index import constraints_of
from allocator.simulation.workload import Batch, Workload

SETS_KEPT = 512


class JobQueue:
    """The jobs of one framework and role that differ only in age, duration and history."""

    def __init__(self, position: int, example: Batch, leaf: Node) -> None:
        self.position = position
        self.example = example
        self.lineage = leaf.lineage
        self.oldest: int | None = None
        """The first of `ages`."""

    @cached_property
    def ages(self) -> SortedList[int]:
        """The `order` of each that waits."""
        return SortedList()

    @cached_property
    def estimates(self) -> SortedList[float]:
        """Kept only for backfill."""
        return SortedList()


class FixedColumn:
    """A number for each queue that never changes, so the answers to queries can be kept."""

    def __init__(self, values: Sequence[int]) -> None:
        self.values = sorted(set(values))
        self.ranks = Column(bisect_left(self.values, value) for value in values)
        self._all = span(0, len(values))
        self._from_rank: dict[int, Bits] = {}

    def at_least(self, value: int) -> Bits:
        return self._from(bisect_left(self.values, value))

    def above(self, value: int) -> Bits:
        return self._from(bisect_right(self.values, value))

    def _from(self, rank: int) -> Bits:
        found = self._from_rank.get(rank)
        if found is None:
            if len(self._from_rank) == SETS_KEPT:
                self._from_rank.clear()
            found = self._from_rank[rank] = self.ranks.at_least(rank, self._all)
        return found


class Queues:
    """Every queue that the run will need, in the order of the tree, so that a node's are a span.

    Invariant: `waiting` has the queues that are not empty, and `ages` the age of the first in each.
    """

    def __init__(
        self, ranking: Ranking, jobs: Iterable[tuple[Workload, Job]], keeps_estimates: bool
    ) -> None:
        examples: defaultdict[Workload, dict[Hashable, Batch]] = defaultdict(dict)
        for workload, job in jobs:
            batch = Batch(job, workload, job.number, 1, 0.0)
            examples[workload].setdefault(_likeness(batch), batch)
        self.all: list[JobQueue] = []
        self._by_likeness: dict[Hashable, JobQueue] = {}
        self._spans: dict[Node, tuple[int, int]] = {}
        self.branching: defaultdict[int, Bits] = defaultdict(int)
        """By depth, the queues whose ancestor there has more than one framework below it."""
        self._lay_out(ranking.root, examples)
        self.waiting: Bits = 0
        self.ages = Column()
        self.by_age: dict[int, Batch] = {}
        self._keeps_estimates = keeps_estimates
        batches = [queue.example for queue in self.all]
        self._latest: tuple[Batch, JobQueue] | None = None
        self.priorities = FixedColumn([batch.job.spec.priority for batch in batches])
        self.gangs = FixedColumn([batch.gang for batch in batches])
        self.tasks = _columns([batch.job.demand.quantities for batch in batches])
        self.sizes = _columns([size_of_job(batch) for batch in batches])

    def of(self, batch: Batch) -> JobQueue:
        # One job is asked about several times in a row.
        if not self._latest or batch is not self._latest[0]:
            self._latest = batch, self._by_likeness[_likeness(batch)]
        return self._latest[1]

    def under(self, node: Node) -> Bits:
        return span(*self._spans[node])

    def note(self, batch: Batch, sign: int) -> None:
        queue = self.of(batch)
        ages, age, bit = queue.ages, batch.order, 1 << queue.position
        before = after = queue.oldest
        if sign > 0:
            ages.add(age)
            self.by_age[age] = batch
            if before is None or age < before:
                after = age
        else:
            ages.remove(age)
            del self.by_age[age]
            if age == before:
                after = ages[0] if ages else None
        if self._keeps_estimates:
            (queue.estimates.add if sign > 0 else queue.estimates.remove)(batch.job.estimate)
        if before != after:
            queue.oldest = after
            self.ages.change(bit, before or 0, after or 0)
            if before is None or after is None:
                self.waiting ^= bit

    def too_large(self, columns: dict[str, FixedColumn], amounts: Quantities) -> Bits:
        """The queues whose `tasks` or `sizes` these amounts do not cover."""
        found = 0
        for name, column in columns.items():
            found |= column.above(amounts.get(name, 0))
        return found

    def at_least_as_large(self, batch: Batch) -> Bits:
        """In their number of tasks, and in every resource of a task."""
        found = self.gangs.at_least(batch.gang)
        for name, amount in batch.job.demand.quantities.items():
            found &= self.tasks[name].at_least(amount)
        return found

    def at_most_as_large(self, batch: Batch) -> Bits:
        larger = self.too_large(self.tasks, batch.job.demand.quantities)
        return ~(larger | self.gangs.above(batch.gang))

    def _lay_out(self, node: Node, examples: dict[Workload, dict[Hashable, Batch]]) -> int:
        """Returns how many frameworks with jobs are at or below the node."""
        first, own = len(self.all), examples.get(node.workload, {}) if node.workload else {}
        for likeness, example in own.items():
            self._by_likeness[likeness] = queue = JobQueue(len(self.all), example, node)
            self.all.append(queue)
        frameworks = bool(own) + sum(self._lay_out(child, examples) for child in node.children)
        self._spans[node] = first, len(self.all)
        if frameworks > 1:
            self.branching[node.depth] |= self.under(node)
        return frameworks

    def __iter__(self) -> Iterator[JobQueue]:
        return iter(self.all)


def _likeness(batch: Batch) -> Hashable:
    job = batch.job
    own_count = bool(job.spec.max_per) and (job.entry,)
    constraints = bool(job.spec.constraints) and constraints_of(batch)
    return batch.workload, job.demand, job.spec.gang, job.spec.priority, constraints, own_count


def _columns(amounts: list[Quantities]) -> dict[str, FixedColumn]:
    names = dict.fromkeys(name for each in amounts for name in each)
    return {name: FixedColumn([each.get(name, 0) for each in amounts]) for name in names}
