"""The direct round, with the indexes that tell it which candidates are worth a turn."""

from collections.abc import Iterable, Iterator

from sortedcontainers import SortedList

from allocator.engine.cluster import Cluster
from allocator.resources.lineage import top_of
from allocator.scenario import Job
from allocator.scenario.model import AllocatorSettings
from allocator.simulation.bitsets import Bits, first_of
from allocator.simulation.direct.dispatcher import Decision, Dispatcher, Head, Jobs, expected_end
from allocator.simulation.direct.fast.candidates import Candidates
from allocator.simulation.direct.fast.counting_trial import CountingTrial
from allocator.simulation.direct.fast.keys import KeyColumns
from allocator.simulation.direct.fast.queues import Queues
from allocator.simulation.direct.fast.quota_sets import QuotaSets
from allocator.simulation.direct.fast.reclaimable import Reclaimable
from allocator.simulation.direct.fast.space import SpaceSets
from allocator.simulation.direct.fast.uniform_trial import UniformTrial
from allocator.simulation.direct.fast.victims import VictimIndex
from allocator.simulation.direct.occupancy import Occupancy
from allocator.simulation.direct.ranking import Ranking
from allocator.simulation.direct.trial import Trial
from allocator.simulation.events import NEVER, moment
from allocator.simulation.placing.site_index import SiteIndex
from allocator.simulation.placing.slot_index import SlotIndex
from allocator.simulation.workload import Assignment, Batch, Workload

LONG_SEARCH = 12
"""Victims taken away for each task of a job."""


