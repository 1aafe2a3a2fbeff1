"""The web process's handles on its request processes, and the pool of those that are idle."""

import multiprocessing
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from explorer.webserver.answering import answer_requests
from explorer.worker.pool import kill

LARGE_MEGABYTES = 200
USUALLY_IDLE = 3
IDLE_MEGABYTES = 1024  # of open scenarios and runs, beside the one used last
IDLE_SECONDS, BURST_SECONDS = 300, 5  # how long the usual ones are kept, and the others

# Forking the web process itself would copy the locks that its other threads hold.
FORK_SERVER = multiprocessing.get_context("forkserver")


class RequestProcess:
    subject = ""
    """The large scenario or run that it has in its caches, if any."""
    last_asked = ""
    """The subject of its last request. Even a small one is answered sooner where it is open."""
    idle_since = 0.0

    def __init__(self) -> None:
        self.pipe, far_end = FORK_SERVER.Pipe()
        with far_end:
            started = FORK_SERVER.Process(target=answer_requests, args=[far_end], daemon=True)
            started.start()
        self.process = psutil.Process(started.pid)

    def megabytes(self) -> float:
        try:
            return self.process.memory_info().rss / 2**20
        except psutil.Error:
            return 0

    def is_large(self) -> bool:
        return self.megabytes() > LARGE_MEGABYTES

    def stop(self) -> None:
        kill(self.process)
        self.pipe.close()


class RequestPool:
    def __init__(self) -> None:
        self._idle: list[RequestProcess] = []  # the last to be used comes last
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        # Or the fork server would import modules from the current folder.
        os.environ["PYTHONSAFEPATH"] = "1"
        FORK_SERVER.set_forkserver_preload(["explorer.webserver.preload", "explorer.cli"])
        threading.Thread(target=self._trim_periodically, daemon=True).start()

    @contextmanager
    def lend(self, subject: str) -> Iterator[RequestProcess]:
        """The process that has `subject` open, or else any. One that raises is not used again."""
        lent = self._take(subject, subject) or self._take("", subject) or RequestProcess()
        lent.last_asked = subject
        try:
            yield lent
        except BaseException:
            lent.stop()
            raise
        if not lent.pipe.closed:
            lent.idle_since = time.monotonic()
            with self._lock:
                self._idle.append(lent)
                self._trim()

    def _take(self, subject: str, asked: str) -> RequestProcess | None:
        with self._lock:
            for each in sorted(self._idle, key=lambda each: each.last_asked == asked)[::-1]:
                if each.subject == subject:
                    self._idle.remove(each)
                    if not each.pipe.poll():  # an idle one's pipe is readable only if it has died
                        return each
                    each.stop()
        return None

    def _trim_periodically(self) -> None:
        with self.lend(""):  # starts the fork server
            pass
        while True:
            time.sleep(BURST_SECONDS)
            with self._lock:
                self._trim()

    def _trim(self) -> None:
        while self._idle and self._oldest_is_spare():
            self._idle.pop(0).stop()

    def _oldest_is_spare(self) -> bool:
        patience = BURST_SECONDS if len(self._idle) > USUALLY_IDLE else IDLE_SECONDS
        cached = sum(each.megabytes() for each in self._idle[:-1] if each.subject)
        return time.monotonic() - self._idle[0].idle_since > patience or cached > IDLE_MEGABYTES


POOL = RequestPool()
