"""A sweep once it has been checked against its scenario, and before anything has run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from allocator.analysis.round_cost import ESTIMATE_FIELD
from allocator.analysis.sweeps.axes import Axis, magnitude, value_text
from allocator.analysis.sweeps.checks import check_grid, grid_warnings
from allocator.analysis.sweeps.grid import Grid
from allocator.analysis.sweeps.search import NEIGHBOURS
from allocator.analysis.sweeps.targets import Target
from allocator.errors import InputError, Problem
from allocator.scenario import Scenario, phrases, value_at
from allocator.scenario.paths import parse_path


@dataclass(frozen=True)
class ScenarioFacts:
    """What the words about a sweep's results need of its scenario, which may be slow to load."""

    warnings: list[str] = field(default_factory=list)
    present: int | None = None
    """The place of the setting that the scenario has now, if it is among them."""
    agents: int | None = None
    """How many there are before scaling."""
    agent_size: str = ""
    """What each has, in the entry whose count is searched."""
    direct: bool = False
    holds_changes: bool = False
    """Whether a field is held, in every setting, at another value than the scenario's."""


def plan_sweep(
    scenario: Scenario,
    axes: Sequence[Axis],
    seeds: int,
    target: Target | None = None,
    figure: str | None = None,
) -> tuple[Grid, ScenarioFacts]:
    """The checked grid, on seeds from the scenario's own upwards."""
    needs_estimate = "mesos_round" in (figure, target and target.figure.name)
    if needs_estimate and ESTIMATE_FIELD not in (axis.field for axis in axes):
        axes = [*axes, Axis(ESTIMATE_FIELD, (True,))]
    grid = Grid.of(axes, scenario.seed, seeds)
    if target:
        check_searchable(grid)
        target.figure.check(scenario)
    check_grid(grid, scenario)
    return grid, ScenarioFacts(
        grid_warnings(grid, scenario),
        _present_setting(grid, scenario),
        sum(group.count for group in scenario.agents),
        _agent_size(scenario, grid.varied[0]),
        scenario.is_direct,
        any(
            axis.field not in (*grid.varied, ESTIMATE_FIELD) and _present(axis, scenario) is None
            for axis in grid.axes
        ),
    )


def check_searchable(grid: Grid) -> None:
    axis = grid.searched
    if unordered := [value for value in axis.values if magnitude(value) is None]:
        problem = (
            "A target needs amounts in the first field that is varied, such as 1..64, "
            f'and "{value_text(unordered[0])[:40]}" is not one.'
        )
        raise InputError(Problem(problem, field=axis.field))


def usual_points(grid: Grid) -> int:
    """About how many a search runs, if the figure moves one way only."""
    values = len(grid.searched.values)
    return grid.size // values * min(values, 1 + values.bit_length() + NEIGHBOURS)


def _present_setting(grid: Grid, scenario: Scenario) -> int | None:
    """A field that is only held at one value need not have it now."""
    place = 0
    for axis in grid.axes:
        if len(axis.values) > 1:
            if (position := _present(axis, scenario)) is None:
                return None
            place = place * len(axis.values) + position
    return place


def _present(axis: Axis, scenario: Scenario) -> int | None:
    """The position of the value that the scenario has."""
    try:
        now = value_at(scenario, axis.field)
    except InputError:
        return None
    now = 1 if now is None and axis.field.endswith(".weight") else now

    def same(value: Any) -> bool:
        if (size := magnitude(now)) is not None:
            return magnitude(value) == size
        return value_text(value).lower() == value_text(now).lower()

    return next((n for n, value in enumerate(axis.values) if same(value)), None)


def _agent_size(scenario: Scenario, path: str) -> str:
    match parse_path(path):
        case ["agents", name, "count"]:
            groups = [g for n, g in enumerate(scenario.agents) if name in (n, g.name)]
            return phrases.amounts(groups[0].resources.quantities) if groups else ""
    return ""
