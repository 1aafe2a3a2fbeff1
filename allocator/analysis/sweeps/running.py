"""Running a scenario at every point of a grid, in this process or in several."""

from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from typing import Any, NamedTuple

from allocator.analysis.sweeps.axes import Axis
from allocator.analysis.sweeps.checks import check_grid, grid_warnings
from allocator.analysis.sweeps.figures import DEFAULT_FIGURE, Figure, Figures, read_figures
from allocator.analysis.sweeps.grid import Grid, GridPoint
from allocator.analysis.sweeps.processes import as_finished
from allocator.analysis.sweeps.results import Reading, Sweep
from allocator.analysis.what_if import try_changes
from allocator.errors import InputError
from allocator.scenario import Scenario, to_document
from allocator.simulation import Progress, simulate
from allocator.simulation.digests import digest_of_document, run_fingerprint


def plan_sweep(scenario: Scenario, axes: Sequence[Axis], seeds: int) -> tuple[Grid, list[str]]:
    """The checked grid, on seeds from the scenario's own upwards, and warnings about its fields."""
    grid = Grid.of(axes, scenario.seed, seeds)
    check_grid(grid, scenario)
    return grid, grid_warnings(grid, scenario)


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
    grid, warnings = plan_sweep(scenario, [Axis.of(*pair) for pair in vary.items()], seeds)
    runner = _Runner(scenario, engine, Figure.named(figure))
    runner.figure.check(scenario)
    finished = {} if finished is None else finished
    points = grid.points()
    digest = digest_of_document(to_document(scenario))
    keys = [run_fingerprint(digest, lambda: scenario, *point, engine) for point in points]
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
    in_order = [readings[number] for number in sorted(readings)]
    return Sweep(grid, runner.figure, in_order, reused, warnings)


class _Runner(NamedTuple):
    scenario: Scenario
    engine: str
    figure: Figure

    def run(self, point: GridPoint) -> Reading:
        try:
            result = simulate(try_changes(self.scenario, point.changes), point.seed, self.engine)
        except InputError as error:
            return Reading({}, str(error))
        return Reading(read_figures(result.summary(), self.figure))
