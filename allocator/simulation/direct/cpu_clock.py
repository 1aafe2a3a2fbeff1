"""A clock for rounds that take microseconds."""

from time import perf_counter, thread_time

LONGEST_UNCHECKED = 200e-6
"""Seconds. Another process's turn on the core takes longer."""


class CpuClock:
    """The thread's CPU time, to within `LONGEST_UNCHECKED`. It never goes back.

    Asking for CPU time is a system call, which would be a good part of such a round. So between
    two of those, time that has passed counts as time that was used.
    """

    def __init__(self) -> None:
        self._checked_at, self._cpu_time = perf_counter(), thread_time()
        self._at_check = self._latest = 0.0

    def read(self) -> float:
        now = perf_counter()
        if now - self._checked_at > LONGEST_UNCHECKED:
            before, self._cpu_time, self._checked_at = self._cpu_time, thread_time(), now
            self._at_check = max(self._at_check + self._cpu_time - before, self._latest)
        self._latest = self._at_check + (now - self._checked_at)
        return self._latest
