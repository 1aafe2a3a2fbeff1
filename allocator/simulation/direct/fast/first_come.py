"""The direct round where only age decides who is next, and only a count whether a job can start.

That is how a supercomputer's log is replayed. Roles then make no difference, so it needs none of
the indexes of `FastDispatcher`, whose upkeep costs more than such a round does.
"""

from bisect import bisect_left, bisect_right, insort
from collections import deque
from collections.abc import Iterator
from typing import TypeAlias

from sortedcontainers import SortedList

from allocator.engine.cluster import Cluster
from allocator.scenario import Plan
from allocator.scenario.model import AllocatorSettings
from allocator.simulation.direct.dispatcher import Dispatcher, Head, Jobs, expected_end
from allocator.simulation.direct.fast.uniform_trial import UniformTrial
from allocator.simulation.direct.occupancy import Occupancy
from allocator.simulation.direct.ranking import Ranking
from allocator.simulation.direct.trial import Trial
from allocator.simulation.events import NEVER, moment
from allocator.simulation.placing.slot_index import SlotIndex
from allocator.simulation.workload import Batch

Waiting: TypeAlias = tuple[int, int, Batch]
"""A job's `order`, its estimate in nanoseconds, and the job."""


def only_age_decides(plan: Plan, ranking: Ranking) -> bool:
    """Whether no key, quota, priority or inactive framework ever bears on a job's turn."""
    priorities = {job.spec.priority for each in plan.frameworks for job in each.all_jobs()}
    return (
        ranking.has_no_keys
        and len(priorities) == 1
        and all(framework.active for framework in plan.frameworks)
        and not any(role.guarantees or role.limits for role in plan.roles.values())
        and not any(event.call in ("set_quota", "deactivate_framework") for event in plan.events)
    )


class Line:
    """The waiting jobs of one width, oldest first. No estimate of theirs is below `shortest`."""

    __slots__ = ("jobs", "shortest")

    def __init__(self) -> None:
        self.jobs: deque[Waiting] = deque()
        self.shortest = NEVER

    def add(self, batch: Batch) -> None:
        estimate = moment(batch.job.estimate)
        if self.jobs and batch.order < self.jobs[-1][0]:
            insort(self.jobs, (batch.order, estimate, batch))
        else:
            self.jobs.append((batch.order, estimate, batch))
        if estimate < self.shortest:
            self.shortest = estimate

    def remove(self, batch: Batch) -> None:
        if self.jobs[0][2] is batch:
            self.jobs.popleft()
        else:
            del self.jobs[bisect_left(self.jobs, (batch.order,))]

    def oldest_within(self, nanoseconds: int) -> Waiting | None:
        """The first that expects to run for no longer than this."""
        shortest = NEVER
        for waiting in self.jobs:
            if waiting[1] <= nanoseconds:
                return waiting
            if waiting[1] < shortest:
                shortest = waiting[1]
        self.shortest = shortest
        return None


class FirstComeDispatcher(Dispatcher):
    """A job's width is its number of tasks. Nothing is ever evicted, so within a round places only
    get fewer, and a job that was passed over need not be looked at again.

    Cost: each turn looks at one job of each width that waits, and to backfill, at the older jobs
    of the widths that hold one short enough.
    """

    def __init__(
        self,
        settings: AllocatorSettings,
        cluster: Cluster,
        occupancy: Occupancy,
        ranking: Ranking,
        jobs: Jobs,
    ) -> None:
        super().__init__(settings, cluster, occupancy, ranking, jobs)
        assert isinstance(occupancy.sites, SlotIndex)
        self._sites, self._blocked = occupancy.sites, settings.blocked
        self._lines: dict[int, Line] = {}
        self._widths: list[int] = []
        """Those of `_lines`, in order."""
        self._ends: SortedList[tuple[int, int, Batch]] = SortedList()
        self._entries: dict[Batch, tuple[int, int, Batch]] = {}
        self._reservation: Head | None = None
        """The last head, until a job stops or the cluster changes."""
        self._scraps = 0
        """How many more tasks would fit, if what agents have beyond their slots were pooled."""

    def note_waiting(self, batch: Batch, sign: int) -> None:
        width = batch.gang
        line = self._lines.get(width)
        if line is None:
            line = self._lines[width] = Line()
            insort(self._widths, width)
        if sign > 0:
            line.add(batch)
            return
        line.remove(batch)
        if not line.jobs:
            del self._lines[width]
            self._widths.remove(width)

    def note_running(self, batch: Batch, sign: int) -> None:
        if self._blocked == "skip":
            return
        if sign > 0:
            entry = self._entries[batch] = expected_end(batch, batch.start), batch.order, batch
            self._ends.add(entry)
        else:
            self._ends.remove(self._entries.pop(batch))
            self._reservation = None

    def note_operation(self) -> None:
        self._reservation = None
        self._scraps = self._sites.places_in(self._sites.free_in_all()) - self._sites.places

    def candidates(self, previous_head: Batch | None) -> Iterator[tuple[Batch, bool]]:
        sites, blocked = self._sites, self._blocked
        widest = NEVER  # A job that can neither start nor be the head rules out all as wide.
        if self._reservation and self._now <= self._reservation.time:
            self.head = self._reservation  # Its turn would come to the same.
        elif previous_head and previous_head.workload.pending:  # Unless its framework has left.
            if previous_head.gang > sites.places:  # Its turn could only make it the head again.
                self.head = self.reserve_for(previous_head)
            else:
                yield previous_head, False
            if not (self.head or previous_head.is_running):
                widest = previous_head.gang - 1
        while not (head := self.head):
            if not (job := self._oldest(sites.places if blocked == "skip" else widest)):
                return
            yield job, False
            if not job.is_running:
                widest = job.gang - 1
        while blocked == "backfill" and sites.places and (job := self._oldest_harmless(head)):
            yield job, False

    def trial(self, job: Batch) -> UniformTrial:
        return UniformTrial(job, self.occupancy, self._sites.places)

    def victims(self, trial: Trial) -> Iterator[Batch]:
        """Nobody has a guarantee to reclaim, or a lower priority."""
        return iter(())

    def by_expected_end(self) -> Iterator[Batch]:
        return (batch for _, _, batch in self._ends)

    def reserve_for(self, job: Batch) -> Head | None:
        places, width, time = self._sites.places, job.gang, self._now
        for end, _, running in self._ends:
            if end > time:
                if places >= width or end == NEVER:
                    break
                time = end
            places += running.gang
        future = UniformTrial(job, self.occupancy, places)
        self._reservation = Head(job, time, future) if places >= width else None
        return self._reservation

    def is_fragmented(self) -> bool:
        if not self._scraps:
            return False
        widths, places = self._widths, self._sites.places
        return bisect_right(widths, places + self._scraps) > bisect_right(widths, places)

    def _oldest(self, widest: int) -> Batch | None:
        oldest = None
        for width in self._widths:
            if width > widest:
                break
            first = self._lines[width].jobs[0]
            if not oldest or first < oldest:
                oldest = first
        return oldest[2] if oldest else None

    def _oldest_harmless(self, head: Head) -> Batch | None:
        """The first job that can start without delaying the head."""
        assert isinstance(head.future, UniformTrial)
        places, spare, time_left = self._sites.places, head.future.spare, head.time - self._now
        oldest = None
        for width in self._widths:
            if width > places:
                break
            line = self._lines[width]
            first: Waiting | None = line.jobs[0]
            if width > spare:
                first = line.oldest_within(time_left) if line.shortest <= time_left else None
            if first and (not oldest or first < oldest):
                oldest = first
        return oldest[2] if oldest else None
