"""A log written as a diff: its old lines are one series, and its new lines another."""

import re
from dataclasses import replace

from allocator.benchmarks.logs.context import names_a_series
from allocator.benchmarks.logs.durations import DURATION
from allocator.benchmarks.logs.measurements import Log, Measurement
from allocator.errors import InputError, Problem

# The marks of old and new lines: those of `diff -u`, perhaps quoted, and those of plain `diff`.
_MARKS = (
    (re.compile(r"[>\s]*+-(?!-)"), re.compile(r"[>\s]*+\+(?!\+)")),
    (re.compile(r"\s*+< "), re.compile(r"\s*+> ")),
)
_HEADER = re.compile(r"[>\s]*+(?:@@ |--- |\+\+\+ |diff |index |\\ |\d[\d,]*+[acd]\d[\d,]*+\s*$)")
_CONTEXT_HUNK = re.compile(r"[>\s]*+\*\*\* \d[\d,]*+ \*\*\*\*")
_TWO_COLUMNS = re.compile(r"[>\s]*+([A-Za-z]++ )[^|]{1,300}+(?<=\s)\|\s++\1")


def refuse_other_diffs(text: str) -> None:
    """Those of `diff -c` and `diff -y`, whose two sides would run together as one series."""
    for number, line in enumerate(text.splitlines(), 1):
        if _CONTEXT_HUNK.match(line) or (_TWO_COLUMNS.match(line) and DURATION.search(line)):
            message = "This is a context or side-by-side diff. Give both logs, or their `diff -u`."
            raise InputError(Problem(message, line=number))


def split_diff(text: str) -> tuple[str, str] | None:
    """The text before and after, if it has both marks. Lines keep their numbers."""
    lines = text.splitlines()
    for old, new in _MARKS:
        if any(map(new.match, lines)) and any(map(old.match, lines)):
            return _side(lines, old, new), _side(lines, new, old)
    return None


def _side(lines: list[str], own: re.Pattern[str], other: re.Pattern[str]) -> str:
    def unmarked(line: str) -> str:
        if mark := own.match(line):
            return line[mark.end() :]
        return "" if other.match(line) or _HEADER.match(line) else line

    return "\n".join(map(unmarked, lines))


def join_sides(before: Log, after: Log) -> Log | None:
    """The two as series of one log, or None if the marks turn out to be the bullets of a list."""
    old, new = ({m.line for m in side.measurements} for side in (before, after))
    if old <= new or new <= old or _has_own_series(before) or _has_own_series(after):
        return None
    measurements = [*_as_series("Before", before), *_as_series("After", after)]
    timed = {(m.line, m.written) for m in measurements}
    unread = {(u.line, u.written): u for u in [*before.unread, *after.unread]}
    return Log(measurements, [unread[place] for place in sorted(unread.keys() - timed)])


def _has_own_series(side: Log) -> bool:
    return sum(names_a_series(f"{name}:") for name in {m.series for m in side.measurements}) > 1


def _as_series(name: str, side: Log) -> list[Measurement]:
    """Several headings within one side are its sections."""
    has_sections = len({m.series for m in side.measurements}) > 1
    return [
        replace(m, series=name, comparison=1, section=m.series if has_sections else m.section)
        for m in side.measurements
    ]
