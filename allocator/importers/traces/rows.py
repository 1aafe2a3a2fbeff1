"""Going through a table's rows, and reading a row's cells by what they mean."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import TypeVar
from unicodedata import normalize

from allocator.errors import InputError, Problem
from allocator.importers.traces.cells import UNKNOWN, Cells
from allocator.importers.traces.columns import RESOURCES, TableColumn
from allocator.importers.traces.table import TraceTable
from allocator.limits import MAX_PROBLEMS
from allocator.resources import Bundle
from allocator.scenario.amounts import bundle_from
from allocator.scenario.phrases import names, plural

T = TypeVar("T")
TOTALS = ("total", "totals", "sum", "grand total")


class TableRows:
    """A table's rows under the columns chosen, with notes on what had to be left out of them."""

    def __init__(self, table: TraceTable, columns: dict[str, TableColumn], limit: int) -> None:
        if table.text.count("\n") - table.header_line > limit:
            raise InputError(f"This table has more than the limit of {limit:,} rows.")
        self.table, self.columns, self.cells = table, columns, Cells(table, columns)
        self.unreadable: dict[str, list[int]] = defaultdict(list)
        """For each optional column, the lines on which it could not be read."""
        self.blanks: Counter[str] = Counter()
        self._totals: list[str] = []

    def read(self, read_row: Callable[["TableRow"], T]) -> list[T]:
        """What `read_row` makes of each, or an error with every row's problem."""
        headings = self.table.headings
        width = max(position for position, heading in enumerate(headings, 1) if heading.strip())
        read: list[T] = []
        problems: list[Problem] = []
        for line, values in self.table.rows():
            try:
                if len(values) < width or any(values[len(headings) :]):
                    raise InputError(
                        f"This row has {plural(len(values), 'cell')}, and the header {width}."
                    )
                if next(filter(None, values)).lower().rstrip(":") in TOTALS:
                    self._totals.append(str(line))
                else:
                    read.append(read_row(TableRow(self, line, values)))
            except InputError as error:
                problems += [problem._replace(line=line) for problem in error.problems]
                if len(problems) >= MAX_PROBLEMS:
                    break
        if not (read or problems):
            problems = [Problem("The table has a header and no rows.", line=self.table.header_line)]
        if problems:
            raise InputError(*problems)
        return read

    def notes(self) -> list[str]:
        notes = [
            f"{heading} could not be read, and was left out, in {plural(len(lines), 'row')} "
            f"from line {lines[0]}."
            for heading, lines in self.unreadable.items()
        ]
        for heading, count in self.blanks.items():
            notes.append(f"{heading} is blank, so 0, in {plural(count, 'row')}.")
        if len(self._totals) > 1:
            notes.append(f"Lines {names(self._totals)} are totals, and were left out.")
        elif self._totals:
            notes.append(f"Line {self._totals[0]} is a total, and was left out.")
        return notes


class TableRow:
    def __init__(self, rows: TableRows, line: int, values: list[str]) -> None:
        self._rows, self._columns, self._line, self._values = rows, rows.columns, line, values

    def has(self, meaning: str) -> bool:
        return meaning in self._columns

    def text(self, meaning: str) -> str:
        """As written: a team may well be called NA."""
        if (column := self._columns.get(meaning)) is None:
            return ""
        value = self._values[column.position]
        return "" if value == "-" else " ".join(normalize("NFC", value).split())

    def given(self, meaning: str) -> str:
        """The text, unless it is a way of saying that there is none."""
        text = self.text(meaning)
        return "" if text.lower() in UNKNOWN else text

    def amount(self, meaning: str) -> float | None:
        return self.read(meaning, self._rows.cells.amount)

    def time(self, meaning: str) -> float | None:
        return self.read(meaning, self._rows.cells.time)

    def whole_number(self, meaning: str) -> int | None:
        return self.read(meaning, self._rows.cells.whole_number)

    def optional(self, meaning: str, read: Callable[[str], T | None]) -> T | None:
        """For a column that a job can do without. A bad cell gets a note, and -1 is unknown."""
        if not self.has(meaning) or self.given(meaning) in ("", "-1"):
            return None
        try:
            return read(meaning)
        except InputError:
            self._rows.unreadable[self._columns[meaning].heading].append(self._line)
            return None

    def read(self, meaning: str, read_cell: Callable[[str, TableColumn], T]) -> T | None:
        if (column := self._columns.get(meaning)) is None:
            return None
        try:
            return read_cell(self._values[column.position], column)
        except InputError as error:
            raise InputError(Problem(str(error), field=column.heading)) from None

    def count(self) -> int:
        count = self.whole_number("count")
        return 1 if count is None else count

    def amounts(self) -> dict[str, float]:
        amounts = {name: self.amount(name) or 0 for name in RESOURCES}
        for name in ("cpus", "mem"):
            if not amounts[name] and self.has(name) and not self.given(name):
                self._rows.blanks[self._columns[name].heading] += 1
        if (share := self.amount("gpu_share")) is not None:
            amounts["gpus"] = (amounts["gpus"] if self.has("gpus") else 1) * share / 1000
        return amounts


def as_bundle(amounts: dict[str, float]) -> Bundle:
    return bundle_from(";".join(f"{name}:{amount}" for name, amount in amounts.items()))
