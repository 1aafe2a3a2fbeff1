"""What the routes of sweeps work out, as the pages get it."""

from collections.abc import Collection, Iterable
from itertools import islice

from pydantic import ConfigDict, JsonValue, with_config
from typing_extensions import TypedDict

from allocator.analysis.sweeps.figures import SUBJECT_MEASURES, Figure, cluster_figures, has_meaning
from allocator.analysis.sweeps.results import Sweep
from allocator.analysis.sweeps.sizing import Sizing
from allocator.analysis.sweeps.suggestions import SuggestedField

MOST_ERRORS = 5
MOST_NAMES = 2000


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


class SizingReply(TypedDict):
    """`smallest` and `met` give the first point of a setting."""

    answer: str
    figure: str
    bound: float
    smallest: int | None
    met: list[int]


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
    remarks: list[str]
    sizing: SizingReply | None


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


class SweepSuggestions(TypedDict):
    fields: list[SuggestedField]
    figures: FigureChoices
    warnings: list[str]


def figure_choices(
    resources: Collection[str], roles: Iterable[str], frameworks: Iterable[str], direct: bool
) -> FigureChoices:
    return FigureChoices(
        cluster={n: Figure.named(n).measure.label for n in cluster_figures(resources, direct)},
        each={n: each.label for n, each in SUBJECT_MEASURES.items() if has_meaning(n, direct)},
        roles=list(islice(roles, MOST_NAMES)),
        frameworks=list(islice(frameworks, MOST_NAMES)),
    )


def sizing_reply(sizing: Sizing) -> SizingReply:
    return SizingReply(
        answer=sizing.answer,
        figure=sizing.target.figure.name,
        bound=sizing.target.bound,
        smallest=sizing.smallest.first_point if sizing.smallest else None,
        met=[setting.first_point for setting in sizing.met],
    )


def results_reply(sweep: Sweep) -> SweepResults:
    verdict = sweep.verdict
    label, unit, higher = sweep.figure.measure
    errors = sweep.errors.most_common(MOST_ERRORS)
    return SweepResults(
        figure=PlottedFigure(
            name=sweep.figure.name, label=label, unit=unit, higher_is_better=higher
        ),
        values=sweep.values,
        runs=[reading.columns.get("run") for reading in sweep.readings],
        statuses=[reading.columns.get("status", "skipped") for reading in sweep.readings],
        best=verdict.best.first_point if verdict else None,
        rivals=[rival.first_point for rival in verdict.rivals] if verdict else [],
        tied=bool(verdict and verdict.tied),
        errors=[FailedPoints(error=error[:500], points=count) for error, count in errors],
        totals=sweep.totals,
        remarks=sweep.remarks,
        sizing=sizing_reply(sweep.sizing) if sweep.sizing else None,
    )
