"""The Celery worker as a child of its supervisor, and the supervisor's handle on it."""

import multiprocessing
import os
import signal
import threading
from contextlib import suppress

import psutil
from django.db import connections

from explorer.jobs.performing import load_performers
from explorer.worker.consuming import consume

FORK, SPAWN = multiprocessing.get_context("fork"), multiprocessing.get_context("spawn")


class Pool:
    """Runs the Celery worker in a process group of its own, so all of it can be ended."""

    def __init__(self, worker: str, processes: int) -> None:
        # A fork need not load Django again, but it would copy the locks that other threads hold.
        context = FORK if threading.active_count() == 1 else SPAWN
        os.environ["PYTHONSAFEPATH"] = "1"  # or a new interpreter would import from this folder
        load_performers()  # once for both processes, since the web server needs the same library
        connections.close_all()  # which two processes cannot share
        self._readiness, far_end = context.Pipe(duplex=False)
        with far_end:
            self._celery = context.Process(target=consume, args=[worker, processes, far_end])
            self._celery.start()

    @property
    def alive(self) -> bool:
        return self._celery.is_alive()

    @property
    def ready(self) -> bool:
        """Whether the worker has said that it listens to the broker."""
        return self._readiness.poll() and self.alive

    def process(self, pid: int | None) -> psutil.Process | None:
        """The living process of this pool with that id."""
        with suppress(psutil.Error):
            found = psutil.Process(pid)
            if found.ppid() == self._celery.pid and found.status() != psutil.STATUS_ZOMBIE:
                return found
        return None

    def stop(self) -> None:
        self._celery.kill()  # by itself first, as it may not have made its group yet
        if group := self._celery.pid:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGKILL)
        self._celery.join()
        self._readiness.close()


def family(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def megabytes(process: psutil.Process) -> float:
    used = 0
    for member in family(process):
        with suppress(psutil.Error):
            used += member.memory_info().rss
    return used / 2**20


def kill(process: psutil.Process) -> None:
    for member in family(process):
        with suppress(psutil.Error):
            member.kill()
