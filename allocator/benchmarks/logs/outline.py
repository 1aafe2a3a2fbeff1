"""Gives each timing the series, benchmark and set-up named in the lines above it."""

from dataclasses import replace

from allocator.benchmarks.logs.context import Heading, Preamble, find_heading
from allocator.benchmarks.logs.durations import seconds_of
from allocator.benchmarks.logs.measurements import Measurement
from allocator.benchmarks.logs.statements import StatedTiming
from allocator.errors import InputError, Problem

UNNAMED = "Log"
_MOST_SERIES = 12


class Outline:
    """Where the reader is: which comparison, series, benchmark and set-up the next timing is in."""

    def __init__(self) -> None:
        self.measurements: list[Measurement] = []
        self.comparison = 1
        self.series = UNNAMED
        self.title = self.benchmark = self.section = self.setup = ""
        self.compared: set[str] = set()
        self.series_start = 0
        self.said: set[str] = set()
        self.benchmarks: set[str] = set()

    def read_up_to(self, preamble: Preamble, label: str) -> None:
        """Take in the text that leads up to a timing with this label."""
        heading = find_heading(preamble.pieces)
        if heading and self.section and not heading.names_series and heading.has_colon:
            self.section = heading.name
        elif heading and self._starts_series(heading, preamble, label):
            self._open_series(heading)
        elif "setup:" in preamble.setup.lower() and not preamble.benchmark:
            self._backdate(preamble.setup)
        if preamble.benchmark:
            self.benchmark, self.setup = preamble.benchmark, ""
        self.setup = preamble.setup or self.setup
        self.said |= {label, self.benchmark, self.setup, ""}
        self.benchmarks.add(self.benchmark)

    def _starts_series(self, heading: Heading, preamble: Preamble, label: str) -> bool:
        if heading.names_series or heading.has_colon or not self.measurements:
            return True
        # Any other short line is a heading only if the same measurements begin again under it.
        return {label, preamble.benchmark, preamble.setup} <= self.said

    def _open_series(self, heading: Heading) -> None:
        self.section = heading.section
        if heading.name == self.series:
            return
        if self.measurements:
            self.compared.add(self.series.casefold())
        most = 2 if heading.title else _MOST_SERIES
        if heading.name.casefold() in self.compared or len(self.compared) >= most:
            self.comparison += 1
            self.compared = set()
        if not self.compared:
            self.title = heading.title
        if len(self.benchmarks) > 1:
            self.benchmark = ""
        self.series, self.setup = heading.name, ""
        self.series_start = len(self.measurements)
        self.said, self.benchmarks = set(), set()

    def _backdate(self, setup: str) -> None:
        """Mesos prints a `setup:` line after the timings of adding agents and frameworks."""
        for index in range(len(self.measurements) - 1, self.series_start - 1, -1)[:2]:
            if not self.measurements[index].label.lower().startswith("added"):
                return
            self.measurements[index] = replace(self.measurements[index], setup=setup)

    def add(self, timing: StatedTiming, line: int) -> None:
        try:
            seconds = seconds_of(timing.duration)
        except ValueError as error:
            raise InputError(Problem(str(error), line=line)) from None
        self.measurements.append(
            Measurement(
                series=self.series,
                label=timing.label,
                seconds=seconds,
                offers=timing.offers,
                comparison=self.comparison,
                title=self.title,
                benchmark=self.benchmark,
                section=self.section,
                setup=self.setup,
                detail=timing.detail,
                written=timing.duration[0],
                line=line,
            )
        )
