"""What happens inside a worker's process: one job, from its claim to its end."""

import logging
import time
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from django.apps import apps
from django.core.exceptions import ObjectDoesNotExist
from django.db import connection
from django.utils.module_loading import autodiscover_modules
from rest_framework.exceptions import APIException

from allocator.errors import InputError
from explorer.database.faults import (
    DATABASE_FAULTS,
    DISK_FULL,
    breaks_foreign_key,
    is_disk_full,
    retry_until_connected,
)
from explorer.database.packing import storable
from explorer.jobs.claims import claim_next, recover, release
from explorer.jobs.models import Job, Superseded

logger = logging.getLogger(__name__)

PROGRESS_SECONDS = 0.25


class Progress:
    """Call it with (done, total) as often as you like. It raises once the job is cancelled."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._due = 0.0

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() >= self._due:
            self._write(progress=min(done / total, 1) if total else 0)

    def stage(self, name: str) -> "Progress":
        """Names the work that starts now, and counts its progress from zero."""
        self._write(stage=storable(name[:200]), progress=0)
        return self

    def _write(self, **fields: object) -> None:
        try:
            if not self._job.while_running().update(**fields):
                raise Superseded
        except DATABASE_FAULTS:
            connection.close()  # the work goes on; only its result needs the database
        self._due = time.monotonic() + PROGRESS_SECONDS


Kind = TypeVar("Kind", bound=Job)
Performer = Callable[[Kind, Progress], None]

PERFORMERS: dict[str, Performer[Any]] = {}


def performs(kind: type[Kind]) -> Callable[[Performer[Kind]], Performer[Kind]]:
    """Registers the function that does a kind of job. It ends `with job.finishing():`."""

    def register(performer: Performer[Kind]) -> Performer[Kind]:
        PERFORMERS[kind._meta.label_lower] = performer
        return performer

    return register


@cache
def load_performers() -> None:
    """Imports every app's `tasks`, which commands such as `backup` need not wait for."""
    autodiscover_modules("tasks")


def perform_next(worker: str) -> bool:
    """Performs the most urgent job that waits. False if none does."""
    load_performers()
    claim = retry_until_connected(lambda: claim_next(worker))
    if claim is None:
        return False
    try:
        job = apps.get_model(claim.kind).objects.get(pk=claim.pk, attempt=claim.attempt)
        PERFORMERS[claim.kind](job, Progress(claim))
        claim.fail("The job ended without a result.")  # a finished job is no longer running
    except Superseded:
        pass
    except Exception as error:
        record_failure(claim, error)
    retry_until_connected(lambda: release(claim))
    return True


def record_failure(job: Job, error: Exception) -> None:
    if isinstance(error, DATABASE_FAULTS) and not is_disk_full(error):
        logger.warning("Job %s lost the database and will start again: %s", job.pk, error)
        retry_until_connected(lambda: recover(job))
    else:
        why = reason(job, error)
        retry_until_connected(lambda: job.fail(why))


def reason(job: Job, error: Exception) -> str:
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, InputError | APIException):
        return str(error)
    if isinstance(error, MemoryError):
        return "The worker's machine ran out of memory."
    if isinstance(error, ObjectDoesNotExist) or breaks_foreign_key(error):
        return "Something that it needed was deleted."
    logger.error("Job %s failed", job.pk, exc_info=error)
    return f"A fault in Offerscope ({error!r:.300}). The worker's log has the details."
