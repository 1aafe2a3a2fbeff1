"""A bound that a figure must keep, such as `roles.ml.p95_wait<=10m`."""

import math
import operator
import re
from collections.abc import Sequence
from typing import NamedTuple

from allocator.analysis.sweeps.axes import NUMBER
from allocator.analysis.sweeps.figures import Figure
from allocator.errors import InputError, Problem
from allocator.scenario import parse_time

TARGET = re.compile(r"(.+?)\s*(<=|>=|<|>|≤|≥)\s*([^<>=≤≥]+)")
COMPARISONS = {
    "<=": (operator.le, "at or under"),
    "<": (operator.lt, "under"),
    ">=": (operator.ge, "at or above"),
    ">": (operator.gt, "over"),
}
LONGEST_TEXT = 2000


class Target(NamedTuple):
    figure: Figure
    comparison: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> "Target":
        try:
            if len(text) > LONGEST_TEXT or not (match := TARGET.fullmatch(text.strip())):
                raise InputError(
                    "Write a figure, <= or >=, and a value, as in p95_wait<=10m or launched>=100."
                )
            figure = Figure.named(match[1])
            comparison = {"≤": "<=", "≥": ">="}.get(match[2], match[2])
            return cls(figure, comparison, _bound(match[3].strip(), figure.measure.unit))
        except InputError as error:
            raise InputError(
                *(Problem(p.message, field="target") for p in error.problems)
            ) from None

    def __str__(self) -> str:
        """As in "at or under 10 min"."""
        return f"{COMPARISONS[self.comparison][1]} {self.figure.measure.text(self.bound)}"

    def worst(self, values: Sequence[float | None]) -> float | None:
        """That of the seed which comes off worst. None if any seed has no value."""
        known = [value for value in values if value is not None]
        choose = max if "<" in self.comparison else min
        return choose(known) if len(known) == len(values) else None

    def miss(self, values: Sequence[float | None]) -> float:
        """0 if every seed meets it; otherwise how far off the worst is, as a part of the bound."""
        if (worst := self.worst(values)) is None:
            return math.inf
        if COMPARISONS[self.comparison][0](worst, self.bound):
            return 0
        return max(abs(worst - self.bound) / (abs(self.bound) or 1), math.ulp(0))


def _bound(text: str, unit: str) -> float:
    if unit == "seconds":
        if math.isinf(seconds := parse_time(text)):
            raise InputError("The value must be a finite time, such as 10m.")
        return seconds
    digits = text.removesuffix("%").strip() if unit == "fraction" else text
    if not re.fullmatch(NUMBER, digits):
        raise InputError(f'"{text[:40]}" is not a number such as 100 or 0.9.')
    value = float(digits) if digits == text else round(float(digits) / 100, 12)
    if unit == "fraction" and value > 1:
        raise InputError(f"This figure is a part of the whole. Write 0.9 or 90%, not {text}.")
    return value
