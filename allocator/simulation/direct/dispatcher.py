"""A round of direct scheduling: what is done with each candidate, in four steps."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, Protocol

from allocator.engine.cluster import Cluster
from allocator.scenario.model import AllocatorSettings
from allocator.simulation.direct.occupancy import Occupancy
from allocator.simulation.direct.ranking import Ranking
from allocator.simulation.direct.trial import Trial
from allocator.simulation.events import NEVER, moment
from allocator.simulation.workload import Assignment, Batch

Decision = Literal["started", "backfilled", "evicted_for", "head", "held_back", "cannot_start"]


class Jobs(Protocol):
    """What the round acts through."""

    def start(self, batch: Batch, assignments: Sequence[Assignment]) -> None: ...

    def evict(self, victim: Batch, by: Batch) -> None: ...


@dataclass
class Head:
    """The job that others must not delay, and the time in nanoseconds at which it could start."""

    job: Batch
    time: int
    future: Trial
    """The cluster at that time."""


def expected_end(batch: Batch, start: int) -> int:
    end = start + moment(batch.job.estimate)
    return end if end < NEVER else NEVER


def victim_order(running: Batch) -> tuple[int, int, int]:
    """Lowest priority first, then latest start, then youngest."""
    return running.job.spec.priority, -running.start, -running.order


class Dispatcher(ABC):
    """The rules. A subclass says only how candidates, victims and ends are found."""

    def __init__(
        self,
        settings: AllocatorSettings,
        cluster: Cluster,
        occupancy: Occupancy,
        ranking: Ranking,
        jobs: Jobs,
    ) -> None:
        self.settings = settings
        self.cluster = cluster
        self.occupancy = occupancy
        self.ranking = ranking
        self.head: Head | None = None
        """That of the round under way, or of the last one."""
        self.reclaims = settings.unused_guarantees == "reclaim"
        self.inactive: set[str] = set()
        """Frameworks, whose jobs are no candidates."""
        self.seed = cluster.config.seed, 0
        """The run's seed and the number of starts. Random choices depend on it alone, so they stay
        the same until a job starts."""
        self._jobs = jobs
        self._now = 0
        self._evicted_at_this_instant: set[int] = set()

    def take_over_from(self, other: "Dispatcher") -> None:
        """Carry on with what the rules remember from one round to the next."""
        self.head, self.inactive = other.head, other.inactive
        self.seed, self._now = other.seed, other._now
        self._evicted_at_this_instant = other._evicted_at_this_instant

    @abstractmethod
    def candidates(self, previous_head: Batch | None) -> Iterator[tuple[Batch, bool]]:
        """Each next candidate, and whether it is guaranteed. Hopeless ones may be left out."""

    @abstractmethod
    def victims(self, trial: Trial) -> Iterator[Batch]:
        """Each time, the first running job that the trial's job may evict, as the trial stands."""

    @abstractmethod
    def by_expected_end(self) -> Iterable[Batch]: ...

    @abstractmethod
    def is_fragmented(self) -> bool:
        """Whether a waiting job has no space, though all that is free would hold it in sum."""

    def trial(self, job: Batch) -> Trial:
        return Trial(job, self.occupancy)

    def run_round(self) -> None:
        if self.cluster.now > self._now:
            self._now, self._evicted_at_this_instant = self.cluster.now, set()
        previous, self.head = self.head, None
        self.ranking.refresh(self.seed)
        for job, guaranteed in self.candidates(previous.job if previous else None):
            self.consider(job, guaranteed)

    def consider(self, job: Batch, guaranteed: bool) -> Decision:
        if self.head and not (guaranteed and job.role != self.head.job.role):
            backfills = self.settings.blocked == "backfill" and self.backfill(job, self.head)
            return "backfilled" if backfills else "held_back"
        if self.start_if_possible(job):
            return "started"
        if self.evict_for(job):
            self.start_if_possible(job)
            return "evicted_for"
        is_first = not self.head and self.settings.blocked != "skip"
        if is_first and not self.occupancy.limit_in_the_way(job):
            self.head = self.reserve_for(job)
            return "head" if self.head else "cannot_start"
        return "cannot_start"

    def start_of(self, job: Batch) -> list[Assignment] | None:
        return self.occupancy.start_of(job, self.seed)

    def start_if_possible(self, job: Batch) -> bool:
        if assignments := self.start_of(job):
            self._start(job, assignments)
        return bool(assignments)

    def backfill(self, job: Batch, head: Head) -> bool:
        """Start a job that is held back, if that does not delay the head."""
        if not (assignments := self.start_of(job)):
            return False
        if expected_end(job, self._now) > head.time:
            head.future.post(job, assignments, 1)
            is_harmless = head.future.can_start(self.seed)
            head.future.post(job, assignments, -1)
            if not is_harmless:
                return False
        self._start(job, assignments)
        return True

    def may_evict(self, trial: Trial, running: Batch) -> bool:
        job, quota = trial.job, trial.occupancy.quota
        outranks = running.job.spec.priority < job.job.spec.priority and not job.evictions
        has_cause = (self.settings.preempt and outranks) or (
            self.reclaims and quota.may_reclaim(job, running)
        )
        return has_cause and quota.is_exposed(running, job)

    def evict_for(self, job: Batch) -> bool:
        if not (self.reclaims or self.settings.preempt) or self.has_evicted(job):
            return False
        if not (victims := self.choose_victims(self.trial(job))):
            return False
        self._evicted_at_this_instant.add(job.order)
        for victim in victims:
            if self.head and expected_end(victim, victim.start) > self.head.time:
                self.head.future.take_away(victim)
            self._jobs.evict(victim, job)
        return True

    def has_evicted(self, job: Batch) -> bool:
        """At this instant. A job may do so only once."""
        return job.order in self._evicted_at_this_instant

    def choose_victims(self, trial: Trial) -> list[Batch]:
        """Take jobs away until there is room, then put back those that made no difference."""
        taken = []
        for victim in self.victims(trial):
            trial.take_away(victim)
            taken.append(victim)
            if trial.can_start(self.seed):
                break
        else:
            return []
        needed = []
        for victim in reversed(taken):
            trial.put_back(victim)
            if not trial.can_start(self.seed):
                trial.take_away(victim)
                needed.append(victim)
        return needed

    def reserve_for(self, job: Batch) -> Head | None:
        """The earliest time at which it could start, were running jobs to keep their estimates."""
        future, now = self.trial(job), self._now
        for time, ending in groupby(
            self.by_expected_end(), lambda running: max(expected_end(running, running.start), now)
        ):
            if time == NEVER:
                break
            for running in ending:
                future.take_away(running)
            if future.can_start(self.seed):
                return Head(job, time, future)
        return None

    def _start(self, job: Batch, assignments: Sequence[Assignment]) -> None:
        if self.head:
            # A draft shows the present wherever it has no entry of its own, so it goes first.
            self.head.future.post(job, assignments, 1)
            if expected_end(job, self._now) <= self.head.time:
                self.head.future.post(job, assignments, -1)
        self.seed = self.seed[0], self.seed[1] + 1
        self._jobs.start(job, assignments)
        self.ranking.refresh(self.seed)

    # What a subclass may keep indexes by.

    @abstractmethod
    def note_waiting(self, batch: Batch, sign: int) -> None:
        """A job has become a candidate or, with a `sign` of -1, has started or been given up."""

    @abstractmethod
    def note_running(self, batch: Batch, sign: int) -> None: ...

    @abstractmethod
    def note_operation(self) -> None:
        """Agents, frameworks, weights or quota have changed."""
