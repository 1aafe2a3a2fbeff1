"""Running a sweep's points, in this process or in several."""

from collections.abc import Iterable, Mapping, MutableMapping
from typing import Any, NamedTuple

from allocator.analysis.processes import as_finished
from allocator.analysis.sweeps.axes import Axis
from allocator.analysis.sweeps.figures import DEFAULT_FIGURE, Figure, Figures, read_figures
from allocator.analysis.sweeps.grid import GridPoint
from allocator.analysis.sweeps.plan import plan_sweep, usual_points
from allocator.analysis.sweeps.results import NOT_RUN, Reading, Sweep
from allocator.analysis.sweeps.targets import Target
from allocator.analysis.what_if import try_changes
from allocator.errors import InputError
from allocator.scenario import Scenario, to_document
from allocator.simulation import Progress, simulate
from allocator.simulation.digests import digest_of_document, run_fingerprint


def sweep(
    scenario: Scenario,
    vary: Mapping[str, str | Iterable[Any]],
    *,
    seeds: int = 1,
    figure: str | None = None,
    target: str | None = None,
    engine: str = "fast",
    processes: int = 1,
    finished: MutableMapping[str, Figures] | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Run every combination of the values in `vary`, such as `{"roles.prod.weight": "1..4"}`.

    With a `target`, such as "p95_wait<=10m", search instead for the least value of the first
    varied field that meets it. `figure` is by default the target's, or else p95_wait.
    Each point is put in `finished` as it ends, and one that is already there is not run again.
    """
    aim = None if target is None else Target.parse(target)
    grid, facts = plan_sweep(
        scenario, [Axis.of(*pair) for pair in vary.items()], seeds, aim, figure
    )
    judged = Figure.named(figure or (aim.figure.name if aim else DEFAULT_FIGURE))
    judged.check(scenario)
    runner = _Runner(scenario, engine, [judged, aim.figure] if aim else [judged])
    finished = {} if finished is None else finished
    points, digest = grid.points(), digest_of_document(to_document(scenario))
    readings, reused, done = [NOT_RUN] * len(points), 0, 0
    expected = usual_points(grid) if aim else grid.size

    def so_far() -> Sweep:
        return Sweep(grid, judged.worded_for(facts.direct), readings, reused, facts, aim)

    while numbers := so_far().next_points():
        keys = {n: run_fingerprint(digest, lambda: scenario, *points[n], engine) for n in numbers}
        for number, key in keys.items():
            if all(each.name in finished.get(key, ()) for each in runner.figures):
                readings[number] = Reading(finished[key])
                reused += 1
        left = {number: points[number] for number in numbers if readings[number] == NOT_RUN}
        expected = max(expected, reused + done + len(left))
        for number, reading in as_finished(runner.run, left, processes):
            readings[number], done = reading, done + 1
            if not reading.error:
                finished[keys[number]] = finished.get(keys[number], {}) | reading.figures
            if progress:
                progress(reused + done, expected)
    return so_far()


class _Runner(NamedTuple):
    scenario: Scenario
    engine: str
    figures: list[Figure]

    def run(self, point: GridPoint) -> Reading:
        try:
            result = simulate(try_changes(self.scenario, point.changes), point.seed, self.engine)
        except InputError as error:
            return Reading({}, str(error))
        return Reading(read_figures(result.summary(), *self.figures))
