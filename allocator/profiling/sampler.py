"""A stack sampler for the calling thread, driven by a timer signal."""

import gc
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, Self

from allocator.profiling.names import code_name, is_comprehension
from allocator.profiling.stacks import Stacks

COLLECTOR = "<garbage collection>"


class Sampler:
    """Samples the code inside `with`, which may be entered many times. Main thread only.

    One sample stands for `interval` seconds of the thread's CPU time. The timer runs on the wall
    clock, since the CPU timers tick too coarsely, so each tick asks how much CPU time has gone by:
    a long call into C gets all its samples, and time lost to other processes gets none.
    """

    def __init__(self, interval: float = 0.001) -> None:
        self.interval = interval
        self.samples = 0
        self._counts: Counter[tuple[CodeType, ...]] = Counter()
        self._base: FrameType | None = None
        self._collecting = False
        self._clock = 0.0
        self._owed = interval / 2
        self._delay = interval

    def __enter__(self) -> Self:
        self._displaced = signal.signal(signal.SIGALRM, self._tick)
        gc.callbacks.append(self._note_collection)
        self._base = sys._getframe(1)
        self._clock = time.thread_time()
        signal.setitimer(signal.ITIMER_REAL, self._delay)
        return self

    def __exit__(self, *exception: object) -> None:
        self._base = None
        # Resuming with what was left of the interval lets a very short block be sampled evenly.
        self._delay = signal.setitimer(signal.ITIMER_REAL, 0)[0] or self.interval
        self._owed += time.thread_time() - self._clock
        signal.signal(signal.SIGALRM, self._displaced)
        gc.callbacks.remove(self._note_collection)

    def _note_collection(self, phase: str, _details: dict[str, int]) -> None:
        """A tick during a collection is handled before this notes the collection's end."""
        self._collecting = phase == "start"

    def _tick(self, _signal: int, frame: FrameType | None) -> None:
        if self._base is None:
            return
        if frame is not None and frame.f_code is Sampler._tick.__code__:
            # The timer outran the last tick. A longer wait keeps ticks from nesting without end.
            signal.setitimer(signal.ITIMER_REAL, max(self.interval, 0.001))
            return
        self._owed += time.thread_time() - self._clock
        due = int(self._owed / self.interval)
        codes = []
        while frame is not None and frame is not self._base:
            codes.append(frame.f_code)
            frame = frame.f_back
        if due and not (codes and codes[-1] in _OWN_CODE):
            # The function that happened to be running is not to blame for a collection.
            self._counts[() if self._collecting else tuple(codes) or (self._base.f_code,)] += due
            self.samples += due
            self._owed -= due * self.interval
        # The clock and the timer restart last, so that sampling is never itself sampled.
        self._clock = time.thread_time()
        signal.setitimer(signal.ITIMER_REAL, self.interval)

    @property
    def seconds(self) -> float:
        """The CPU time spent inside `with`, even if it was too little for a sample."""
        return (self.samples - 0.5) * self.interval + self._owed

    def stacks(self, repeats: int = 1) -> Stacks:
        """What was sampled, with times for one of `repeats` runs of the same work."""
        stacks = Stacks("CPU time", "seconds", self.interval / repeats, self.samples, "sampled")
        for codes, count in self._counts.items():
            kept = [code for code in reversed(codes) if not is_comprehension(code)] or codes
            stacks.add([code_name(code) for code in kept] or [COLLECTOR], count)
        if repeats > 1:
            stacks.notes.append(f"Repeated {repeats:,} times to gather samples; times are for one.")
        return stacks


_OWN_CODE = (Sampler.__enter__.__code__, Sampler.__exit__.__code__)


def sample(
    work: Callable[..., object],
    *,
    setup: Callable[[], Any] | None = None,
    min_samples: int = 500,
    max_seconds: float = 10.0,
    interval: float = 0.001,
) -> Stacks:
    """Repeat `work()`, or `work(setup())`, until there are enough samples or the time is up."""
    sampler = Sampler(interval)
    deadline = time.monotonic() + max_seconds
    repeats = 0
    while not repeats or (sampler.samples < min_samples and time.monotonic() < deadline):
        arguments = (setup(),) if setup else ()
        with sampler:
            work(*arguments)
        repeats += 1
    return sampler.stacks(repeats)
