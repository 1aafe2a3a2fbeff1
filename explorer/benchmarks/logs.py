"""Storing Mesos benchmark logs, and cutting a stored one to what a page shows."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from math import ceil
from typing import Any

from allocator.benchmarks.logs import NO_TIMINGS, read_logs, side_by_side
from allocator.benchmarks.logs.statements import WHOLE_TEST
from allocator.errors import InputError, Problem
from explorer.benchmarks.models import BenchmarkLog
from explorer.database.packing import storable

Row = dict[str, Any]

CHART_ROWS = 400
LISTED_SETTINGS = 200


def store_logs(name: str, files: Sequence[tuple[str, str]]) -> BenchmarkLog:
    log = read_logs(files)
    if not log.measurements:
        raise InputError(Problem(NO_TIMINGS, file=name))
    comparisons = side_by_side(log.measurements)
    return BenchmarkLog.objects.create(
        name=storable(name[:200]),
        timings=len(log.measurements),
        finding=next((c.findings[0] for c in comparisons if c.findings), ""),
        measurements=log.measurements,
        comparisons=comparisons,
        unread=log.unread,
    )


def outline(comparison: dict[str, Any]) -> dict[str, Any]:
    """A comparison without its rows. Its settings come with those of most rounds first."""
    rounds: Counter[str] = Counter()
    for row in comparison["rows"]:
        rounds[row["setting"]] += row["is_round"]
    settings = [setting for setting, _ in rounds.most_common(LISTED_SETTINGS)]
    described = {key: comparison[key] for key in ("title", "series", "findings")}
    return described | {"settings": settings}


def table_rows(comparison: dict[str, Any], search: str) -> list[Row]:
    names = comparison["series"]
    return [
        {
            "setting": row["setting"],
            "step": row["label"],
            "offers": dict(zip(names, row["offers"], strict=True)),
            "seconds": dict(zip(names, row["seconds"], strict=True)),
            "ratio": dict(zip(names[1:], row["ratios"][1:], strict=True)),
        }
        for row in comparison["rows"]
        if search.casefold() in f"{row['setting']} {row['label']}".casefold()
    ]


def chart_rows(comparison: dict[str, Any], setting: str) -> list[Row]:
    """One setting's rounds, or every step if it has under two. Of many, each bucket's extremes."""
    rows = [row for row in comparison["rows"] if row["is_round"] and row["setting"] == setting]
    if len(rows) < 2:
        rows = [row for row in comparison["rows"] if row["label"] != WHOLE_TEST]
    rows = [row | {"position": position} for position, row in enumerate(rows)]
    return rows if len(rows) <= CHART_ROWS else _extremes(rows, len(comparison["series"]))


def _extremes(rows: list[Row], series: int) -> list[Row]:
    """The quickest and the slowest step of each series, in each stretch of the rows."""
    width = ceil(len(rows) * 2 * series / CHART_ROWS)
    kept: set[int] = set()
    for start, index in product(range(0, len(rows), width), range(series)):
        stretch = ((row["seconds"][index], row["position"]) for row in rows[start : start + width])
        if times := [(seconds, position) for seconds, position in stretch if seconds is not None]:
            kept |= {min(times)[1], max(times)[1]}
    return [rows[position] for position in sorted(kept)]
