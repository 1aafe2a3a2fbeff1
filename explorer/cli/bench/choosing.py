"""Which benchmarks the options ask for, and at what sizes."""

from collections.abc import Sequence
from pathlib import Path

from allocator.benchmarks.catalogue import BENCHMARKS, BenchmarkSetup, find_benchmark
from allocator.benchmarks.results import BenchmarkResult, read_results
from allocator.engine import ENGINES
from allocator.errors import InputError
from allocator.files import read_bytes
from explorer.cli.reading import text_of


def applicable_benchmarks(
    saved: dict[str, BenchmarkResult], size: dict[str, int], grow: str | None, versus: str | None
) -> list[str]:
    """The benchmarks to run when none is named: those that all the options can apply to."""
    benchmarks = [BENCHMARKS[name] for name in saved or BENCHMARKS]
    if size:
        benchmarks = [each for each in benchmarks if size.keys() & each.size]
    if grow and grow != "all":
        benchmarks = [each for each in benchmarks if grow in each.size]
    if versus in ENGINES:
        benchmarks = [each for each in benchmarks if each.is_workload]
    return [each.name for each in benchmarks]


def choose_setups(
    names: Sequence[str],
    size: dict[str, int],
    scale: float | None,
    engine: str | None,
    saved: dict[str, BenchmarkResult],
) -> list[BenchmarkSetup]:
    """Each benchmark takes the counts that it has, over those of its baseline."""
    benchmarks = [find_benchmark(name) for name in dict.fromkeys(names)]
    if not benchmarks:
        raise InputError("No benchmark suits these options. `offerscope bench --list` has them.")
    for part in size:
        if not any(part in benchmark.size for benchmark in benchmarks):
            raise InputError(f"--{part}: {', '.join(names)} has no {part}.")
    setups = []
    for benchmark in benchmarks:
        baseline = saved.get(benchmark.name)
        counts = baseline.size if baseline and scale is None else {}
        counts = counts | {part: size[part] for part in size if part in benchmark.size}
        chosen = engine or (baseline.engine if baseline else "fast")
        setups.append(BenchmarkSetup.of(benchmark.name, counts, scale=scale or 1, engine=chosen))
    return setups


def read_baseline(path: Path, names: tuple[str, ...]) -> dict[str, BenchmarkResult]:
    try:
        text = text_of(read_bytes(path), path)
        saved = {r.benchmark: r for r in read_results(text).results}
        for result in saved.values():
            BenchmarkSetup.of(result.benchmark, result.size, engine=result.engine)
            if result.repeats < 2:
                raise InputError("One repeat can never show a change. Save more, with --repeats.")
        if missing := [name for name in names if name in BENCHMARKS and name not in saved]:
            raise InputError(f"There is no result for {missing[0]}, only {', '.join(saved)}.")
    except InputError as error:
        raise error.in_file(str(path)) from None
    return saved
