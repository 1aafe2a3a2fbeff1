"""Starts the Celery worker and the request processes by forking, so that Django is loaded once.

Forking the command's own process would copy its database connection, and the locks that its
other threads hold. So it forks once, before it has either, and that copy does all later forking.
"""

import gc
import os
import signal
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import NoReturn

import django
import psutil
from django.urls import get_resolver

from allocator.engine import relax_garbage_collector
from allocator.scenario import Scenario

PID_BYTES = 4


class ForkServer:
    """The command's handle on that copy."""

    def __init__(self) -> None:
        self._lock = threading.Lock()

    def start(self, *private: socket.socket) -> None:
        """For after Django's set-up, and before any thread or query. No child gets `private`."""
        _preload()
        # Only the command holds the writing end, so a read returns when the command is gone.
        self._lifeline, writing_end = os.pipe()
        self._orders, far_end = socket.socketpair()
        with far_end:
            if not os.fork():
                os.close(writing_end)
                for each in (self._orders, *private):
                    each.close()
                _exit_after(_serve, far_end)

    def fork(self, work: Callable[[Connection], None]) -> tuple[psutil.Process, Connection]:
        """Calls `work` in a new process, with the other end of the pipe that is returned.

        The process leads a process group, all of which is killed if the command dies.
        """
        pipe, far_end = Pipe()
        with self._lock, far_end:
            try:
                pid = self._order(far_end)
            except (ConnectionError, EOFError):
                self._replace()
                pid = self._order(far_end)
        process = psutil.Process(pid)
        pipe.send(work)
        return process, pipe

    def _order(self, pipe: Connection) -> int:
        socket.send_fds(self._orders, [b"!"], [pipe.fileno(), self._lifeline])
        if not (reply := self._orders.recv(PID_BYTES, socket.MSG_WAITALL)):
            raise EOFError
        return int.from_bytes(reply)

    def _replace(self) -> None:
        """It is too late to fork, so this one has to load everything anew."""
        self._orders.close()
        self._orders, far_end = socket.socketpair()
        with far_end:
            subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=far_end.fileno())


def load_views() -> None:
    """Imports every view and compiles every route, which a first request would otherwise do."""
    get_resolver().reverse_dict  # noqa: B018


def _preload() -> None:
    """What each child would otherwise do for itself."""
    from explorer.jobs.performing import load_performers  # only after Django's set-up

    load_performers()
    Scenario.model_rebuild()


def _serve(orders: socket.socket) -> None:
    """Forks for each order, until the command has ended."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the command, which ends the rest.
    signal.signal(signal.SIGCHLD, lambda *_: _reap())
    gc.freeze()  # so that the children go on sharing what has been loaded
    with suppress(ConnectionError):
        while descriptors := socket.recv_fds(orders, 1, 2)[1]:
            if not (pid := os.fork()):
                orders.close()
                _exit_after(_work, *descriptors)
            for each in descriptors:
                os.close(each)
            orders.sendall(pid.to_bytes(PID_BYTES))


def _reap() -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _work(descriptor: int, lifeline: int) -> None:
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    threading.Thread(target=_end_with_command, args=[lifeline], daemon=True).start()
    pipe = Connection(descriptor)
    try:
        work = pipe.recv()
    except EOFError:
        return
    work(pipe)


def _end_with_command(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


def _exit_after(work: Callable[..., None], *arguments: object) -> NoReturn:
    """A fork must never return into the code of the process that it copied."""
    try:
        work(*arguments)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


FORK_SERVER = ForkServer()

if __name__ == "__main__":
    relax_garbage_collector()
    django.setup()
    _preload()
    load_views()
    _serve(socket.socket(fileno=os.dup(sys.stdin.fileno())))
