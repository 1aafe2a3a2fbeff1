"""Numbers and times in a table's cells."""

import re
from itertools import islice

from allocator.errors import InputError
from allocator.importers.traces.columns import (
    LENGTHS_OF_TIME,
    RESOURCES,
    SCALES,
    TIMES,
    TableColumn,
)
from allocator.importers.traces.dates import DATE, Order, orders_shown, timestamp
from allocator.importers.traces.table import TraceTable
from allocator.scenario.times import FOREVER, LONGEST, parse_time

MISSING = frozenset({"", "-", "na", "n/a", "null", "none", "unknown"})
# For a time or a name. An amount that is not a number is more likely a mistake than a gap.
UNKNOWN = MISSING | {"nan", "nat", "(null)", "partition_limit", "invalid"}
AMOUNT = re.compile(r"\+?([\d.,' \xa0\u202f]*\d\.?(?:e[+-]?\d{1,3})?)\s*([a-zµ]*)", re.ASCII)
EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
CLOCK = re.compile(r"(?:(\d{1,5})-)?(\d{1,6}):([0-5]\d):([0-5]\d(?:\.\d+)?)", re.ASCII)
LARGEST = 1e15
ROWS_SAMPLED = 20_000  # to learn the decimal mark


class Cells:
    """Reads the cells of one table, whose rows show its decimal mark and its order of dates."""

    def __init__(self, table: TraceTable, columns: dict[str, TableColumn]) -> None:
        self._table, separator = table, table.separator
        self._times = [columns[meaning].position for meaning in TIMES if meaning in columns]
        self._orders: dict[int, set[Order]] = {}
        numeric = [columns[each].position for each in RESOURCES if each in columns] + self._times
        sample = (values for _, values in islice(table.rows(), ROWS_SAMPLED))
        numeric_cells = (row[at] for row in sample for at in numeric if at < len(row))
        marks = set(filter(None, map(decimal_mark_of, numeric_cells)))
        # Only where a spreadsheet chose semicolons is a decimal comma as likely as a point.
        self._mark = marks.pop() if len(marks) == 1 else "." if separator == "," else None
        self._point_is_decimal = separator != ";"

    def amount(self, cell: str, column: TableColumn) -> float | None:
        """In our unit, from the cell's own if it has one, and else from the heading's."""
        if cell.isdigit() and cell.isascii() and len(cell) < 15:
            return int(cell) * column.scale
        if cell.lower() in MISSING:
            return None
        if cell.startswith("-"):
            raise InputError(f'cannot be negative, and this is "{cell[:40]}".')
        match = AMOUNT.fullmatch(cell[:60].lower())
        units = SCALES.get(column.meaning, {})
        if not match or (match[2] and match[2] not in units) or len(cell) > 60:
            raise InputError(f'must be a number, not "{cell[:40]}".')
        value = self._number(match[1]) * (units[match[2]] if match[2] else column.scale)
        if value > LARGEST:
            raise InputError(f'"{cell}" is too large.')
        return value

    def whole_number(self, cell: str, column: TableColumn) -> int | None:
        if column.meaning == "priority" and re.fullmatch(r"-[0-9]{1,9}", cell):
            return int(cell)
        number = self.amount(cell, column)
        if number is not None and number % 1:
            raise InputError("must be a whole number.")
        return None if number is None else int(number)

    def _number(self, text: str) -> float:
        mark = decimal_mark_of(text) or self._mark
        surely_decimal = "." in text and self._point_is_decimal
        if mark is None and EITHER_WAY.fullmatch(text) and not surely_decimal:
            whole, fraction = text[:-4], text[-3:]
            raise InputError(
                f'"{text}" could be {whole}{fraction} or {whole} and a fraction. '
                "Save the table with commas between cells, and no thousands separators."
            )
        whole, _, fraction = text.partition(mark or ".")
        groups = re.split(r"[.,' \xa0\u202f]", whole)
        try:
            if any(len(group) != 3 for group in groups[1:]):
                raise ValueError
            return float(f"{''.join(groups)}.{fraction}" if fraction else "".join(groups))
        except ValueError:
            raise InputError(f'must be a number, not "{text}".') from None

    def time(self, cell: str, column: TableColumn) -> float | None:
        """Seconds: a number, `5m`, `1:30:00`, or a date, which counts from 1970."""
        seconds: float | None
        if cell.lower() in UNKNOWN:
            return None
        if cell.lower() == "unlimited":
            return FOREVER
        if clock := CLOCK.fullmatch(cell):
            days, hours, minutes, rest = (float(part or 0) for part in clock.groups())
            seconds = ((days * 24 + hours) * 60 + minutes) * 60 + rest
        elif DATE.match(cell):
            if column.meaning in LENGTHS_OF_TIME:
                raise InputError(f'must be a length of time, and "{cell[:40]}" is a date.')
            seconds = timestamp(cell, lambda: self._date_orders(column))
        elif re.fullmatch(r"forever|(\d+[a-z]+\s*){2,5}", cell[:60].lower()):
            return parse_time(cell)
        else:
            seconds = self.amount(cell, column)
        if seconds is not None and seconds > LONGEST:
            raise InputError(
                f'"{cell}" is more than 300 years in seconds. If it is in another unit, '
                f"say so in the heading, as in {column.meaning}_ms."
            )
        return seconds

    def _date_orders(self, column: TableColumn) -> set[Order]:
        """What the column's own dates prove, or failing that the table's other dates."""
        if not self._orders:
            for at in self._times:
                cells = (row[at] for _, row in self._table.rows() if at < len(row))
                self._orders[at] = orders_shown(cells)
        return self._orders[column.position] or set().union(*self._orders.values())


def decimal_mark_of(cell: str) -> str | None:
    """The decimal mark that this number shows beyond doubt, if any."""
    number = re.match(r"\+?(\d*[.,][\d.,]*\d)(?![\d:/-])", cell[:60])
    if not number or EITHER_WAY.fullmatch(number[1]):
        return None
    marks = re.findall(r"[.,]", number[1])
    return marks[-1] if marks.count(marks[-1]) == 1 else {".": ",", ",": "."}[marks[-1]]
