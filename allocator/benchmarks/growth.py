"""How time grows with size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import linear_regression, median

from allocator.benchmarks.results import BenchmarkResult

_FITTED_POINTS = 3


def fit_exponent(sizes: Sequence[float], seconds: Sequence[float]) -> float | None:
    """The k in time = c × size^k, by least squares on logarithms. None without two sizes.

    Only the three largest sizes are fitted: fixed costs flatten the small end of a curve.
    """
    points = sorted({s: t for s, t in zip(sizes, seconds, strict=True) if s > 0 and t > 0}.items())
    points = points[-_FITTED_POINTS:]
    if len(points) < 2:
        return None
    return linear_regression(
        [math.log(size) for size, _ in points], [math.log(time) for _, time in points]
    ).slope


@dataclass(frozen=True)
class StageCurve:
    name: str
    seconds: list[float]
    exponent: float | None


@dataclass(frozen=True)
class Growth:
    """Each stage's median time as `axis` and the parts `alongside` it grow, at the last's pace."""

    benchmark: str
    axis: str
    alongside: list[str]
    sizes: list[int]
    headline: str
    curves: list[StageCurve]

    @property
    def exponent(self) -> float | None:
        return next(curve.exponent for curve in self.curves if curve.name == self.headline)


def growth_of(results: Sequence[BenchmarkResult]) -> Growth:
    first, last = results[0], results[-1]
    axis, *alongside = (part for part in first.size if first.size[part] != last.size[part])
    sizes = [result.size[axis] for result in results]
    # The largest stays as measured, since it is also the run's own figure.
    stages = [result.stages(last.pace) for result in results[:-1]] + [last.stages()]
    curves = []
    for name in stages[0]:
        seconds = [median(stage[name]) for stage in stages]
        curves.append(StageCurve(name, seconds, fit_exponent(sizes, seconds)))
    return Growth(first.benchmark, axis, alongside, sizes, first.headline, curves)
