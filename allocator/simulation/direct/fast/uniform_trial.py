"""A trial where all tasks are alike, so that each that starts leaves exactly one place fewer."""

from collections.abc import Sequence

from allocator.simulation.direct.fast.counting_trial import CountingTrial
from allocator.simulation.direct.occupancy import Occupancy
from allocator.simulation.direct.quota import size_of_job
from allocator.simulation.workload import Assignment, Batch


class UniformTrial(CountingTrial):
    def __init__(self, job: Batch, present: Occupancy, places: int) -> None:
        self.job, self.places, self._gang = job, places, job.gang
        self._has_all = self._count_decides = True
        self._has_quota = bool(present.quota.used)
        self.occupancy = present.draft() if self._has_quota else present

    @property
    def spare(self) -> int:
        """The places that its job would leave."""
        return self.places - self._gang

    def post(self, batch: Batch, assignments: Sequence[Assignment], sign: int) -> None:
        self.places -= sign * batch.gang
        if self._has_quota:
            self.occupancy.quota.charge(batch.role, size_of_job(batch), sign)

    def can_start(self, seed: object) -> bool:
        return self.places >= self._gang and (not self._has_quota or super().can_start(seed))
