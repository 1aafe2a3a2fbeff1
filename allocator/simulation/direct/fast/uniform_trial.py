"""Trials where all tasks are alike, as in a supercomputer's log, which counts only processors.

Then each task that starts leaves exactly one place fewer, wherever it goes. So whether a job has
space is a matter of one number, however many agents it would span.
"""

from collections.abc import Sequence

from allocator.resources.kinds import RESERVED, REVOCABLE, SOURCED
from allocator.simulation.direct.fast.counting_trial import NO_TASKS, CountingTrial
from allocator.simulation.direct.fast.queues import Queues
from allocator.simulation.direct.occupancy import Occupancy
from allocator.simulation.direct.quota import size_of_job
from allocator.simulation.placing.site_index import UNRESTRICTED, SiteIndex
from allocator.simulation.placing.sites import fit
from allocator.simulation.workload import Assignment, Batch

ANY_NUMBER = 2**62


def uniform_places(sites: SiteIndex, queues: Queues) -> int | None:
    """How many more tasks fit, or None unless all tasks are alike and may run anywhere."""
    if len(queues.demands) != 1 or sites.traits & (RESERVED | REVOCABLE | SOURCED):
        return None
    if any(sites.restrictions_of(queue.example) != UNRESTRICTED for queue in queues):
        return None
    if any(s.cards or s.overdrawn is not None or not s.agent.active for s in sites.sites.values()):
        return None
    example = queues.all[0].example
    found = (fit(example, site, NO_TASKS, ANY_NUMBER) for site in sites.sites.values())
    return sum(assignment.tasks for assignment in found if assignment)


class UniformTrial(CountingTrial):
    def __init__(self, job: Batch, present: Occupancy, places: int) -> None:
        self.job, self.places, self._gang = job, places, job.job.spec.gang
        self._has_all = self._count_decides = True
        self._has_quota = bool(present.quota.used)
        self.occupancy = present.draft() if self._has_quota else present

    def post(self, batch: Batch, assignments: Sequence[Assignment], sign: int) -> None:
        self.places -= sign * batch.job.spec.gang
        if self._has_quota:
            self.occupancy.quota.charge(batch.role, size_of_job(batch), sign)
