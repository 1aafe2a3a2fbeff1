"""Putting jobs in the queue, and taking them out again."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import groupby
from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from rest_framework.exceptions import APIException

from explorer.jobs.broker import wake_workers
from explorer.jobs.models import ACTIVE, Job, Status

WAITING_AGAIN = {"status": Status.QUEUED, "progress": 0, "stage": "", "started": None}


class QueueFull(APIException):
    status_code = 429
    default_code = "queue_full"


@transaction.atomic
def submit(*jobs: Job) -> None:
    """Stores and queues all of the jobs, or none."""
    new = [job for job in jobs if job.pk is None]
    check_room(Counter(job.background for job in new))
    insert(new)
    transaction.on_commit(partial(wake_workers, len(jobs)), robust=True)


def insert(jobs: list[Job]) -> None:
    """Django cannot bulk-create a subclass, but it can the rows that all kinds share."""
    shared = Job.objects.bulk_create(
        Job(kind=job._meta.label_lower, background=job.background, exclusive=job.exclusive)
        for job in jobs
    )
    for job, row in zip(jobs, shared, strict=True):
        job.pk = job.id = row.pk
        job.kind, job.created = row.kind, row.created
        job._state.adding, job._state.db = False, DEFAULT_DB_ALIAS
    for kind, alike in groupby(jobs, type):
        insert_own_columns(kind, alike)


def insert_own_columns(kind: type[Job], jobs: Iterable[Job]) -> None:
    """In one statement. Saving a sweep's points one by one would keep SQLite locked for seconds."""
    database = connections[DEFAULT_DB_ALIAS]
    quoted, fields = database.ops.quote_name, kind._meta.local_concrete_fields
    columns = ", ".join(quoted(str(field.column)) for field in fields)
    places = ", ".join(["%s"] * len(fields))
    rows = [[f.get_db_prep_save(f.pre_save(job, True), database) for f in fields] for job in jobs]
    with database.cursor() as cursor:
        table = quoted(kind._meta.db_table)
        cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({places})", rows)


@transaction.atomic
def cancel(jobs: Job | QuerySet[Any]) -> int:
    """Ends those that are queued or running, at once; their processes stop soon after."""
    return (
        locked_rows(jobs).filter(status__in=ACTIVE).update(status=Status.CANCELLED, finished=Now())
    )


@transaction.atomic
def retry(jobs: Job | QuerySet[Any]) -> int:
    """Queues again those that failed or were cancelled."""
    ended = locked_rows(jobs).filter(status__in=[Status.FAILED, Status.CANCELLED])
    check_room(Counter(ended.values_list("background", flat=True)))
    count = ended.update(**WAITING_AGAIN, error="", finished=None, losses=0)
    transaction.on_commit(partial(wake_workers, count), robust=True)
    return count


def locked_rows(jobs: Job | QuerySet[Any]) -> QuerySet[Job]:
    """Rows of the shared table alone, where a condition and its UPDATE are one statement.

    Several are locked in order of id, as a deletion locks them, so that the two cannot deadlock.
    """
    if isinstance(jobs, Job):
        return Job.objects.filter(pk=jobs.pk)
    rows = Job.objects.filter(pk__in=jobs.values("pk"))
    list(rows.order_by("pk").select_for_update().values_list("pk"))
    return rows


def check_room(arriving: Counter[bool]) -> None:
    for background, count in arriving.items():
        limit = settings.BACKGROUND_QUEUE_LIMIT if background else settings.QUEUE_LIMIT
        waiting = Job.objects.filter(status=Status.QUEUED, background=background).count()
        if waiting + count > limit:
            raise QueueFull(
                f"The queue has room for {limit:,} {'sweep points' if background else 'jobs'} "
                f"and holds {waiting:,}. Wait for some to finish, or cancel them."
            )
