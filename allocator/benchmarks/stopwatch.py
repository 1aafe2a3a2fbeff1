"""Timing, in CPU time, with the pace that the machine kept meanwhile.

The engine has one thread and never waits, so on an idle machine its CPU time is its wall time.
On a busy machine CPU time leaves out other processes' turns, but a shared core still runs at
anything from full to half speed, changing many times a second. So the work is interrupted to time
a fixed probe. Seconds times pace is the work's cost in probes, which hardly depends on the load.
"""

import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from time import thread_time
from typing import NamedTuple, Self

SHORTEST_LOOP = 0.005
PROBE_INTERVAL = 0.004
_TICK = 1e-9

Work = Callable[[], object]


class PacedTime(NamedTuple):
    """`pace` is in probes a second."""

    seconds: float
    pace: float


Timer = Callable[[Work, bool], PacedTime]


def _probe() -> None:
    """Saved paces are in units of this function, so changing it changes the results' format."""
    table = {}
    for step in range(250):
        key = step * 7919 % 251
        table[key] = (step, {"cpus": min(step, key)})


class _PacedClock:
    """CPU time without that of the probes. Off the main thread, it probes only at each end."""

    def __init__(self) -> None:
        self.paces: list[float] = []
        self._probing = 0.0
        self._interrupts = threading.current_thread() is threading.main_thread()

    def __enter__(self) -> Self:
        if self._interrupts:
            self._displaced = signal.signal(signal.SIGALRM, self._take_pace)
        self._take_pace()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._interrupts:
            self._interrupts = False
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, self._displaced)
        self._take_pace()

    def _take_pace(self, *interrupt: object) -> None:
        start = thread_time()
        # The first probe refills the caches: how much the work emptied them is not the pace.
        _probe()
        warm = thread_time()
        _probe()
        end = thread_time()
        self.paces.append(1 / max(end - warm, _TICK))
        self._probing += end - start
        if self._interrupts:
            signal.setitimer(signal.ITIMER_REAL, PROBE_INTERVAL)

    def now(self) -> float:
        # A probe may come between the two readings.
        while True:
            probing, now = self._probing, thread_time()
            if probing == self._probing:
                return now - probing


def time_work(work: Work, repeatable: bool = False) -> PacedTime:
    """One call's time. Repeatable work is looped until reading the clock does not matter."""
    loops = 1
    while True:
        with _PacedClock() as clock:
            start = clock.now()
            for _ in range(loops):
                work()
            elapsed = max(clock.now() - start, _TICK)
        if not repeatable or elapsed >= SHORTEST_LOOP:
            return PacedTime(elapsed / loops, fmean(clock.paces))
        loops *= 4


@dataclass
class Lap:
    stage: str
    seconds: float = 0.0
    probes: float = 0.0
    offers: int | None = None


class Stopwatch:
    """Adds up the time of each named phase of one repeat.

    `between` is called before each timing, and may raise to cancel.
    """

    def __init__(
        self,
        between: Callable[[], None] = lambda: None,
        timer: Timer = time_work,
    ) -> None:
        self.laps: dict[str, Lap] = {}
        self._between = between
        self._timer = timer

    def time(self, phase: str, stage: str, work: Work, repeatable: bool = False) -> Lap:
        self._between()
        seconds, pace = self._timer(work, repeatable)
        lap = self.laps.setdefault(phase, Lap(stage))
        lap.seconds += seconds
        lap.probes += seconds * pace
        return lap
