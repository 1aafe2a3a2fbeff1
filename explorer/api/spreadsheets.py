"""CSV that a spreadsheet can open safely. The API and the command line both write it."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


def to_csv(rows: Iterable[Mapping[str, Any]]) -> str:
    """Nested mappings become columns named like `allocated.cpus`."""
    flat = [dict(flatten(row)) for row in rows]
    columns = list(dict.fromkeys(column for row in flat for column in row))
    return "".join(csv_lines(flat, columns))


def csv_lines(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Iterator[str]:
    """The header and then each flat row, so that many need not be in memory at once."""
    text = io.StringIO()
    # Quoting all text keeps "a;=1" in one cell where the list separator is a semicolon.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for values in chain([columns], (map(row.get, columns) for row in rows)):
        writer.writerow(map(cell, values))
        yield text.getvalue()
        text.seek(0)
        text.truncate()


def flatten(row: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in row.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return f"'{text}" if text.lstrip(" ").startswith(FORMULA_STARTS) else text
