"""The benchmarks by name, and the sizes at which they may run."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from allocator import limits
from allocator.benchmarks import micro, workloads
from allocator.benchmarks.playing import play
from allocator.benchmarks.stopwatch import Stopwatch
from allocator.engine import ENGINES
from allocator.errors import InputError, Problem
from allocator.scenario.phrases import did_you_mean

Size = dict[str, int]

LARGEST = {
    "agents": limits.MAX_AGENTS,
    "frameworks": limits.MAX_FRAMEWORKS,
    "roles": limits.MAX_ROLES,
    "resources": limits.MAX_BENCHMARK_RESOURCES,
}
GROWABLE = ("all", *LARGEST)
_GROWTH_STEPS = 4


@dataclass(frozen=True)
class Benchmark:
    """`scaled` names the parts of the size that grow together when the whole is scaled."""

    name: str
    description: str
    is_workload: bool
    size: Size
    scaled: tuple[str, ...]
    repeat: Callable[["BenchmarkSetup", Stopwatch], None]

    def describe(self) -> dict[str, object]:
        kind = "workload" if self.is_workload else "micro-benchmark"
        return {"name": self.name, "kind": kind, "description": self.description, "size": self.size}


@dataclass(frozen=True)
class BenchmarkSetup:
    """A benchmark at one size, on one engine."""

    benchmark: str
    size: Size
    engine: str = "fast"

    @classmethod
    def of(
        cls,
        name: str,
        size: Mapping[str, int] | None = None,
        *,
        scale: float = 1,
        engine: str = "fast",
    ) -> "BenchmarkSetup":
        """The usual size times `scale`, with the counts in `size` in place of theirs."""
        benchmark = find_benchmark(name)
        if engine not in ENGINES:
            raise InputError(Problem(f'"{engine}" is not fast or literal.', field="engine"))
        usual = benchmark.size
        scaled = {part: max(1, round(usual[part] * scale)) for part in benchmark.scaled}
        counts = usual | scaled | dict(size or {})
        for part, count in counts.items():
            if part not in usual:
                raise InputError(Problem(f"{name} has only {', '.join(usual)}.", field=part))
            if not 1 <= count <= LARGEST[part]:
                raise InputError(
                    Problem(f"{count:,} is not from 1 to {LARGEST[part]:,}.", field=part)
                )
        return cls(name, counts, engine if benchmark.is_workload else "fast")

    def repeat(self, stopwatch: Stopwatch) -> None:
        BENCHMARKS[self.benchmark].repeat(self, stopwatch)

    def growing(self, part: str) -> list["BenchmarkSetup"]:
        """Sizes that double up to this one in `part`, or from it if it is too small to halve."""
        if part != "all" and part not in self.size:
            raise InputError(
                f"{self.benchmark} has no {part} to grow, only {', '.join(self.size)}."
            )
        parts = BENCHMARKS[self.benchmark].scaled if part == "all" else (part,)
        top = 2 ** (_GROWTH_STEPS - 1)
        first = 1 / top if self.size[parts[0]] >= top else 1
        return [
            BenchmarkSetup.of(
                self.benchmark,
                self.size | {p: max(1, round(self.size[p] * first * 2**step)) for p in parts},
                engine=self.engine,
            )
            for step in range(_GROWTH_STEPS)
        ]

    def on(self, engine: str) -> "BenchmarkSetup":
        if not BENCHMARKS[self.benchmark].is_workload:
            raise InputError(f"{self.benchmark} does not use an engine, so none can be compared.")
        return BenchmarkSetup.of(self.benchmark, self.size, engine=engine)


def find_benchmark(name: str) -> Benchmark:
    if name not in BENCHMARKS:
        hint = did_you_mean(name, BENCHMARKS) or f" There are {', '.join(BENCHMARKS)}."
        raise InputError(f'"{name}" is not a benchmark.{hint}')
    return BENCHMARKS[name]


def _workload(
    calls: Callable[..., Iterator[workloads.Call]], scaled: str, **size: int
) -> Benchmark:
    return Benchmark(
        name=calls.__name__.replace("_", "-"),
        description=calls.__doc__ or "",
        is_workload=True,
        size=size,
        scaled=tuple(scaled.split()),
        repeat=lambda setup, stopwatch: play(calls(**setup.size), setup.engine, stopwatch),
    )


def _micro(operands: Callable[[int], micro.Operands], resources: int) -> Benchmark:
    return Benchmark(
        name=operands.__name__,
        description=operands.__doc__ or "",
        is_workload=False,
        size={"resources": resources},
        scaled=("resources",),
        repeat=lambda setup, watch: micro.time_operations(operands(setup.size["resources"]), watch),
    )


_EVERY_PART = "agents frameworks roles"
BENCHMARKS = {
    benchmark.name: benchmark
    for benchmark in (
        _workload(
            workloads.suppress_offers, "agents frameworks", agents=1000, frameworks=6000, roles=1
        ),
        _workload(workloads.resource_labels, "agents", agents=1000, frameworks=50, roles=1),
        _workload(
            workloads.large_and_small_quota, _EVERY_PART, agents=3000, frameworks=3000, roles=3000
        ),
        _workload(workloads.port_ranges, "agents", agents=20, frameworks=1, roles=1),
        _workload(workloads.mixed_fleet, _EVERY_PART, agents=2000, frameworks=2000, roles=420),
        _micro(micro.scalars, 4),
        _micro(micro.reservations, 4000),
        _micro(micro.ranges, 7000),
    )
}
