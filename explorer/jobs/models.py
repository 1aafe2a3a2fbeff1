"""The database row is the truth about a job; the broker only wakes workers."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection, models, transaction
from django.db.models.functions import Now
from django.http import FileResponse
from django.utils import timezone

from explorer.database.faults import DATABASE_FAULTS, retry_until_connected
from explorer.database.packing import storable


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)


class Superseded(Exception):
    """This attempt no longer holds its job: it was cancelled, deleted or handed to another."""


class Job(models.Model):
    """What every kind of job shares. A kind is a subclass, and a function that `performs` it."""

    kind = models.CharField(max_length=60, editable=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    stage = models.CharField(max_length=200, blank=True)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    background = models.BooleanField(default=False, help_text="Waits for all ordinary jobs.")
    exclusive = models.BooleanField(default=False, help_text="One at a time on a machine.")

    attempt = models.PositiveIntegerField(default=0)
    losses = models.PositiveIntegerField(default=0, help_text="Attempts that died.")
    worker = models.CharField(max_length=300, blank=True)
    machine = models.CharField(max_length=300, blank=True)
    # Set while a process is in the job, which it may still be for a moment after a cancel.
    pid = models.PositiveIntegerField(null=True, db_index=True)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["status", "background", "id"], name="next_job")]
        constraints = [
            models.UniqueConstraint(
                fields=["machine"],
                condition=models.Q(exclusive=True, pid__isnull=False),
                name="one_exclusive_job_a_machine",
            )
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.kind = self.kind or self._meta.label_lower
        super().save(*args, **kwargs)

    @property
    def active(self) -> bool:
        return self.status in ACTIVE

    def this_attempt(self) -> models.QuerySet["Job"]:
        """The job's row, unless a later attempt has claimed it. Every write goes through this."""
        return Job.objects.filter(pk=self.pk, attempt=self.attempt)

    def while_running(self) -> models.QuerySet["Job"]:
        return self.this_attempt().filter(status=Status.RUNNING)

    def fail(self, error: str) -> bool:
        ended = {"status": Status.FAILED, "finished": Now(), "error": storable(error)}
        return bool(self.while_running().update(**ended))

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """One transaction for the status, the kind's own fields and all that the block writes."""
        retry_until_connected(self.while_running().exists)
        with transaction.atomic():
            done = {"status": Status.DONE, "progress": 1, "stage": "", "pid": None}
            if not self.while_running().update(**done, finished=Now()):
                raise Superseded
            yield
            own = [f for f in self._meta.concrete_fields if f.model is not Job]
            self.save(update_fields=[f.name for f in own if not f.primary_key])


class RequestJob(Job):
    """A large request, whose sender follows it and then fetches its reply.

    A child of the web server performs it, not a worker: an upload may hold secrets, so it must
    reach neither the database nor the broker. It has no `pid`, so supervisors leave it alone.
    """

    KEPT_FOR = timedelta(hours=1)
    SILENCE = timedelta(seconds=90)  # longer than a write may wait for SQLite's lock

    heartbeat = models.DateTimeField(db_default=Now())
    reply_status = models.PositiveSmallIntegerField(null=True)
    reply_type = models.CharField(max_length=100, blank=True)
    reply = models.BinaryField(null=True)

    @classmethod
    def start(cls) -> "RequestJob":
        cls.objects.filter(heartbeat__lt=Now() - cls.KEPT_FOR).defer("reply").delete()
        return cls.objects.create(status=Status.RUNNING, attempt=1, started=timezone.now())

    @classmethod
    def fail_abandoned(cls) -> None:
        """Ends those whose web server has stopped."""
        silent = cls.objects.filter(status=Status.RUNNING, heartbeat__lt=Now() - cls.SILENCE)
        for job in silent.defer("reply"):
            job.fail("The server stopped before it had answered. Send the request again.")

    def report(self, stage: str, progress: float) -> None:
        """Raises once the job is cancelled."""
        try:
            if not self.while_running().update(stage=storable(stage), progress=progress):
                raise Superseded
            RequestJob.objects.filter(pk=self.pk).update(heartbeat=Now())
        except DATABASE_FAULTS:
            connection.close()

    def keep_reply(self, response: FileResponse) -> None:
        self.reply_status, self.reply_type = response.status_code, response["Content-Type"]
        self.reply, self.heartbeat = response.getvalue(), timezone.now()
        response.close()
        with self.finishing():
            pass


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        # By the database's clock, on which machines cannot disagree.
        silence = timedelta(seconds=settings.WORKER_SILENCE_SECONDS)
        return self.filter(heartbeat__gte=Now() - silence)


class Worker(models.Model):
    name = models.CharField(max_length=300, primary_key=True)
    heartbeat = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()
