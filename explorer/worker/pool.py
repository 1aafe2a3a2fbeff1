"""A supervisor's handle on its Celery worker."""

import os
import signal
import time
from contextlib import suppress
from functools import partial

import psutil

from explorer.worker.celery_worker import run_worker
from explorer.worker.fork_server import FORK_SERVER


class Pool:
    """The Celery worker, in a process group of its own so that all of it can be ended."""

    def __init__(self, worker: str, processes: int) -> None:
        self._celery, self._pipe = FORK_SERVER.fork(partial(run_worker, worker, processes))

    @property
    def alive(self) -> bool:
        return is_alive(self._celery)

    @property
    def ready(self) -> bool:
        """Whether the worker has said that it listens to the broker."""
        return self._pipe.poll() and self.alive

    def process(self, pid: int | None) -> psutil.Process | None:
        """The living process of this pool with that id."""
        with suppress(psutil.Error):
            found = psutil.Process(pid)
            if found.ppid() == self._celery.pid and is_alive(found):
                return found
        return None

    def stop(self) -> None:
        with suppress(psutil.Error):
            self._celery.kill()  # It may be too new to have its group.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._celery.pid, signal.SIGKILL)
        while self.alive:
            time.sleep(0.01)
        self._pipe.close()


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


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
