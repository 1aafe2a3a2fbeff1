"""The run that a worker's process was last asked about, paused where that question left it."""

from datetime import datetime
from functools import lru_cache

from allocator.analysis.checkpoint import Checkpoint
from explorer.jobs.broker import MEGABYTES_KEPT
from explorer.runs.models import Run


def checkpoint_of(run: Run) -> Checkpoint:
    return _checkpoint_of(run.pk, run.finished)


@lru_cache(maxsize=1)
def _checkpoint_of(pk: int, finished: datetime | None) -> Checkpoint:
    """A deleted run's id may be given again, but not its time of finishing."""
    return Checkpoint(Run.objects.get(pk=pk).load_as_run(), MEGABYTES_KEPT)
