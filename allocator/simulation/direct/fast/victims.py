"""Running jobs in the order of eviction, without those that their own guarantee protects."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from typing import TypeAlias

from sortedcontainers import SortedList

from allocator.resources.lineage import lineage, top_of
from allocator.simulation.direct.dispatcher import victim_order
from allocator.simulation.direct.occupancy import Occupancy
from allocator.simulation.direct.quota import size_of_job
from allocator.simulation.direct.trial import Trial
from allocator.simulation.workload import Batch

Place: TypeAlias = tuple[int, int, int]


class RunningGroup:
    """The running jobs of one role that use the same resources. All are exposed, or none."""

    def __init__(self, role: str, names: frozenset[str]) -> None:
        self.role = role
        self.names = dict.fromkeys(names, 0)
        self.jobs: SortedList[tuple[Place, Batch]] = SortedList()
        self.listed: tuple[Place, RunningGroup] | None = None
        self.guard = ""
        """The lowest role at or above its own that has a guarantee."""


class VictimIndex:
    """Invariant, once caught up: `exposed` lists, by its first job, each group that its guard does
    not protect. Only a job that is under the same guard can evict from any other.
    """

    def __init__(self, occupancy: Occupancy) -> None:
        self._occupancy = occupancy
        self._groups: dict[tuple[str, frozenset[str]], RunningGroup] = {}
        self.guarded_by: defaultdict[str, list[RunningGroup]] = defaultdict(list)
        self.by_top: defaultdict[str, list[RunningGroup]] = defaultdict(list)
        self.exposed: SortedList[tuple[Place, RunningGroup]] = SortedList()
        self.priorities: SortedList[int] = SortedList()
        self._stale_groups: set[RunningGroup] = set()
        self._stale_guards: set[str] = set()

    def note(self, batch: Batch, sign: int) -> None:
        key = batch.role, frozenset(batch.job.demand.quantities)
        if key not in self._groups:
            self._groups[key] = RunningGroup(*key)
            self.by_top[top_of(batch.role)].append(self._groups[key])
            self._guard(self._groups[key])
        group = self._groups[key]
        (group.jobs.add if sign > 0 else group.jobs.remove)((victim_order(batch), batch))
        (self.priorities.add if sign > 0 else self.priorities.remove)(batch.job.spec.priority)
        self._stale_groups.add(group)
        self.note_use(batch.role)

    def note_use(self, role: str) -> None:
        self._stale_guards.update(lineage(role))

    def note_new_quota(self) -> None:
        self.guarded_by.clear()
        for group in self._groups.values():
            self._guard(group)

    def catch_up(self) -> None:
        quota, changed, self._stale_groups = self._occupancy.quota, self._stale_groups, set()
        for guard in self._stale_guards:
            changed.update(self.guarded_by.get(guard, ()))
        self._stale_guards.clear()
        for group in changed:
            is_exposed = group.jobs and not quota.within(group.guard, group.names, running=True)
            entry = (group.jobs[0][0], group) if is_exposed else None
            if group.listed and entry != group.listed:
                self.exposed.remove(group.listed)
                group.listed = None
        for group in changed:
            if group.jobs and not (group.listed or quota.within(group.guard, group.names, True)):
                group.listed = group.jobs[0][0], group
                self.exposed.add(group.listed)

    def in_order(
        self, trial: Trial, may_evict: Callable[[Trial, Batch], bool], below: int | None
    ) -> Iterator[Batch]:
        """Each time the first that may be evicted. `below` bounds their priority.

        Taking a job away never exposes another. It can only bring the waiting job within one more
        of its guarantees, and then the groups that were passed over are looked at again.
        """
        roles, size = lineage(trial.job.role), size_of_job(trial.job)
        heap = [
            (group.jobs[0][0], 0, group)
            for role in roles
            for group in self.guarded_by.get(role, ())
            if group.jobs and not group.listed
        ]
        heap.sort()
        listed, passed = iter(self.exposed), []
        upcoming = next(listed, None)
        claims = [trial.occupancy.quota.within(role, size) for role in roles]
        while heap or upcoming:
            if upcoming and not (heap and heap[0][0] < upcoming[0]):
                entry, upcoming = (upcoming[0], 0, upcoming[1]), next(listed, None)
            else:
                entry = heappop(heap)
            (priority, _, _), index, group = entry
            if below is not None and priority >= below:
                return
            if not may_evict(trial, victim := group.jobs[index][1]):
                passed.append(entry)
                continue
            yield victim
            if index + 1 < len(group.jobs):
                heappush(heap, (group.jobs[index + 1][0], index + 1, group))
            if passed and lineage(victim.role)[-1] == roles[-1]:
                before, claims = (
                    claims,
                    [trial.occupancy.quota.within(role, size) for role in roles],
                )
                while passed and claims != before:
                    heappush(heap, passed.pop())

    def _guard(self, group: RunningGroup) -> None:
        guarantees = self._occupancy.quota.guarantees
        group.guard = next((role for role in lineage(group.role) if role in guarantees), "")
        self.guarded_by[group.guard].append(group)
        self._stale_groups.add(group)
