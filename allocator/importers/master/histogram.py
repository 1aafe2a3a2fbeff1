"""Percentiles of any number of times, in bounded memory."""

from bisect import bisect_right
from itertools import accumulate

from allocator.importers.master.evidence import TimeSpread
from allocator.statistics import weighted_median


def significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


class Histogram:
    """Exact up to `most` distinct values. Past that they lose digits, down to two."""

    __slots__ = ("counts", "digits", "largest", "most")

    def __init__(self, most: int = 64) -> None:
        self.counts: dict[float, int] = {}
        self.digits = 0  # all of them
        self.largest = 0.0
        self.most = most

    def __bool__(self) -> bool:
        return bool(self.counts)

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    def add(self, value: float, count: int = 1) -> None:
        if value > self.largest:
            self.largest = value
        if self.digits:
            value = significant(value, self.digits)
        counts = self.counts
        counts[value] = counts.get(value, 0) + count
        if len(counts) > self.most and self.digits != 2:
            self.digits, self.counts = self.digits - 1 if self.digits else 4, {}
            for each, times in counts.items():
                rounded = significant(each, self.digits)
                self.counts[rounded] = self.counts.get(rounded, 0) + times

    def median(self) -> float | None:
        """One of the values, never the mean of two."""
        return weighted_median(list(self.counts.items())) if self else None

    def spread(self) -> TimeSpread | None:
        if not self:
            return None
        values = sorted(self.counts)
        ranks = list(accumulate(self.counts[value] for value in values))

        def percentile(fraction: float) -> float:
            rank, between = divmod(fraction * (ranks[-1] - 1), 1)
            low, high = (values[bisect_right(ranks, r)] for r in (rank, rank + bool(between)))
            return min(significant(low + (high - low) * between, 9), self.largest)

        return TimeSpread(percentile(0.5), percentile(0.95), percentile(0.99), self.largest)
