"""The ways of timing a benchmark: alone, growing, against a file, or in turns with another."""

import sys
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from allocator.benchmarks.catalogue import BenchmarkSetup
from allocator.benchmarks.growth import Growth, growth_of
from allocator.benchmarks.installations import measure_installations
from allocator.benchmarks.machine import benchmark_lock
from allocator.benchmarks.results import BenchmarkResult, provenance
from allocator.benchmarks.runner import measure, profile
from allocator.benchmarks.verdicts import BenchmarkComparison, compare_results
from allocator.engine import ENGINES
from allocator.profiling import Stacks
from explorer.cli.bench import tables
from explorer.cli.terminal import progress_bar, warn

# -P keeps the working directory, which may be the other checkout, off the import path.
THIS_INSTALLATION = (sys.executable, "-P", "-c", "from explorer.cli import main; main()")


@dataclass
class Bench:
    """Runs benchmarks one way or another. Unless `quiet`, prints each as it ends."""

    repeats: int
    warmups: int
    quiet: bool
    results: list[BenchmarkResult] = field(default_factory=list)
    baselines: list[BenchmarkResult] = field(default_factory=list)
    comparisons: list[BenchmarkComparison] = field(default_factory=list)
    growth: list[Growth] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.waiting = cache(partial(warn, "Waiting for another benchmark on this machine."))

    def measure(self, *setups: BenchmarkSetup) -> list[BenchmarkResult]:
        with benchmark_lock(self.waiting), progress_bar(setups[0].benchmark) as progress:
            return measure(setups, self.repeats, self.warmups, progress)

    def sample(self, setup: BenchmarkSetup) -> Stacks:
        with benchmark_lock(self.waiting):
            return profile(setup)

    def alone(self, setup: BenchmarkSetup) -> None:
        self.results += self.measure(setup)
        if not self.quiet:
            tables.print_result(self.results[-1].report())

    def grow(self, part: str, setup: BenchmarkSetup) -> None:
        results = self.measure(*setup.growing(part))
        self.results += results
        self.growth.append(growth_of(results))
        if not self.quiet:
            tables.print_growth(self.growth[-1])

    def against(self, saved: dict[str, BenchmarkResult], setup: BenchmarkSetup) -> None:
        (after,) = self.measure(setup)
        self._compared(saved[setup.benchmark], after, "the saved results", interleaved=False)

    def versus(self, other: str, setup: BenchmarkSetup) -> None:
        if other in ENGINES:
            before, after = self.measure(setup.on(other), setup)
        else:
            with progress_bar(setup.benchmark) as progress:
                commands = [(other,), THIS_INSTALLATION]
                before, after = measure_installations(commands, setup, self.repeats, progress)
        name = f"the {other} engine" if other in ENGINES else other
        self._compared(before, after, name, interleaved=True)

    def _compared(
        self, before: BenchmarkResult, after: BenchmarkResult, other: str, *, interleaved: bool
    ) -> None:
        self.baselines.append(before)
        self.results.append(after)
        self.comparisons.append(compare_results(before, after, interleaved=interleaved))
        if not self.quiet:
            tables.print_comparison(self.comparisons[-1], other, after)

    def report(self) -> dict[str, Any]:
        return provenance() | {
            "results": [result.report() for result in self.results],
            "baselines": [result.report() for result in self.baselines],
            "comparisons": self.comparisons,
            "growth": self.growth,
        }
