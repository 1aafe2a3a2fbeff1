"""A figure over a run's rounds: cut to a span, thinned for a chart, or laid out for a download."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

# Two points a bucket is about one for each pixel of a wide chart.
BUCKETS = 500
MEANS = 80
BUSY_CHANGES = 600
FEW_CHANGES = 20

# Where a round lies along a chart: its number, or its time.
Position = Callable[[int], float]


class Line(NamedTuple):
    """Each value holds until the next listed round. None is "there is no such figure"."""

    name: str
    rounds: Sequence[int]
    values: Sequence[float | None]

    def at(self, indexes: Sequence[int]) -> "Line":
        return Line(self.name, [self.rounds[i] for i in indexes], [self.values[i] for i in indexes])

    def between(self, first: int, last: int) -> "Line":
        """That span alone, with a point at each of its ends."""
        inner = slice(bisect_right(self.rounds, first), bisect_left(self.rounds, last))
        rounds = [first, *self.rounds[inner], last]
        values = [self.value_in(first), *self.values[inner], self.value_in(last)]
        start = 1 if first == last else 0
        return Line(self.name, rounds[start:], values[start:])

    def value_in(self, round: int) -> float | None:
        index = bisect_right(self.rounds, round) - 1
        return self.values[index] if index >= 0 else None


def counted(name: str, rounds: Sequence[int], values: Sequence[float], last: int) -> Line:
    """For what happens within a round, such as offers: zero in the rounds that are not listed."""
    by_round = dict(zip(rounds, values, strict=True))
    for before, after in pairwise([0, *rounds, last + 1]):
        if after - before > 1:
            by_round[before + 1] = by_round[after - 1] = 0
    filled = sorted(by_round)
    return Line(name, filled, [by_round[round] for round in filled])


def extremes(
    rounds: Sequence[int], values: Sequence[float | None], position: Position
) -> Sequence[int]:
    """The indexes worth drawing: the ends, and each bucket's lowest, highest and last."""
    if len(rounds) <= 2 * BUCKETS:
        return range(len(rounds))
    heights = [-1.0 if value is None else value for value in values]
    left = position(rounds[0])
    width = (position(rounds[-1]) - left) / BUCKETS
    edges = [bisect_left(rounds, left + bucket * width, key=position) for bucket in range(BUCKETS)]
    kept = {0}
    for start, end in pairwise([*edges, len(rounds)]):
        if bucket := range(start, end):
            # The last is the value that holds through any empty buckets after this one.
            kept |= {min(bucket, key=heights.__getitem__), max(bucket, key=heights.__getitem__)}
            kept.add(bucket[-1])
    return sorted(kept)


def thinned(lines: Sequence[Line], position: Position = float) -> list[Line]:
    return [line.at(extremes(line.rounds, line.values, position)) for line in lines]


def thinned_together(lines: Sequence[Line]) -> list[Line]:
    """For lines that stack: they keep the same rounds, chosen by their sum."""
    if not lines:
        return []
    columns = zip(*(line.values for line in lines), strict=True)
    kept = extremes(lines[0].rounds, [sum(filter(None, column)) for column in columns], float)
    return [line.at(kept) for line in lines]


def means_if_busy(lines: Sequence[Line], time_of: Position) -> list[list[float] | None]:
    """Each line's `means`, if together they change too often to be read.

    A line that seldom changes, such as a guarantee, or that has gaps, is still best drawn as it is.
    """
    changes = [sum(a != b for a, b in pairwise(line.values)) for line in lines]
    is_busy = sum(changes) > BUSY_CHANGES
    return [
        means(line, time_of)
        if is_busy and count > FEW_CHANGES and None not in line.values
        else None
        for line, count in zip(lines, changes, strict=True)
    ]


def means(line: Line, time_of: Position) -> list[float] | None:
    """The mean over each of some equal stretches of the line's time, if it covers any."""
    if time_of(line.rounds[0]) == time_of(line.rounds[-1]):
        return None
    times, values = list(map(time_of, line.rounds)), [value or 0 for value in line.values]
    steps = zip(values, pairwise(times), strict=False)
    areas = [0, *accumulate(value * (end - start) for value, (start, end) in steps)]

    def area_until(time: float) -> float:
        at = bisect_right(times, time) - 1
        return areas[at] + values[at] * (time - times[at])

    width = (times[-1] - times[0]) / MEANS
    edges = [area_until(times[0] + stretch * width) for stretch in range(MEANS + 1)]
    return [(after - before) / width for before, after in pairwise(edges)]


def as_rows(lines: Sequence[Line], time_of: Position) -> Iterator[dict[str, float | None]]:
    for round in sorted({round for line in lines for round in line.rounds}):
        values = {line.name: line.value_in(round) for line in lines}
        yield {"round number": round, "simulated seconds": time_of(round), **values}
