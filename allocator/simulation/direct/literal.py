"""The direct round as the rules state it, recomputing all it needs: the fast round's reference."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from allocator.resources.quantities import covers
from allocator.simulation.direct.dispatcher import Dispatcher, expected_end, victim_order
from allocator.simulation.direct.quota import size_of_job
from allocator.simulation.direct.ranking import Node
from allocator.simulation.direct.trial import Trial
from allocator.simulation.workload import Batch


class LiteralDispatcher(Dispatcher):
    @cached_property
    def waiting(self) -> dict[Batch, None]:
        return {}

    @cached_property
    def running(self) -> dict[Batch, None]:
        return {}

    def note_waiting(self, batch: Batch, sign: int) -> None:
        _note(self.waiting, batch, sign)

    def note_running(self, batch: Batch, sign: int) -> None:
        _note(self.running, batch, sign)

    def note_operation(self) -> None:
        """Nothing is kept that could go out of date."""

    def candidates(self, previous_head: Batch | None) -> Iterator[tuple[Batch, bool]]:
        candidates = self._of_active_frameworks()
        while candidates:
            guaranteed = [job for job in candidates if self.occupancy.quota.is_guaranteed(job)]
            kept = guaranteed or candidates
            highest = max(job.job.spec.priority for job in kept)
            kept = [job for job in kept if job.job.spec.priority == highest]
            job = previous_head if previous_head and previous_head in kept else self._by_rank(kept)
            candidates.remove(job)
            yield job, bool(guaranteed)

    def _by_rank(self, kept: list[Batch], depth: int = 0) -> Batch:
        """Go down the tree by the lowest key, or at a tie by the oldest job."""
        below: defaultdict[Node, list[Batch]] = defaultdict(list)
        for job in sorted(kept, key=lambda job: job.order):
            below[self.ranking.leaves[job.workload].lineage[depth]].append(job)
        child = min(below, key=self.ranking.key) if len(below) > 1 else next(iter(below))
        return below[child][0] if child.workload else self._by_rank(below[child], depth + 1)

    def victims(self, trial: Trial) -> Iterator[Batch]:
        running = sorted(self.running, key=victim_order)
        while victim := next((each for each in running if self.may_evict(trial, each)), None):
            running.remove(victim)
            yield victim

    def by_expected_end(self) -> list[Batch]:
        return sorted(self.running, key=lambda batch: expected_end(batch, batch.start))

    def is_fragmented(self) -> bool:
        sites = self.occupancy.sites
        free = sites.free_in_all()
        return any(
            covers(free, size_of_job(job)) and sites.place(job, self.seed) is None
            for job in self._of_active_frameworks()
        )

    def _of_active_frameworks(self) -> list[Batch]:
        return [job for job in self.waiting if job.workload.framework not in self.inactive]


def _note(batches: dict[Batch, None], batch: Batch, sign: int) -> None:
    if sign > 0:
        batches[batch] = None
    else:
        del batches[batch]
