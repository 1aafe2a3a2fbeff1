"""Storing Mesos benchmark logs, and cutting a stored one to what a page shows."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from math import ceil
from typing import Any

from allocator.benchmarks.logs import NO_TIMINGS, LogComparison, LogRow, read_logs, side_by_side
from allocator.benchmarks.logs.statements import WHOLE_TEST
from allocator.errors import InputError, Problem
from allocator.limits import MAX_FILES
from explorer.benchmarks.models import BenchmarkLog
from explorer.database.packing import storable
from explorer.jobs.offloading import request_progress

CHART_ROWS = 400
LISTED_SETTINGS = 200


def store_logs(name: str, files: Sequence[tuple[str, bytes]]) -> BenchmarkLog:
    """With no `name`, it goes by those of the files."""
    if len(files) > MAX_FILES:
        raise InputError(f"Send at most {MAX_FILES} files at once.")
    name = name or ", ".join(filename for filename, _ in files)
    request_progress.stage(f"Reading {name}")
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
        warnings=log.warnings,
    )


def load_comparison(log: BenchmarkLog, number: int, baseline: str) -> LogComparison:
    """`baseline` names the series to put first, if not the one that was."""
    stored = log.comparisons[number - 1]
    comparison = LogComparison(**stored | {"rows": [LogRow(**row) for row in stored["rows"]]})
    if baseline in comparison.series[1:]:
        return comparison.against(comparison.series.index(baseline))
    return comparison


def settings_of(comparison: LogComparison) -> list[str]:
    """Those with the most rounds that were compared come first."""
    rounds: Counter[str] = Counter()
    for row in comparison.rows:
        rounds[row.setting] += row.is_round * (1 + len(comparison.rows) * any(row.ratios[1:]))
    return [setting for setting, _ in rounds.most_common(LISTED_SETTINGS)]


def table_rows(comparison: LogComparison, search: str) -> list[dict[str, Any]]:
    names = comparison.series
    return [
        {
            "setting": row.setting,
            "step": row.label,
            "offers": dict(zip(names, row.offers, strict=True)),
            "seconds": dict(zip(names, row.seconds, strict=True)),
            "ratio": dict(zip(names[1:], row.ratios[1:], strict=True)),
        }
        for row in comparison.rows
        if search.casefold() in f"{row.setting} {row.label}".casefold()
    ]


def chart_rows(comparison: LogComparison, setting: str) -> list[dict[str, Any]]:
    """One setting's rounds, or every step if it has under two. Of many, each bucket's extremes."""
    rows = [row for row in comparison.rows if row.is_round and row.setting == setting]
    if len(rows) < 2:
        rows = [row for row in comparison.rows if row.label != WHOLE_TEST]
    kept = range(len(rows)) if len(rows) <= CHART_ROWS else _extremes(rows)
    return [vars(rows[position]) | {"position": position} for position in kept]


def _extremes(rows: list[LogRow]) -> list[int]:
    """Where each series has its quickest and its slowest step, in each stretch of the rows."""
    series = len(rows[0].seconds)
    width = ceil(len(rows) * 2 * series / CHART_ROWS)
    kept: set[int] = set()
    for start, index in product(range(0, len(rows), width), range(series)):
        stretch = enumerate((row.seconds[index] for row in rows[start : start + width]), start)
        if times := [(seconds, position) for position, seconds in stretch if seconds is not None]:
            kept |= {min(times)[1], max(times)[1]}
    return sorted(kept)
