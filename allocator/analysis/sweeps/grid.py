"""The points of a sweep: every combination of its fields' values, on every seed."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

from allocator.analysis.sweeps.axes import Axis, value_text
from allocator.analysis.sweeps.figures import Figure
from allocator.errors import InputError, Problem
from allocator.limits import MAX_SWEEP_POINTS
from allocator.statistics import difference_interval


class GridPoint(NamedTuple):
    """One run of a sweep."""

    changes: dict[str, Any]
    seed: int

    def row(self, figures: Mapping[str, Any]) -> dict[str, Any]:
        return {**self.changes, "seed": self.seed, **figures}


class Setting(NamedTuple):
    """One combination of values, with a figure's value on each seed (None where it has none)."""

    changes: dict[str, Any]
    first_point: int
    values: list[float | None]

    @property
    def known(self) -> list[float]:
        return [value for value in self.values if value is not None]

    @property
    def mean(self) -> float | None:
        return fmean(self.known) if self.known else None


class Verdict(NamedTuple):
    """The best setting, and those that its seeds do not clearly tell apart from it.

    `tied` says that all the settings, of which there are several, agree on every seed.
    """

    best: Setting
    rivals: list[Setting]
    tied: bool


@dataclass(frozen=True)
class Grid:
    """Points are numbered setting by setting, the seed changing fastest."""

    axes: Sequence[Axis]
    seeds: Sequence[int]

    @classmethod
    def of(cls, axes: Sequence[Axis], first_seed: int, seeds: int) -> "Grid":
        """A grid that is within the limits, on `seeds` seeds in a row."""
        fields = [axis.field for axis in axes]
        if not fields:
            raise InputError("Name at least one field to vary.")
        if len(set(fields)) < len(fields):
            twice = max(fields, key=fields.count)
            raise InputError(Problem("This field is varied twice.", field=twice))
        if "seed" in fields:
            raise InputError(Problem("Give a number of seeds instead.", field="seed"))
        if seeds < 1:
            raise InputError("A sweep needs at least one seed.")
        if (size := math.prod(len(axis.values) for axis in axes) * seeds) > MAX_SWEEP_POINTS:
            raise InputError(
                f"These values and seeds make {size:,} points, "
                f"and a sweep may have at most {MAX_SWEEP_POINTS:,}."
            )
        return cls(axes, [(first_seed + n) % 2**63 for n in range(seeds)])

    @property
    def size(self) -> int:
        return math.prod(len(axis.values) for axis in self.axes) * len(self.seeds)

    @property
    def varied(self) -> list[str]:
        """The fields that tell settings apart: one with a single value is only held at it."""
        several = [axis for axis in self.axes if len(axis.values) > 1]
        return [axis.field for axis in several or self.axes]

    @property
    def searched(self) -> Axis:
        """The one whose least value a target asks for."""
        return next(axis for axis in self.axes if axis.field == self.varied[0])

    def describe(self, setting: Setting, without: str = "") -> str:
        fields = [field for field in self.varied if field != without]
        return ", ".join(f"{field} = {value_text(setting.changes[field])}" for field in fields)

    def combinations(self) -> Iterator[dict[str, Any]]:
        fields = [axis.field for axis in self.axes]
        for values in product(*(axis.values for axis in self.axes)):
            yield dict(zip(fields, values, strict=True))

    def points(self) -> list[GridPoint]:
        return [GridPoint(changes, seed) for changes in self.combinations() for seed in self.seeds]

    def settings(self, values: Sequence[float | None]) -> list[Setting]:
        """Group one figure's values, given point by point."""
        seeds = len(self.seeds)
        return [
            Setting(changes, place * seeds, list(values[place * seeds : (place + 1) * seeds]))
            for place, changes in enumerate(self.combinations())
        ]


def judge(settings: Sequence[Setting], figure: Figure) -> Verdict | None:
    """The best mean among the settings that have a value on every seed; the first, if tied."""
    complete = [setting for setting in settings if None not in setting.values]
    if not complete:
        return None
    choose = max if figure.measure.higher_is_better else min
    best = choose(complete, key=lambda setting: fmean(setting.known))
    rivals = [each for each in complete if each is not best and not _clearly_apart(each, best)]
    tied = len(settings) > 1 and all(each.values == best.values for each in settings)
    return Verdict(best, rivals, tied)


def _clearly_apart(one: Setting, other: Setting) -> bool:
    if len(one.values) == 1:
        return one.values != other.values
    return difference_interval(one.known, other.known, paired=True).excludes(0)
