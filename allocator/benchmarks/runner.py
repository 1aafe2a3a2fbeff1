"""Runs benchmarks: a warm-up, then repeats that take turns."""

import gc
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count

from allocator.benchmarks.catalogue import BenchmarkSetup
from allocator.benchmarks.machine import frozen_heap
from allocator.benchmarks.results import BenchmarkResult, Phase
from allocator.benchmarks.stopwatch import Lap, PacedTime, Stopwatch, Timer, Work, time_work
from allocator.profiling import Sampler, Stacks

REPEATS = 7
_SAMPLES_OF_AN_OPERATION = 100
_UNTIMED = PacedTime(0, 0)

Progress = Callable[[int, int], None]


def take_turns(contenders: int, repeats: int) -> Iterator[int]:
    """A B, B A, A B, …: a machine that drifts then treats them all alike."""
    for repeat in range(repeats):
        yield from range(contenders)[:: -1 if repeat % 2 else 1]


def measure(
    setups: Sequence[BenchmarkSetup],
    repeats: int = REPEATS,
    warmups: int = 1,
    progress: Progress | None = None,
) -> list[BenchmarkResult]:
    """A result for each set-up, from interleaved repeats. Hold `benchmark_lock` around this.

    The first warm-up also measures memory: tracing allocations would spoil a timing.
    """
    report = progress or (lambda done, total: None)
    steps, step = len(setups) * (warmups + repeats), count()

    def stopwatch(timer: Timer = time_work) -> Stopwatch:
        return Stopwatch(partial(report, next(step), steps), timer)

    with frozen_heap():
        peaks = [_peak_memory(setup, stopwatch(_untimed)) if warmups else None for setup in setups]
        for index in take_turns(len(setups), warmups - 1):
            _time(setups[index], stopwatch())
        taken: list[list[dict[str, Lap]]] = [[] for _ in setups]
        for index in take_turns(len(setups), repeats):
            taken[index].append(_time(setups[index], stopwatch()))
    return [_result(*each, warmups) for each in zip(setups, taken, peaks, strict=True)]


def profile(setup: BenchmarkSetup) -> Stacks:
    """The sampled stacks of one repeat's timed work."""
    sampler = Sampler()

    def sampled(work: Work, repeatable: bool) -> PacedTime:
        enough = sampler.samples + (_SAMPLES_OF_AN_OPERATION if repeatable else 0)
        with sampler:
            work()
            while sampler.samples < enough:
                work()
        return _UNTIMED

    with frozen_heap():
        setup.repeat(Stopwatch(timer=sampled))
    return sampler.stacks()


def _untimed(work: Work, repeatable: bool) -> PacedTime:
    """A probe would count towards the peak."""
    work()
    return _UNTIMED


def _time(setup: BenchmarkSetup, stopwatch: Stopwatch) -> dict[str, Lap]:
    gc.collect()
    setup.repeat(stopwatch)
    return stopwatch.laps


def _peak_memory(setup: BenchmarkSetup, stopwatch: Stopwatch) -> int:
    tracemalloc.start()
    try:
        _time(setup, stopwatch)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _result(
    setup: BenchmarkSetup, taken: list[dict[str, Lap]], peak: int | None, warmups: int
) -> BenchmarkResult:
    phases = [
        Phase(
            name=name,
            stage=lap.stage,
            offers=lap.offers,
            samples=[laps[name].seconds for laps in taken],
            pace=[round(laps[name].probes / laps[name].seconds, 1) for laps in taken],
        )
        for name, lap in taken[0].items()
    ]
    return BenchmarkResult(
        benchmark=setup.benchmark,
        engine=setup.engine,
        size=setup.size,
        warmups=warmups,
        peak_memory_bytes=peak,
        phases=phases,
    )