class FastDispatcher(Dispatcher):
    """A queue is *viable* unless it is certain that a turn would do nothing for any job in it."""

    def __init__(
        self,
        settings: AllocatorSettings,
        cluster: Cluster,
        occupancy: Occupancy,
        ranking: Ranking,
        jobs: Jobs,
        planned: Iterable[tuple[Workload, Job]],
    ) -> None:
        super().__init__(settings, cluster, occupancy, ranking, jobs)
        assert isinstance(occupancy.sites, SiteIndex)
        self._sites = occupancy.sites
        self._queues = Queues(ranking, planned, settings.blocked == "backfill")
        self._keys = KeyColumns(ranking, self._queues)
        self._space = SpaceSets(self._sites, self._queues)
        self._quota = QuotaSets(occupancy, ranking, self._queues)
        self._victims = VictimIndex(occupancy) if self.reclaims or settings.preempt else None
        self._ends: SortedList[tuple[int, int, Batch]] = SortedList()
        self._inactive: Bits = 0
        self._failed: Bits = 0
        """Queues that have had a turn in vain, with nothing started since."""
        self._never_head: Bits = 0
        """Queues that would lack space even once every job with an estimate had ended."""
        self._reclaimable: Reclaimable | None = None
        """Made once a search for victims has proved long."""
        self._from_outsiders: Bits = 0
        """Queues whose jobs can evict only by reclaiming from other top-level roles."""
        self._slots = self._sites if isinstance(self._sites, SlotIndex) else None
        self._last_trial: CountingTrial | None = None
        self._only_delays_head = False

    def note_waiting(self, batch: Batch, sign: int) -> None:
        self._queues.note(batch, sign)

    def note_running(self, batch: Batch, sign: int) -> None:
        leaves = [batch.workload]
        if batch.workload.executor:  # It may be held in another of the framework's roles.
            leaves = self.ranking.workloads_of[batch.workload.framework]
        for workload in leaves:
            self._keys.forget(self.ranking.leaves[workload])
            self._quota.note_use(workload.role)
            if self._victims:
                self._victims.note_use(workload.role)
        if self._victims:
            self._victims.note(batch, sign)
        if self._reclaimable:
            self._reclaimable.note(batch)
        if self.settings.blocked != "skip":
            end = expected_end(batch, batch.start)
            (self._ends.add if sign > 0 else self._ends.remove)((end, batch.order, batch))
            if end == NEVER and (sign < 0 or batch.workload.executor):
                self._never_head = 0
        if sign < 0 and batch.job.spec.max_per:
            self._space.reopen(self._queues.under(self.ranking.leaves[batch.workload]))

    def note_operation(self) -> None:
        self._sites.forget_agents()
        self._space.reopen()
        self._keys.forget()
        self._quota = QuotaSets(self.occupancy, self.ranking, self._queues)
        if self._victims:
            self._victims.note_new_quota()
            self._reclaimable, self._from_outsiders = None, self._evict_only_outsiders()
        self._never_head = self._inactive = 0
        for framework in self.inactive:
            for workload in self.ranking.workloads_of[framework]:
                self._inactive |= self._queues.under(self.ranking.leaves[workload])

    def candidates(self, previous_head: Batch | None) -> Iterator[tuple[Batch, bool]]:
        queues, self._failed = self._queues, 0
        if not (among := queues.waiting & ~self._inactive):
            return
        head = previous_head
        if head and (
            queues.by_age.get(head.order) is not head or head.workload.framework in self.inactive
        ):
            head = None
        if not (viable := self._viable(among)) and not head:
            return
        if len(queues.by_age) == 1:  # As on a quiet cluster. There is then no order to work out.
            oldest = queues.all[first_of(among)].ages[0]
            yield queues.by_age[oldest], bool(among & self._quota.guaranteed)
            return
        if not self.ranking.is_stable:
            self._keys.forget()
        candidates = Candidates(queues, self._keys, among, head)
        while found := candidates.take(viable, self._quota.guaranteed):
            yield found
            viable = self._viable(candidates.remaining)

    def consider(self, job: Batch, guaranteed: bool) -> Decision:
        self._only_delays_head = False
        decision = super().consider(job, guaranteed)
        if decision in ("started", "backfilled", "evicted_for"):
            self._failed = 0
        elif self._fares_like_its_queue(job):
            self._failed |= 1 << self._queues.of(job).position
        return decision

    def start_of(self, job: Batch) -> list[Assignment] | None:
        if self._without_space() >> self._queues.of(job).position & 1:
            return None
        assignments = super().start_of(job)
        self._only_delays_head = bool(assignments)
        if not assignments and self.trial(job).lacks_space:
            self._space.rule_out(job)
        return assignments

    def backfill(self, job: Batch, head: Head) -> bool:
        """Where places can be counted, a job that would delay the head need not be placed."""
        if (
            isinstance(head.future, UniformTrial)
            and expected_end(job, self.cluster.now) > head.time
        ):
            self._only_delays_head = True
            if job.gang > head.future.spare:
                return False
        return super().backfill(job, head)

    def trial(self, job: Batch) -> CountingTrial:
        if self._slots:
            self._last_trial = UniformTrial(job, self.occupancy, self._slots.places)
        else:
            self._last_trial = CountingTrial(job, self.occupancy, self._sites.traits)
        return self._last_trial

    def evict_for(self, job: Batch) -> bool:
        is_possible = self._victims and self._may_evict() >> self._queues.of(job).position & 1
        if not is_possible or self.has_evicted(job):
            return False
        if super().evict_for(job):
            return True
        is_plain = not (self.occupancy.quota.guarantees or job.evictions)
        may_be_head = self.settings.blocked != "skip" and not self.head
        if is_plain and not may_be_head and self._last_trial and self._last_trial.lacks_space:
            # A larger job of no higher priority has no more victims to choose from.
            lower = ~self._queues.priorities.above(job.job.spec.priority)
            self._failed |= self._space.fail_with(job) & lower
        return False

    def victims(self, trial: Trial) -> Iterator[Batch]:
        assert self._victims
        job, victims = trial.job, self._victims
        from_outsiders = self._from_outsiders >> self._queues.of(job).position & 1
        if from_outsiders and self._reclaimable:
            yield from self._reclaimable.victims_for(job, self._space.fail_with(job))
            return
        below = None if self.reclaims else job.job.spec.priority
        for count, victim in enumerate(victims.in_order(trial, self.may_evict, below)):
            if from_outsiders and count == LONG_SEARCH * job.gang:
                self._reclaimable = Reclaimable(self.occupancy, self._sites, victims, self._queues)
            yield victim

    def by_expected_end(self) -> Iterator[Batch]:
        return (batch for _, _, batch in self._ends)

    def reserve_for(self, job: Batch) -> Head | None:
        if self._never_head >> self._queues.of(job).position & 1:
            return None
        head = super().reserve_for(job)
        if not head and self._last_trial and self._last_trial.lacks_space:
            self._never_head |= self._space.fail_with(job)
        return head

    def is_fragmented(self) -> bool:
        queues = self._queues
        waiting = queues.waiting & ~self._inactive
        undecided = waiting and waiting & ~self._space.too_large_in_sum()
        while undecided and not undecided & self._without_space():
            job = queues.all[first_of(queues.gangs.ranks.highest(undecided)[0])].example
            if not self.has_space(job):
                self._space.rule_out(job)
                return True
            undecided &= ~self._space.fit_with(job)
        return bool(undecided)

    def has_space(self, job: Batch) -> bool:
        if job.job.spec.max_per:
            return self._sites.place(job, self.seed) is not None
        return not self.trial(job).lacks_space

    def _viable(self, among: Bits) -> Bits:
        quota, settings, head = self._quota, self.settings, self.head
        quota.catch_up()
        among &= ~self._failed
        may_start = among & ~quota.limited & ~self._without_space()
        if may_start and not self._slots:
            may_start &= ~self._space.too_large_in_sum()
        if may_start and self.occupancy.keeps_guarantees:
            may_start &= ~quota.kept_out(self._sites.traits)
        viable = may_start | among & self._may_evict() if self._victims else may_start
        if head:
            own = self._queues.under(self.ranking.leaves[head.job.workload].lineage[-2])
            viable &= quota.guaranteed & ~own
            return viable | may_start if settings.blocked == "backfill" else viable
        if settings.blocked != "skip":
            viable |= among & ~quota.limited & ~self._never_head
        return viable

    def _without_space(self) -> Bits:
        if self._slots:
            return self._queues.gangs.above(self._slots.places)
        return self._space.without_space()

    def _may_evict(self) -> Bits:
        assert self._victims
        victims, found = self._victims, 0
        victims.catch_up()
        if self.reclaims and victims.priorities:
            found = self._quota.guaranteed
            if found and self._reclaimable:
                found &= ~(self._reclaimable.out_of_reach() & self._from_outsiders)
        if self.settings.preempt and victims.priorities:
            found |= self._queues.priorities.above(victims.priorities[0])
        return found

    def _evict_only_outsiders(self) -> Bits:
        queues, found = self._queues, 0
        preempts = self.settings.preempt and len(queues.priorities.values) > 1
        if preempts or any(workload.executor for workload in self.ranking.leaves):
            return 0
        guaranteed = self.occupancy.quota.guarantees.keys() & self.ranking.roles.keys()
        nested = {top_of(path) for path in self.occupancy.quota.guarantees if "/" in path}
        for top in guaranteed - nested:
            found |= 0 if "/" in top else queues.under(self.ranking.roles[top])
        return found

    def _fares_like_its_queue(self, job: Batch) -> bool:
        """Whether the others would fail as it did. Only their history and estimates differ."""
        if self._only_delays_head and self.head:
            shortest = self._queues.of(job).estimates[0]
            return self.cluster.now + moment(shortest) > self.head.time
        return not (self.has_evicted(job) or (job.evictions and self.settings.preempt))
