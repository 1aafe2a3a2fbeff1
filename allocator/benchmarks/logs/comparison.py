"""Puts a log's series side by side, with a ratio for each step rather than one for them all."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby

from allocator.benchmarks.logs.measurements import Measurement
from allocator.benchmarks.logs.statements import WHOLE_TEST

# A log has one sample of each step, so a smaller difference says nothing.
TOLERANCE = 0.05

_BASELINE = re.compile(r"before|without|w/o|baseline|old|original|unpatched|master$", re.IGNORECASE)
_OFFER_COUNT = re.compile(r"(?<=^made )\S+ \S+")


@dataclass(frozen=True)
class Row:
    """One step in each series, None where one lacks it. Ratios are to the first series."""

    setting: str
    label: str
    is_round: bool
    seconds: list[float | None]
    offers: list[int | None]
    ratios: list[float | None]


@dataclass(frozen=True)
class Comparison:
    title: str
    series: list[str]
    rows: list[Row]
    findings: list[str]


def side_by_side(measurements: Iterable[Measurement]) -> list[Comparison]:
    comparisons: dict[int, dict[str, list[Measurement]]] = defaultdict(lambda: defaultdict(list))
    for measurement in measurements:
        comparisons[measurement.comparison][measurement.series].append(measurement)
    return [_compare(series) for _, series in sorted(comparisons.items())]


def _compare(series: dict[str, list[Measurement]]) -> Comparison:
    names = list(series)
    if len(names) == 2:
        names.sort(key=lambda name: not _BASELINE.match(name))
    rows = [_row(cells, len(names)) for cells in _match([series[name] for name in names])]
    findings = [_finding(rows, index, names) for index in range(1, len(names))]
    return Comparison(series[names[0]][0].title, names, rows, findings)


def _test_name(measurement: Measurement) -> str:
    """People shorten `Prefix/Suite.Test/2` from the left."""
    return measurement.benchmark.rpartition(".")[2]


_PLACES: tuple[Callable[[Measurement], str], ...] = (
    _test_name,
    lambda measurement: measurement.section,
    # Only the numbers: the wording changed between versions of Mesos.
    lambda measurement: " ".join(re.findall(r"\d+", measurement.setup)),
)


def _match(series: list[list[Measurement]]) -> list[dict[int, Measurement]]:
    """Groups the same step of each series. A heading that one series leaves out is ignored."""
    places = [place for place in _PLACES if all(any(map(place, one)) for one in series)]
    steps: dict[tuple[object, ...], dict[int, Measurement]] = defaultdict(dict)
    for index, measurements in enumerate(series):
        seen: Counter[tuple[str, ...]] = Counter()
        for measurement in measurements:
            # How many offers a round made is its result, which may differ between series.
            step = _OFFER_COUNT.sub("", measurement.label.casefold())
            step = step.replace("slave", "agent")  # Mesos 1.0 renamed them.
            key = (*(place(measurement).casefold() for place in places), step)
            seen[key] += 1
            steps[*key, seen[key]][index] = measurement
    return list(steps.values())


def _row(cells: dict[int, Measurement], width: int) -> Row:
    first = next(iter(cells.values()))
    seconds = [cells[i].seconds if i in cells else None for i in range(width)]
    baseline = seconds[0]
    return Row(
        setting=" · ".join(filter(None, [_test_name(first), first.section, first.setup])),
        label=first.label,
        is_round=first.offers is not None or first.label.startswith("round"),
        seconds=seconds,
        offers=[cells[i].offers if i in cells else None for i in range(width)],
        ratios=[None if not baseline or time is None else time / baseline for time in seconds],
    )


def _finding(rows: list[Row], index: int, names: list[str]) -> str:
    """How one series stands against the first, over the rounds or, if there are none, all steps."""
    paired = [row for row in rows if row.ratios[index] and row.label != WHOLE_TEST]
    rounds = [row for row in paired if row.is_round]
    ratios = [row.ratios[index] or 1 for row in rounds or paired]
    name, baseline = f"“{names[index]}”", f"“{names[0]}”"
    if not ratios:
        return f"{name} has no step in common with {baseline}."
    steps = f"{len(ratios)} {'round' if rounds else 'step'}{'s' if len(ratios) > 1 else ''}"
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
