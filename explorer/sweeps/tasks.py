"""Moves a search on, once the points of its last step have ended."""

import time

from explorer.jobs.models import Status
from explorer.jobs.performing import Progress, performs
from explorer.sweeps import queueing
from explorer.sweeps.models import SearchStep

POLL_SECONDS = 0.1


@performs(SearchStep)
def take_step(step: SearchStep, progress: Progress) -> None:
    """It is queued behind those points, so it waits only for any that other workers still have."""
    while step.sweep.own_runs().filter(status=Status.RUNNING).exists():
        progress(0, 1)
        time.sleep(POLL_SECONDS)
    with step.finishing():
        queueing.advance(step.sweep)
