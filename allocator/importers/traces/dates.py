"""Dates in a table's cells, including those with the day or the month first."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

from allocator.errors import InputError

Order = Literal["day first", "month first"]

DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d{1,4}[-/.]\d\d?[-/.]\d{2,4})(?![.,]?\d)"
    r"|\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}"
)
# The library reads such a date whatever follows it, and would drop a "PM" or an unknown zone.
NAMED_MONTH = re.compile(
    r"\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}( +\d\d?:\d\d(:\d\d)?( +(UTC|GMT|Z|[+-]\d{4}))?)?"
)
YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?!\d)")
YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
TIME_OF_DAY = re.compile(r",?[ T]+(\d\d?)(:[\d:.,]+)\s*([AP]M)?(.*)", re.IGNORECASE)


def orders_shown(cells: Iterable[str]) -> set[Order]:
    """The orders that some date proves: 13.01.2024 can only have its day first."""
    orders: set[Order] = set()
    for date in filter(None, map(YEAR_LAST.match, cells)):
        first, second = int(date[1]), int(date[2])
        if max(first, second) > 12 >= min(first, second):
            orders.add("day first" if first > 12 else "month first")
    return orders


def timestamp(cell: str, orders_in_column: Callable[[], set[Order]]) -> float:
    """Seconds since 1970. A date without an offset is in UTC."""
    iso = in_iso_order(cell, orders_in_column)
    try:
        if NAMED_MONTH.fullmatch(cell):
            moment = parsedate_to_datetime(cell if ":" in cell else f"{cell} 00:00")
        else:
            moment = datetime.fromisoformat(iso.removesuffix(" UTC"))
    except (ValueError, OverflowError):
        raise unclear(cell, "could be read in more than one way, or is no date") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def in_iso_order(cell: str, orders_in_column: Callable[[], set[Order]]) -> str:
    """`1/13/2024 9:30 PM` as `2024-01-13 21:30`. Any other shape is left as it is."""
    if date := YEAR_FIRST.match(cell):
        year, month, day = date.groups()
    elif date := YEAR_LAST.match(cell):
        day, month, year = date.groups()
        orders = orders_in_column()
        if len(orders) > 1:
            raise unclear(cell, "is among dates with the day first and others with the month first")
        if not orders and int(day) != int(month):
            raise unclear(cell, "could be read in more than one way: no row has a day above 12")
        if orders == {"month first"}:
            day, month = month, day
    else:
        return cell
    rest = cell[date.end() :]
    if time := TIME_OF_DAY.fullmatch(rest):
        hour, half = int(time[1]), (time[3] or "").upper()
        if half and hour <= 12:
            hour = hour % 12 + (12 if half == "PM" else 0)
        rest = f" {hour:02}{time[2]}{time[4]}"
    return f"{year}-{month:0>2}-{day:0>2}{rest}"


def unclear(cell: str, reason: str) -> InputError:
    return InputError(f'"{cell[:40]}" {reason}. Write dates as 2024-01-31 09:30:00.')
