"""A CSV table as spreadsheets save it: any separator, a title above the header, empty rows."""

import csv
import re
from collections.abc import Callable, Iterator
from io import StringIO
from itertools import islice
from typing import NamedTuple

from allocator.errors import InputError, Problem
from allocator.importers.traces.columns import RESOURCES, TableColumn, column_for

SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 30
RULER = re.compile(r"^ *-+( +-+)+ *$", re.MULTILINE)


class TraceTable(NamedTuple):
    text: str
    separator: str
    header_line: int
    headings: list[str]
    columns: list[TableColumn]

    @property
    def has_resources(self) -> bool:
        return any(column.meaning in RESOURCES for column in self.columns)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header that holds anything, with its line."""
        lines = islice(StringIO(self.text), self.header_line, None)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        header = [heading.strip() for heading in self.headings]
        try:
            for row in reader:
                cells = [cell.strip() for cell in row]
                is_comment = (
                    bool(cells) and cells[0].startswith(("#", "```")) and not any(cells[1:])
                )
                if any(cells) and cells != header and not is_comment:
                    yield self.header_line + reader.line_num, cells
        except csv.Error as error:
            line = self.header_line + reader.line_num
            raise InputError(Problem(f"This row is not valid CSV: {error}.", line=line)) from None


def find_table(
    text: str, read_heading: Callable[[str, int], TableColumn | None] = column_for
) -> TraceTable:
    """The header is the early line that names most known columns."""
    found, text = [], with_bars(text)
    lines = text[:100_000].split("\n")[:LINES_ABOVE_HEADER]
    for number, line in enumerate(lines, start=1):
        for separator in SEPARATORS:
            headings = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            columns = list(filter(None, map(read_heading, headings, range(len(headings)))))
            found.append(TraceTable(text, separator, number, headings, columns))
    return max(found, key=lambda table: (len(table.columns), table.has_resources))


def with_bars(text: str) -> str:
    """Columns aligned over a line of dashes, as sacct prints them, as cells between bars."""
    if not (ruler := RULER.search(text[:10_000])):
        return text
    starts = [dashes.start() for dashes in re.finditer("-+", ruler[0])]
    cuts = list(map(slice, starts, [*starts[1:], None]))
    lines = ("" if RULER.match(line) else line for line in text.split("\n"))
    return "\n".join("|".join(line[cut].strip() for cut in cuts) if line else "" for line in lines)


def looks_like_table(text: str) -> bool:
    """Whether the last whole lines of its start are split alike by some separator."""
    lines = [line for line in text[:100_000].split("\n")[:LINES_ABOVE_HEADER] if line.strip()][-2:]
    return (
        len(lines) == 2
        and any(
            0 < lines[0].count(separator) == lines[1].count(separator) for separator in SEPARATORS
        )
        and not re.search(r"^\s*[\w-]+: ", text[:1000], re.MULTILINE)
    )
