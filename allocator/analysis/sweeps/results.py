"""What a sweep has found, whether its points ran in a pool of processes or on a server's queue."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from allocator.analysis.sweeps.figures import TOTAL, Figure, Figures
from allocator.analysis.sweeps.grid import Grid, Setting, Verdict, judge


class Reading(NamedTuple):
    """A point's figures, or why it has none. `columns` are further facts for its row."""

    figures: Figures
    error: str | None = None
    columns: Mapping[str, Any] = {}


@dataclass(frozen=True)
class Sweep:
    """A reading for each point of the grid, and the figure by which they are judged."""

    grid: Grid
    figure: Figure
    readings: list[Reading]
    reused: int
    warnings: list[str] = field(default_factory=list)

    @property
    def values(self) -> list[float | None]:
        """The figure at each point."""
        return [reading.figures.get(self.figure.name) for reading in self.readings]

    @property
    def settings(self) -> list[Setting]:
        return self.grid.settings(self.values)

    @property
    def verdict(self) -> Verdict | None:
        return judge(self.settings, self.figure)

    @property
    def errors(self) -> Counter[str]:
        """How many points failed for each reason."""
        return Counter(reading.error for reading in self.readings if reading.error)

    @property
    def totals(self) -> dict[str, list[float | None]]:
        """The cluster's size in each setting, for the resources in which settings differ."""
        seeds = len(self.grid.seeds)
        sizes = [
            next(filter(None, map(_totals, self.readings[first : first + seeds])), None)
            for first in range(0, len(self.readings), seeds)
        ]
        names = sorted({name for size in sizes for name in size or ()})
        totals = {name: [size.get(name, 0) if size else None for size in sizes] for name in names}
        return {name: each for name, each in totals.items() if len(set(each) - {None}) > 1}

    def rows(self) -> list[dict[str, Any]]:
        """One flat record for each point, as a data frame takes them."""
        return [
            point.row({**reading.columns, **reading.figures}) | {"error": reading.error}
            for point, reading in zip(self.grid.points(), self.readings, strict=True)
        ]


def _totals(reading: Reading) -> Figures:
    parts = ((name.partition("."), value) for name, value in reading.figures.items())
    return {resource: value or 0 for (table, _, resource), value in parts if table == TOTAL}
