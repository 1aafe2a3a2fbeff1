"""What a view needs in order to keep large work out of the web process, and to report on it.

`explorer/webserver/` does the rest. Where that is not in use, as in a worker, these do nothing.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

REPORT_SECONDS = 0.25

_in_web_process = ContextVar("in_web_process", default=False)


class TooMuchForWebProcess(BaseException):
    """Not an `Exception`, so that it passes Django's and DRF's handlers on its way out."""

    def __init__(self, subject: str) -> None:
        self.subject = subject


@contextmanager
def in_web_process() -> Iterator[None]:
    token = _in_web_process.set(True)
    try:
        yield
    finally:
        _in_web_process.reset(token)


def leave_web_process(subject: str) -> None:
    """Has this GET request start again in a request process. Call it before opening anything large.

    Requests with the same `subject`, such as "run 12", go to the same process and share its caches.
    """
    if _in_web_process.get():
        raise TooMuchForWebProcess(subject)


class RequestProgress:
    """Like a job's `Progress`, for the request that is being answered."""

    def __init__(self) -> None:
        self.report: Callable[[str, float], None] = lambda stage, done: None
        self._stage = ""
        self._due = 0.0

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() >= self._due:
            self.report(self._stage, min(done / total, 1) if total else 0)
            self._due = time.monotonic() + REPORT_SECONDS

    def stage(self, name: str) -> "RequestProgress":
        self._stage = name[:200]
        self.report(self._stage, 0)
        return self


request_progress = RequestProgress()
