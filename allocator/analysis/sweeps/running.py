"""Running a scenario at every point of a grid, in this process or in several."""

from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

import orjson

from allocator.analysis.sweeps.axes import Axis
from allocator.analysis.sweeps.figures import DEFAULT_FIGURE, Figure, Figures, read_figures
from allocator.analysis.sweeps.grid import Grid, Point, Setting, Verdict, judge
from allocator.analysis.sweeps.processes import as_finished
from allocator.errors import InputError
from allocator.scenario import Scenario, edit_scenario, plugin_digests, to_document
from allocator.simulation import VERSION, Progress, simulate

__all__ = ["Sweep", "sweep"]


class Reading(NamedTuple):
    """A point's figures, or why it has none."""

    figures: Figures
    error: str | None = None


@dataclass(frozen=True)
class Sweep:
    """A reading for each point of the grid, and the figure by which they are judged."""

    grid: Grid
    figure: Figure
    readings: list[Reading]
    reused: int

    @property
    def settings(self) -> list[Setting]:
        return self.grid.settings([each.figures.get(self.figure.name) for each in self.readings])

    @property
    def verdict(self) -> Verdict | None:
        return judge(self.settings, self.figure)

    def rows(self) -> list[dict[str, Any]]:
        """One flat record for each point, as a data frame takes them."""
        return [
            point.row(reading.figures) | {"error": reading.error}
            for point, reading in zip(self.grid.points(), self.readings, strict=True)
        ]


def sweep(
    scenario: Scenario,
    vary: Mapping[str, str | Iterable[Any]],
    *,
    seeds: int = 1,
    figure: str = DEFAULT_FIGURE,
    engine: str = "fast",
    processes: int = 1,
    finished: MutableMapping[str, Figures] | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Run every combination of the values in `vary`, such as `{"roles.prod.weight": "1..4"}`.

    Each point is put in `finished` as it ends, and one that is already there is not run again.
    """
    grid = Grid.of([Axis.of(*pair) for pair in vary.items()], scenario.seed, seeds)
    grid.check(scenario)
    runner = _Runner(scenario, engine, Figure.named(figure))
    runner.figure.check(scenario)
    finished = {} if finished is None else finished
    points = grid.points()
    keys = _fingerprints(scenario, points)
    readings = {
        number: Reading(finished[key])
        for number, key in enumerate(keys)
        if figure in finished.get(key, ())
    }
    reused = len(readings)
    left = {number: point for number, point in enumerate(points) if number not in readings}
    for number, reading in as_finished(runner.run, left, processes):
        readings[number] = reading
        if not reading.error:
            finished[keys[number]] = finished.get(keys[number], {}) | reading.figures
        if progress:
            progress(len(readings), len(points))
    return Sweep(grid, runner.figure, [readings[number] for number in sorted(readings)], reused)


def _fingerprints(scenario: Scenario, points: Sequence[Point]) -> list[str]:
    """The engine is left out, because both give the same figures."""
    base = sha256(orjson.dumps([VERSION, to_document(scenario)])).digest()
    inputs = ((*point, *plugin_digests(scenario, point.changes).values()) for point in points)
    return [sha256(base + repr(each).encode()).hexdigest() for each in inputs]


class _Runner(NamedTuple):
    scenario: Scenario
    engine: str
    figure: Figure

    def run(self, point: Point) -> Reading:
        try:
            result = simulate(edit_scenario(self.scenario, point.changes), point.seed, self.engine)
        except InputError as error:
            return Reading({}, str(error))
        return Reading(read_figures(result.summary(), self.figure))
