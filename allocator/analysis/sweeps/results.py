"""What a sweep has found, whether its points ran in a pool of processes or on a server's queue."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from allocator.analysis.sweeps.costs import remarks_on
from allocator.analysis.sweeps.figures import TOTAL, Figure, Figures
from allocator.analysis.sweeps.grid import Grid, Setting, Verdict, judge
from allocator.analysis.sweeps.plan import ScenarioFacts
from allocator.analysis.sweeps.sizing import Sizing
from allocator.analysis.sweeps.targets import Target
from allocator.resources import Quantities


class Reading(NamedTuple):
    """A point's figures, or why it has none. `columns` are further facts for its row."""

    figures: Figures
    error: str | None = None
    columns: Mapping[str, Any] = {}

    @property
    def ended(self) -> bool:
        return bool(self.figures or self.error)


NOT_RUN = Reading({})


@dataclass(frozen=True)
class Sweep:
    """A reading for each point of the grid, and the figure by which they are judged.

    With a `target`, only the points that a search needs are run.
    """

    grid: Grid
    figure: Figure
    readings: list[Reading]
    reused: int
    facts: ScenarioFacts = field(default_factory=ScenarioFacts)
    target: Target | None = None

    @property
    def warnings(self) -> list[str]:
        return self.facts.warnings

    @property
    def values(self) -> list[float | None]:
        """The figure at each point."""
        return [reading.figures.get(self.figure.name) for reading in self.readings]

    @cached_property
    def settings(self) -> list[Setting]:
        """Those that were run, or are to be."""
        every = self.settings_by(self.figure)
        return [each for each in every if self.readings[each.first_point] != NOT_RUN]

    @property
    def verdict(self) -> Verdict | None:
        return judge(self.settings, self.figure)

    @cached_property
    def sizing(self) -> Sizing | None:
        return Sizing(self, self.target) if self.target else None

    @property
    def smallest(self) -> Setting | None:
        """The setting with the least value that meets the target on every seed."""
        return self.sizing.smallest if self.sizing else None

    @property
    def answer(self) -> str:
        if self.sizing:
            return self.sizing.answer
        verdict, measure = self.verdict, self.figure.measure
        if verdict is None:
            return f"No setting has a value for {measure.label} on every seed."
        value = measure.text(verdict.best.mean)
        if verdict.tied:
            return f"These settings make no difference to {measure.label}: {value}."
        best = self.grid.describe(verdict.best)
        return f"The best setting is {best}, with {measure.label} at {value}."

    @property
    def marks(self) -> dict[int, str]:
        """A few words on the settings that stand out, by their first point."""
        if self.sizing:
            marks = {setting.first_point: "enough" for setting in self.sizing.met}
            least = self.smallest
            return marks | ({least.first_point: "least that is enough"} if least else {})
        if not (verdict := self.verdict) or verdict.tied:
            return {}
        marks = {rival.first_point: "not clearly worse" for rival in verdict.rivals}
        return marks | {verdict.best.first_point: "best"}

    @property
    def remarks(self) -> list[str]:
        """Sentences to go with the answer, such as what it costs."""
        if self.sizing:
            return list(self.sizing.details())
        return list(remarks_on(self, verdict)) if (verdict := self.verdict) else []

    @property
    def errors(self) -> Counter[str]:
        """How many points failed for each reason."""
        return Counter(reading.error for reading in self.readings if reading.error)

    @property
    def totals(self) -> dict[str, list[float | None]]:
        """The cluster's size in each of `settings`, for the resources in which they differ."""
        sizes = [self.total_of(setting) for setting in self.settings]
        totals = {
            name: [size.get(name, 0) / 1000 if size else None for size in sizes]
            for name in sorted(set().union(*sizes))
        }
        return {name: each for name, each in totals.items() if len(set(each) - {None}) > 1}

    def next_points(self) -> list[int]:
        """The numbers of the points to start now: all of them, or a search's next step."""
        settings = self.sizing.wanted if self.sizing else self.settings_by(self.figure)
        numbers = (s.first_point + n for s in settings for n in range(len(self.grid.seeds)))
        return [number for number in numbers if self.readings[number] == NOT_RUN]

    def rows(self) -> list[dict[str, Any]]:
        """One flat record for each point that was run, as a data frame takes them."""
        return [
            point.row({**reading.columns, **reading.figures}) | {"error": reading.error}
            for point, reading in zip(self.grid.points(), self.readings, strict=True)
            if reading != NOT_RUN
        ]

    def settings_by(self, figure: Figure) -> list[Setting]:
        return self.grid.settings([reading.figures.get(figure.name) for reading in self.readings])

    def readings_of(self, setting: Setting) -> list[Reading]:
        return self.readings[setting.first_point : setting.first_point + len(self.grid.seeds)]

    def mean_of(self, setting: Setting, figure: str) -> float | None:
        values = [reading.figures.get(figure) for reading in self.readings_of(setting)]
        known = [value for value in values if value is not None]
        return fmean(known) if known else None

    def total_of(self, setting: Setting) -> Quantities:
        """The cluster's size, once a point of the setting has finished."""
        figures = next((each.figures for each in self.readings_of(setting) if each.figures), {})
        parts = ((*name.partition("."), value) for name, value in figures.items())
        return {name: round(n * 1000) for table, _, name, n in parts if table == TOTAL and n}
