"""A master's lines and their times, out of files that may hold other programs' lines too."""

import heapq
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from operator import itemgetter

import orjson

from allocator.errors import InputError
from allocator.files import Content, stream_text
from allocator.limits import MAX_MASTER_LOG_BYTES

MASTERS_SOURCE = r"(?:master|hierarchical)\.[ch]pp:\d+\] "
# A fork may have moved the code, so the messages that count are taken from any source file.
KNOWN_MESSAGE = (
    r"Sending (?:\d+ )?offers |Performed allocation |Processing [A-Z]+ call for "
    r"|Framework \S+ filtered |\w+ offers? [a-z ]*for (?:roles|framework) "
)
# Whatever comes before it is the prefix of syslog, journald or docker. Newer glogs add the year.
LINE = re.compile(
    r"I(?:\d{4})?([01]\d[0-3]\d) ([0-2]\d:[0-5]\d):([0-6]\d\.\d{1,9})[ \t]+\w+ "
    rf"(?:{MASTERS_SOURCE}|[\w.]+:\d+\] (?={KNOWN_MESSAGE}))([^\n\x1b]*)"
)
# A line of `journalctl -o json`, or of docker's json-file driver.
JSON_RECORD = re.compile(r'^\ufeff?\{.*"(?:MESSAGE|log)" ?: ?".*', re.MULTILINE)
LONGEST_LINE = 2**24  # one line lists all the offers of a round to one framework
RECENT_LINES = 4096
DAY = 86400

LogLine = tuple[float, str, int]
"""Its time, its message and the number of its file."""


class LeapDay(Exception):
    """The log has a 29 February, so it must be read again in a leap year."""


class Calendar:
    """Gives dates a year: the one that puts each nearest to the date before it."""

    def __init__(self, leap: bool) -> None:
        self.leap = leap
        self.first: date | None = None

    def date_of(self, month: int, day: int, previous: date | None) -> date | None:
        """None if no year has such a day."""
        if (month, day) == (2, 29) and not self.leap:
            raise LeapDay
        # The years on both sides of 2002 are common, and the February nearest to these is 2004's.
        first_year = (2004 if month <= 8 else 2003) if self.leap else 2002
        near = previous or self.first
        dates = []
        for year in (near.year - 1, near.year, near.year + 1) if near else (first_year,):
            with suppress(ValueError):
                dates.append(date(year, month, day))
        found = min(dates, key=lambda each: abs(each - (near or each)), default=None)
        self.first = self.first or found
        return found


def clock_time(time: float) -> str:
    moment = datetime.fromtimestamp(time, UTC)
    return f"{moment:%b} {moment.day} {moment:%H:%M:%S}"


class MergedLog:
    """The lines of several files in order of time. A line that two files share comes once."""

    def __init__(
        self, files: Sequence[tuple[str, Content]], leap: bool, progress: Callable[[int], object]
    ) -> None:
        """`progress` is told of each further so many bytes that were read."""
        self.files, self.progress = files, progress
        self.calendar = Calendar(leap)
        self.with_lines: set[int] = set()
        self.repeated = 0
        self._characters = 0

    def __iter__(self) -> Iterator[LogLine]:
        streams = [self._lines_of(number) for number in range(len(self.files))]
        if len(streams) == 1:
            return streams[0]
        return self._once_each(heapq.merge(*streams, key=itemgetter(0)))

    def _once_each(self, lines: Iterator[LogLine]) -> Iterator[LogLine]:
        # Threads log slightly out of order, so two copies of a line need not be neighbours.
        recent: dict[tuple[float, int], int] = {}
        older: dict[tuple[float, int], int] = {}
        for line in lines:
            time, message, file = line
            key = time, hash(message.rstrip())
            if recent.setdefault(key, older.get(key, file)) == file:
                yield line
            else:
                self.repeated += 1
            if len(recent) > RECENT_LINES:
                recent, older = {}, recent

    def _lines_of(self, number: int) -> Iterator[LogLine]:
        name, content = self.files[number]
        today: date | None = None
        known_day = known_minute = ""
        midnight = start_of_minute = 0
        try:
            for block in self._whole_lines(content):
                for day, minute, second, message in LINE.findall(block):
                    if day != known_day:
                        if not (found := self.calendar.date_of(int(day[:2]), int(day[2:]), today)):
                            continue
                        today, known_day, known_minute = found, day, ""
                        midnight = (today - date(1970, 1, 1)).days * DAY
                        self.with_lines.add(number)
                    if minute != known_minute:
                        known_minute = minute
                        start_of_minute = midnight + int(minute[:2]) * 3600 + int(minute[3:]) * 60
                    yield start_of_minute + float(second), message, number
        except InputError as error:
            raise error.in_file(name) from None

    def _whole_lines(self, content: Content) -> Iterator[str]:
        rest = ""
        for block in stream_text(content, self.progress):
            block = block.replace("\N{NO-BREAK SPACE}", " ")  # as in a log pasted from a web page
            self._characters += len(block)
            if self._characters > MAX_MASTER_LOG_BYTES:
                limit = f"{MAX_MASTER_LOG_BYTES / 2**30:g} GB"
                raise InputError(f"The logs are larger than the limit of {limit} in all, unpacked.")
            if "\n" in block:
                lines, _, following = block.rpartition("\n")
                yield unwrapped(rest + lines)
                rest = following
            elif len(rest) < LONGEST_LINE:
                rest += block
        yield unwrapped(rest)


def unwrapped(lines: str) -> str:
    return JSON_RECORD.sub(message_of, lines) if lines.startswith(("{", "\ufeff{")) else lines


def message_of(record: re.Match[str]) -> str:
    with suppress(orjson.JSONDecodeError):
        fields = orjson.loads(record[0].removeprefix("\ufeff"))
        return str(fields.get("MESSAGE") or fields.get("log"))
    return ""
