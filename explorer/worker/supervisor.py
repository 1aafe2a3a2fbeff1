"""Watches over one Celery worker from outside it, using only the database.

Being another process, it sends heartbeats and enforces limits in the middle of a long round.
"""

import logging
import secrets
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

import psutil
from django.conf import settings
from django.db import connection
from django.db.models.functions import Now

from allocator.errors import InputError
from explorer.database.disk_space import make_room
from explorer.database.faults import DATABASE_FAULTS
from explorer.jobs.broker import wake_workers
from explorer.jobs.claims import claimable, recover, release
from explorer.jobs.models import Job, Status, Worker
from explorer.worker.pool import Pool, kill, megabytes

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.5
CANCEL_GRACE_SECONDS = 3
BROKER_RETRY_SECONDS = 3
START_SECONDS = 15
# Unanswered wake-ups before a worker is replaced: idle, and with running jobs that would restart.
UNANSWERED_WHEN_IDLE, UNANSWERED_WHEN_BUSY = 8, 30


def supervise(
    processes: int,
    when_ready: Callable[[], None],
    stop: threading.Event,
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """Keeps a worker going until `stop` is set. `meanwhile` is called while the worker starts."""
    supervisor = Supervisor(processes)
    try:
        meanwhile()
        give_up = time.monotonic() + START_SECONDS
        while not supervisor.pool.ready and supervisor.pool.alive and time.monotonic() < give_up:
            if stop.wait(0.02):
                return
        if not supervisor.pool.alive:
            raise InputError("The worker could not start. The lines above say why.")
        if not supervisor.pool.ready:
            logger.warning("The worker has not reached its broker yet. Jobs wait until it does.")
        supervisor.tick()
        when_ready()
        while not stop.wait(TICK_SECONDS):
            supervisor.tick()
    finally:
        supervisor.stop()


def worker_on_this_host() -> bool:
    return Worker.objects.alive().filter(name__endswith=f"@{socket.gethostname()}").exists()


class Supervisor:
    def __init__(self, processes: int) -> None:
        self.name = f"{secrets.token_hex(6)}@{socket.gethostname()}"
        self.processes = processes
        self.pool = Pool(self.name, processes)
        self._connected_since: float | None = None
        self._next_wake = self._next_recovery = 0.0
        self._unanswered: Counter[tuple[int, int]] = Counter()
        self._first_seen: dict[tuple[int, int, str], float] = {}

    def tick(self) -> None:
        if not self.pool.alive:
            self.replace_pool("ended")
        make_room()
        try:
            self._connected_since = self._connected_since or time.monotonic()
            self.send_heartbeat()
            held = self.watch_own_jobs()
            self.recover_lost_jobs(time.monotonic() - self._connected_since)
            self.wake_idle_processes(self.processes - held)
            if self.ignores_messages(held):
                self.replace_pool("takes no jobs")
                self.release_own_jobs()
        except DATABASE_FAULTS as error:
            if self._next_wake < time.monotonic():
                logger.warning("Waiting for the database: %s", error)
                self._next_wake = time.monotonic() + BROKER_RETRY_SECONDS
            self._connected_since = None
            connection.close()

    def stop(self) -> None:
        """Ends the worker at once. Its jobs go back to the queue."""
        self.pool.stop()
        with suppress(*DATABASE_FAULTS):
            self.release_own_jobs()
            Worker.objects.filter(name=self.name).delete()

    def send_heartbeat(self) -> None:
        if self.pool.ready and not Worker.objects.filter(name=self.name).update(heartbeat=Now()):
            Worker.objects.create(name=self.name, heartbeat=Now())

    def watch_own_jobs(self) -> int:
        now, earlier = time.monotonic(), self._first_seen
        self._first_seen = {}
        for job in Job.objects.filter(worker=self.name, pid__isnull=False):
            state = (job.pk, job.attempt, job.status)
            self._first_seen[state] = earlier.get(state, now)
            if process := self.pool.process(job.pid):
                stop_if_due(job, process, now - self._first_seen[state])
            else:
                recover(job)
        return len(self._first_seen)

    def recover_lost_jobs(self, seconds_connected: float) -> None:
        # After an outage of the database every worker looks dead, until its next heartbeat.
        if seconds_connected < settings.WORKER_SILENCE_SECONDS / 3:
            return
        if time.monotonic() < self._next_recovery:  # These queries cost more than a tick's others.
            return
        self._next_recovery = time.monotonic() + settings.WORKER_SILENCE_SECONDS / 5
        alive = Worker.objects.alive().values("name")
        held = Job.objects.filter(pid__isnull=False).exclude(worker=self.name)
        for job in held.exclude(worker__in=alive):
            recover(job)
        if (dead := Worker.objects.exclude(name__in=alive)).exists():
            dead.delete()

    def wake_idle_processes(self, idle: int) -> None:
        """Makes up for messages that were lost or never sent, with one for each idle process."""
        if time.monotonic() < self._next_wake:
            return
        waiting = list(claimable().values_list("pk", "attempt")[: max(idle, 0)])
        if not waiting or not self.pool.ready:
            self._unanswered.clear()
        elif wake_workers(len(waiting)):
            self._unanswered = Counter({waiting[0]: self._unanswered[waiting[0]] + 1})
        else:
            self._unanswered.clear()
            self._next_wake = time.monotonic() + BROKER_RETRY_SECONDS

    def ignores_messages(self, held: int) -> bool:
        """Whether idle processes keep ignoring messages that the broker accepts.

        A process killed while it was idle takes a lock of the pool with it, and after a long
        outage Celery waits up to 30 s before it connects again.
        """
        return self._unanswered.total() >= (UNANSWERED_WHEN_BUSY if held else UNANSWERED_WHEN_IDLE)

    def replace_pool(self, why: str) -> None:
        logger.warning("The Celery worker %s; starting another.", why)
        self.pool.stop()
        self.pool = Pool(self.name, self.processes)
        self._unanswered.clear()

    def release_own_jobs(self) -> None:
        for job in Job.objects.filter(worker=self.name, pid__isnull=False):
            release(job)


def stop_if_due(job: Job, process: psutil.Process, seconds_in_status: float) -> None:
    if job.status != Status.RUNNING:
        if seconds_in_status > CANCEL_GRACE_SECONDS:
            kill(process)
            release(job)
    elif limit := limit_passed(process, seconds_in_status):
        # Killed first: a process that saw its job fail would go idle, and die with the pool's lock.
        kill(process)
        job.fail(f"It passed the {limit}, and was stopped.")
        release(job)


def limit_passed(process: psutil.Process, seconds: float) -> str | None:
    if seconds > settings.JOB_SECONDS:
        return f"time limit of {settings.JOB_SECONDS:,} s (OFFERSCOPE_JOB_SECONDS)"
    if megabytes(process) > settings.JOB_MEGABYTES:
        return f"memory limit of {settings.JOB_MEGABYTES:,} MB (OFFERSCOPE_JOB_MEGABYTES)"
    return None
