"""Puts a log's series side by side, with a ratio for each step rather than one for them all."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from allocator.baselines import baseline_first
from allocator.benchmarks.logs.measurements import Measurement
from allocator.benchmarks.logs.pairing import Step, pair_steps
from allocator.benchmarks.logs.statements import WHOLE_TEST
from allocator.scenario.phrases import plural

# A log has one sample of each step, so a smaller difference says nothing.
TOLERANCE = 0.05


@dataclass(frozen=True)
class LogRow:
    """One step in each series, None where one lacks it. Ratios are to the first series."""

    setting: str
    label: str
    is_round: bool
    seconds: list[float | None]
    offers: list[int | None]
    ratios: list[float | None]


@dataclass(frozen=True)
class LogComparison:
    title: str
    series: list[str]
    rows: list[LogRow]
    findings: list[str]

    def against(self, baseline: int) -> "LogComparison":
        """The same steps, with another of the series first."""
        order = sorted(range(len(self.series)), key=lambda index: index != baseline)
        rows = []
        for row in self.rows:
            seconds, offers = [row.seconds[i] for i in order], [row.offers[i] for i in order]
            rows.append(replace(row, seconds=seconds, offers=offers, ratios=_ratios(seconds)))
        return _comparison(self.title, [self.series[index] for index in order], rows)


def side_by_side(measurements: Iterable[Measurement]) -> list[LogComparison]:
    comparisons: dict[int, dict[str, list[Measurement]]] = defaultdict(lambda: defaultdict(list))
    for measurement in measurements:
        comparisons[measurement.comparison][measurement.series].append(measurement)
    return [_compare(series) for _, series in sorted(comparisons.items())]


def _compare(series: dict[str, list[Measurement]]) -> LogComparison:
    names = baseline_first(list(series)) if len(series) == 2 else list(series)
    rows = [_row(step, len(names)) for step in pair_steps([series[name] for name in names])]
    return _comparison(series[names[0]][0].title, names, rows)


def _comparison(title: str, names: list[str], rows: list[LogRow]) -> LogComparison:
    findings = [_finding(rows, i, names) + _unpaired(rows, i) for i in range(1, len(names))]
    return LogComparison(title, names, rows, findings)


def _row(step: Step, width: int) -> LogRow:
    first = step[min(step)]
    seconds = [step[i].seconds if i in step else None for i in range(width)]
    return LogRow(
        setting=" · ".join(filter(None, [first.test, first.section, first.setup])),
        label=first.label,
        is_round=first.offers is not None or first.label.startswith("round"),
        seconds=seconds,
        offers=[step[i].offers if i in step else None for i in range(width)],
        ratios=_ratios(seconds),
    )


def _ratios(seconds: list[float | None]) -> list[float | None]:
    return [None if not seconds[0] or time is None else time / seconds[0] for time in seconds]


def _unpaired(rows: list[LogRow], index: int) -> str:
    """Says so if some set-ups were compared, and others were run on one side only."""
    compared = {row.setting for row in rows if row.ratios[index]}
    timed = {row.setting for row in rows if row.seconds[0] or row.seconds[index]}
    alone = len(timed - compared)
    if not (compared and alone):
        return ""
    return f" Not compared: {plural(alone, 'set-up')} that only one of them has."


def _finding(rows: list[LogRow], index: int, names: list[str]) -> str:
    """How one series stands against the first, over the rounds or, if there are none, all steps."""
    paired = [row for row in rows if row.ratios[index] and row.label != WHOLE_TEST]
    rounds = [row for row in paired if row.is_round]
    ratios = [row.ratios[index] or 1 for row in rounds or paired]
    name, baseline = f"“{names[index]}”", f"“{names[0]}”"
    if not ratios:
        return f"{name} has no step in common with {baseline} at the same set-up."
    steps = plural(len(ratios), "round" if rounds else "step")
    faster = [1 / ratio for ratio in ratios if ratio < 1 - TOLERANCE]
    slower = [ratio for ratio in ratios if ratio > 1 + TOLERANCE]
    if faster and slower:
        sides = groupby(ratio > 1 for ratio in ratios if abs(ratio - 1) > TOLERANCE)
        opening = "The series cross: " if rounds and len(list(sides)) == 2 else ""
        return (
            f"{opening}{name} is faster than {baseline} in {len(faster)} of {steps} "
            f"({_span(faster)}) and slower in {len(slower)} ({_span(slower)})."
        )
    if changed := faster or slower:
        way = "faster" if faster else "slower"
        return f"{name} is {way} than {baseline} in {len(changed)} of {steps} ({_span(changed)})."
    return f"{name} is within {TOLERANCE:.0%} of {baseline} in {steps}."


def _span(factors: list[float]) -> str:
    ends = (f"{f:.2f}×" if f < 10 else f"{f:,.0f}×" for f in (min(factors), max(factors)))
    return " to ".join(dict.fromkeys(ends))
