"""Asking whether one job could start if others were gone."""

from collections.abc import Sequence

from allocator.simulation.direct.occupancy import Occupancy
from allocator.simulation.workload import Assignment, Batch


class Trial:
    """A waiting job, and a draft of the cluster from which running jobs can be taken away."""

    def __init__(self, job: Batch, present: Occupancy) -> None:
        self.job = job
        self.occupancy = present.draft()

    def post(self, batch: Batch, assignments: Sequence[Assignment], sign: int) -> None:
        self.occupancy.post(batch, assignments, sign)

    def take_away(self, running: Batch) -> None:
        self.post(running, running.assignments, -1)

    def put_back(self, running: Batch) -> None:
        self.post(running, running.assignments, 1)

    def can_start(self, seed: object) -> bool:
        return self.occupancy.start_of(self.job, seed) is not None
