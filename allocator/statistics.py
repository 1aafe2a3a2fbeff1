"""Confidence intervals and the few summary figures that comparisons and benchmarks share."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean, variance
from typing import Literal

TimingVerdict = Literal["faster", "slower", "no clear change"]


@dataclass(frozen=True)
class Interval:
    """An estimate and its confidence interval, which is unbounded when there was one sample."""

    estimate: float
    low: float
    high: float

    def excludes(self, value: float) -> bool:
        return not self.low <= value <= self.high


def mean_interval(samples: Sequence[float], confidence: float = 0.95) -> Interval:
    """Student's t interval for the mean."""
    if len(samples) < 2:
        return Interval(fmean(samples), -math.inf, math.inf)
    error = math.sqrt(variance(samples) / len(samples))
    return _around(fmean(samples), error, len(samples) - 1, confidence)


def difference_interval(
    before: Sequence[float], after: Sequence[float], *, paired: bool, confidence: float = 0.95
) -> Interval:
    """The mean of `after` less that of `before`: a paired t interval, or Welch's."""
    if paired:
        return mean_interval([b - a for a, b in zip(before, after, strict=True)], confidence)
    difference = fmean(after) - fmean(before)
    if min(len(before), len(after)) < 2:
        return Interval(difference, -math.inf, math.inf)
    first, second = variance(before) / len(before), variance(after) / len(after)
    if not first + second:
        return Interval(difference, difference, difference)
    weight = first / (first + second)
    degrees = 1 / (weight**2 / (len(before) - 1) + (1 - weight) ** 2 / (len(after) - 1))
    return _around(difference, math.sqrt(first + second), max(1, int(degrees)), confidence)


def ratio_interval(
    before: Sequence[float], after: Sequence[float], *, paired: bool, confidence: float = 0.95
) -> Interval:
    """The ratio of geometric means, `after` over `before`. Samples must be positive."""
    logs = difference_interval(
        [math.log(sample) for sample in before],
        [math.log(sample) for sample in after],
        paired=paired,
        confidence=confidence,
    )
    return Interval(math.exp(logs.estimate), math.exp(logs.low), math.exp(logs.high))


def timing_verdict(ratio: Interval, tolerance: float = 0.05) -> TimingVerdict:
    """Judge a ratio of times. Machines drift, so a change within `tolerance` does not count."""
    if not ratio.excludes(1) or abs(ratio.estimate - 1) <= tolerance:
        return "no clear change"
    return "slower" if ratio.estimate > 1 else "faster"


def percentile(values: Iterable[float], fraction: float) -> float:
    """The value `fraction` of the way through `values` in order, interpolated linearly."""
    ordered = sorted(values)
    position = fraction * (len(ordered) - 1)
    below, above = ordered[math.floor(position)], ordered[math.ceil(position)]
    return below + (above - below) * (position % 1)


def weighted_median(counted: Sequence[tuple[float, int]]) -> float:
    """Of values that each come with a count: the lower middle one, or infinity if there is none."""
    middle = sum(count for _, count in counted) / 2
    for value, count in sorted(counted):
        if (middle := middle - count) <= 0:
            return value
    return math.inf


def jain_index(values: Sequence[float]) -> float:
    """1 when all values are equal, down to 1/n when one of the n has everything."""
    squares = math.fsum(value * value for value in values)
    return math.fsum(values) ** 2 / (len(values) * squares) if squares else 1.0


@lru_cache(maxsize=256)
def t_quantile(probability: float, degrees: int) -> float:
    """The quantile of Student's t, for a probability of a half or more, found by bisection."""
    low, high = 0.0, math.pi / 2
    for _ in range(60):
        angle = (low + high) / 2
        if _central_mass(angle, degrees) < 2 * probability - 1:
            low = angle
        else:
            high = angle
    return math.sqrt(degrees) * math.tan(low)


def _central_mass(angle: float, degrees: int) -> float:
    """P(|t| < sqrt(degrees) * tan(angle)), which is a finite series for whole degrees."""
    odd = degrees % 2
    term, series = math.cos(angle) if odd else 1.0, 0.0
    for power in range(odd, degrees - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    series *= math.sin(angle)
    return (angle + series) * 2 / math.pi if odd else series


def _around(estimate: float, error: float, degrees: int, confidence: float) -> Interval:
    margin = error * t_quantile((1 + confidence) / 2, degrees)
    return Interval(estimate, estimate - margin, estimate + margin)
