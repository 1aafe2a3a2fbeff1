"""How often a verdict is wrong: a benchmark against itself, and against a 30% slowdown.

Usage: python scripts/measure/benchmark_verdicts.py [WORKLOAD [SCALE [TRIALS]]]
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import thread_time

from allocator.benchmarks.catalogue import BenchmarkSetup
from allocator.benchmarks.machine import benchmark_lock
from allocator.benchmarks.results import BenchmarkResult
from allocator.benchmarks.runner import measure
from allocator.benchmarks.stopwatch import PacedTime, Stopwatch, Work, time_work
from allocator.benchmarks.verdicts import compare_results

SLOWDOWN = 0.3


def dawdle(work: Work, repeatable: bool) -> PacedTime:
    """Times the work with a busy loop after it. For workloads: it would swamp a microsecond."""

    def slowed() -> None:
        start = thread_time()
        work()
        until = start + (thread_time() - start) * (1 + SLOWDOWN)
        while thread_time() < until:
            pass

    return time_work(slowed, repeatable)


class Slowed(BenchmarkSetup):
    def repeat(self, stopwatch: Stopwatch) -> None:
        dawdling = Stopwatch(timer=dawdle)
        dawdling.laps = stopwatch.laps
        super().repeat(dawdling)


def in_new_process(*setups: BenchmarkSetup) -> list[BenchmarkResult]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure, setups).result()


def main(name: str = "suppress-offers", scale: str = "0.5", trials: str = "20") -> None:
    setup = BenchmarkSetup.of(name, scale=float(scale))
    others = {"itself": setup, "30% slower": Slowed(**vars(setup))}
    verdicts: dict[str, Counter[str]] = {}
    with benchmark_lock():
        for _ in range(int(trials)):
            (saved,) = in_new_process(setup)
            for label, other in others.items():
                ways = {
                    "in turns": compare_results(*in_new_process(setup, other), interleaved=True),
                    "against a file": compare_results(
                        saved, *in_new_process(other), interleaved=False
                    ),
                }
                for way, comparison in ways.items():
                    verdicts.setdefault(f"{label}, {way}", Counter())[comparison.verdict] += 1
    print(setup)
    for case, counts in verdicts.items():
        print(f"{case:28}{dict(counts)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
