"""Lines over time as SVG paths, with their axes. A template stretches them to any width."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from allocator.analysis.lines import Line, thinned
from allocator.scenario import phrases
from allocator.simulation import Recording

WIDTH, HEIGHT = 1000, 400
MOST_STEPS = 5
# Seconds, the unit's name, and the steps that a clock suggests in it.
TIME_UNITS = (
    (1, "s", (1, 2, 5, 10, 15, 30)),
    (60, "min", (1, 2, 5, 10, 15, 30)),
    (3600, "h", (1, 2, 3, 6, 12)),
)
DAY = 86400


class Tick(NamedTuple):
    percent: float
    label: str


class ChartAxis(NamedTuple):
    end: float
    ticks: list[Tick]


def time_axis(seconds: float) -> ChartAxis:
    for size, unit, steps in TIME_UNITS:
        if fitting := [step for step in steps if step * size * MOST_STEPS >= seconds]:
            return ChartAxis(seconds, _ticks(seconds / size, fitting[0], f" {unit}"))
    return ChartAxis(seconds, _ticks(seconds / DAY, _round_step(seconds / DAY, least=1), " d"))


def value_axis(highest: float, unit: str) -> ChartAxis:
    """From zero to a round number. The unit is "%" for fractions, "count", or a suffix."""
    scale = 100 if unit == "%" else 1
    highest = round(highest * scale, 6) or scale
    step = _round_step(highest, least=1 if unit == "count" else 0.001)
    end = step * math.ceil(round(highest / step, 6))
    return ChartAxis(end / scale, _ticks(end, step, "" if unit == "count" else unit))


def step_path(line: Line, recording: Recording, across: ChartAxis, up: ChartAxis) -> str:
    """Each value holds until the next, and the last until the run ends. None leaves a gap."""
    [line] = thinned([line], recording.time_of)
    times = [*map(recording.time_of, line.rounds), recording.duration]
    xs = [round(time / across.end * WIDTH) for time in times]
    ys = [None if value is None else round(HEIGHT * (1 - value / up.end)) for value in line.values]
    return "".join(_steps(xs, ys))


def _steps(xs: Sequence[int], ys: Sequence[int | None]) -> Iterator[str]:
    x, y = xs[0], None
    for next_x, next_y in zip(xs, [*ys, None], strict=True):
        if next_y == y:
            continue
        if y is None:
            yield f"M{next_x} {next_y}"
        else:
            yield f"h{next_x - x}" if next_x > x else ""
            yield "" if next_y is None else f"v{next_y - y}"
        x, y = next_x, next_y


def _round_step(span: float, least: float) -> float:
    """1, 2 or 5 times a power of ten."""
    rough = max(span / MOST_STEPS, least)
    power = 10.0 ** math.floor(math.log10(rough))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)


def _ticks(end: float, step: float, suffix: str) -> list[Tick]:
    values = [step * number for number in range(math.floor(round(end / step, 6)) + 1)]
    return [Tick(round(100 * at / end, 2), phrases.number(at) + suffix) for at in values]
