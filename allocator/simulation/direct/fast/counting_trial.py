"""A trial that counts the places for its job's tasks, and so seldom has to place them."""

from collections import Counter
from collections.abc import Sequence

from allocator.resources.kinds import RESERVED, REVOCABLE, SOURCED
from allocator.simulation.direct.occupancy import Occupancy
from allocator.simulation.direct.quota import size_of_job
from allocator.simulation.direct.trial import Trial
from allocator.simulation.placing.sites import Site, fit
from allocator.simulation.workload import Assignment, Batch, TaskCounts

NO_TASKS: TaskCounts = Counter()


class CountingTrial(Trial):
    """Invariant: `_places` has, for some agents, how many tasks fit there if `max_per` counts
    none as running. If `_has_all`, no task fits on any other.
    """

    def __init__(self, job: Batch, present: Occupancy, traits: int) -> None:
        super().__init__(job, present)
        self._gang = job.gang
        self._places: dict[str, int] = {}
        self.places = 0
        self._has_all = True
        for site in present.sites.candidates(job):
            self._count(site)
            if self.places >= self._gang:
                self._has_all = False
                break
        is_charge_fixed = not (traits & (RESERVED | REVOCABLE | SOURCED) or job.workload.executor)
        self._count_decides = not job.job.spec.max_per and (
            is_charge_fixed or not present.quota.used
        )

    def post(self, batch: Batch, assignments: Sequence[Assignment], sign: int) -> None:
        super().post(batch, assignments, sign)
        for assignment in assignments:
            self._count(self.occupancy.sites.sites[assignment.agent])

    @property
    def lacks_space(self) -> bool:
        return self._has_all and self.places < self._gang

    def can_start(self, seed: object) -> bool:
        if self.lacks_space:
            return False
        if self.places < self._gang or not self._count_decides:
            return super().can_start(seed)
        occupancy, job = self.occupancy, self.job
        return not (occupancy.limit_in_the_way(job) or occupancy.kept_from(job, size_of_job(job)))

    def _count(self, site: Site) -> None:
        assignment = fit(self.job, site, NO_TASKS, self._gang)
        places = assignment.tasks if assignment else 0
        self.places += places - self._places.get(site.agent.id, 0)
        self._places[site.agent.id] = places
