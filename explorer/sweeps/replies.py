"""What the routes of sweeps work out, as the pages get it."""

from pydantic import ConfigDict, JsonValue, with_config
from typing_extensions import TypedDict

from allocator.analysis.sweeps.results import Sweep

MOST_ERRORS = 5


class SweptAxis(TypedDict):
    field: str
    values: list[JsonValue]


class PlottedFigure(TypedDict):
    name: str
    label: str
    unit: str
    higher_is_better: bool


class FailedPoints(TypedDict):
    error: str
    points: int


class SweepResults(TypedDict):
    figure: PlottedFigure
    values: list[float | None]
    runs: list[int | None]
    statuses: list[str]
    best: int | None
    rivals: list[int]
    tied: bool
    errors: list[FailedPoints]
    totals: dict[str, list[float | None]]


@with_config(ConfigDict(extra="allow"))
class PointRow(TypedDict):
    """It also has a key for each varied field, and for each figure."""

    seed: int
    run: int | None
    status: str
    error: str | None


class FigureChoices(TypedDict):
    cluster: dict[str, str]
    each: dict[str, str]
    roles: list[str]
    frameworks: list[str]


class SuggestedField(TypedDict):
    field: str
    value: JsonValue
    around: float | None


class SweepSuggestions(TypedDict):
    fields: list[SuggestedField]
    warnings: list[str]


def results_reply(sweep: Sweep) -> SweepResults:
    verdict = sweep.verdict
    label, unit, higher = sweep.figure.measure
    errors = sweep.errors.most_common(MOST_ERRORS)
    return SweepResults(
        figure=PlottedFigure(
            name=sweep.figure.name, label=label, unit=unit, higher_is_better=higher
        ),
        values=sweep.values,
        runs=[reading.columns["run"] for reading in sweep.readings],
        statuses=[reading.columns["status"] for reading in sweep.readings],
        best=verdict.best.first_point if verdict else None,
        rivals=[rival.first_point for rival in verdict.rivals] if verdict else [],
        tied=bool(verdict and verdict.tied),
        errors=[FailedPoints(error=error[:500], points=count) for error, count in errors],
        totals=sweep.totals,
    )
