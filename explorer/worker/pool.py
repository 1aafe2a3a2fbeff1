"""The Celery worker as a child of its supervisor, and the supervisor's handle on it."""

import os
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import psutil


class Pool:
    """Runs `explorer.worker` in a process group of its own, so all of it can be ended."""

    def __init__(self, worker: str, processes: int) -> None:
        self._socket, far_end = socket.socketpair()
        command = [sys.executable, "-P", "-m", "explorer.worker", worker, str(processes)]
        with far_end:
            self._celery = subprocess.Popen(command, stdin=far_end.fileno(), start_new_session=True)

    @property
    def alive(self) -> bool:
        return self._celery.poll() is None

    @property
    def ready(self) -> bool:
        """Whether the worker has said that it listens to the broker."""
        return bool(select.select([self._socket], [], [], 0)[0]) and self.alive

    def process(self, pid: int | None) -> psutil.Process | None:
        """The living process of this pool with that id."""
        with suppress(psutil.Error):
            found = psutil.Process(pid)
            if found.ppid() == self._celery.pid and found.status() != psutil.STATUS_ZOMBIE:
                return found
        return None

    def stop(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._celery.pid, signal.SIGKILL)
        self._celery.wait()
        self._socket.close()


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
