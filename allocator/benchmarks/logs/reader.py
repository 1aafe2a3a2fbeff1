"""Finds the timings in a log, or in several, and tells a log from other text."""

import re
from collections.abc import Iterable
from dataclasses import replace

from allocator.benchmarks.logs.context import read_preamble
from allocator.benchmarks.logs.diffs import join_sides, refuse_other_diffs, split_diff
from allocator.benchmarks.logs.durations import DURATION
from allocator.benchmarks.logs.measurements import Log, Measurement, UnreadDuration
from allocator.benchmarks.logs.outline import Outline
from allocator.benchmarks.logs.paste import PastedText
from allocator.benchmarks.logs.statements import statement_around
from allocator.errors import InputError, Problem
from allocator.files import read_text
from allocator.formats import Evidence, Purpose, reader
from allocator.limits import MAX_LOG_CHARACTERS, MAX_LOG_TIMINGS

NO_TIMINGS = 'There are no timings here. They look like "round 0 allocate() took 155.5ms".'

# Far quicker than DURATION, so that a log past the limit is refused before it is read.
_MESOS_UNIT = re.compile(r"[0-9] ?(?:[nmu]s|secs|mins|hrs)\b")
_SERIES_TAG = re.compile(r" [(\[](before|after|old|new)[)\]]", re.IGNORECASE)
_SNIFFED = 50_000
# Stricter than the reader, since a scenario may say `interval: 1s` or "added 5 agents in 2 hours".
_AS_MESOS_PRINTS = re.compile(r"\b(?:took|in) [\d.]+ ?(?:ns|us|ms|secs|mins|hrs)\b", re.IGNORECASE)
# A dump or a scenario may quote a benchmark in a name or a description, and is still no log.
_DESCRIBES_A_CLUSTER = re.compile(r'\A\s*\{\s*"|^agents\s*:', re.MULTILINE)


@reader(
    "the output of Mesos's benchmarks",
    Purpose.BENCHMARK_LOG,
    Evidence.SYNTAX,
    lambda file: looks_like_log(file.start),
)
def read_log(text: str) -> Log:
    """Every timing in the text, in order. Text without any gives an empty log, not an error."""
    _check_size(text)
    refuse_other_diffs(text)
    if (sides := split_diff(text)) and (log := join_sides(*map(_read_plain, sides))):
        _check_count(len(log.measurements))
        return log
    return _read_plain(text)


def _read_plain(text: str) -> Log:
    paste, outline = PastedText(text), Outline()
    unread: list[UnreadDuration] = []
    position = 0
    for count, duration in enumerate(DURATION.finditer(paste.flowed), 1):
        _check_count(count)
        if duration.start() < position:
            continue
        statement = statement_around(paste, duration, position)
        if statement is None:
            around = paste.flowed[max(0, duration.start() - 60) : duration.end() + 40]
            unread.append(UnreadDuration(paste.line_of(duration.start()), duration[0], around))
        elif statement.timings:
            before = slice(position, statement.start)
            preamble = read_preamble(paste.text[before], paste.flowed[before])
            if tag := _SERIES_TAG.match(paste.text, statement.end):
                preamble = preamble._replace(pieces=[f"{tag[1]}:"])
            outline.read_up_to(preamble, statement.timings[0].label)
            for timing in statement.timings:
                outline.add(timing, paste.line_of(timing.duration.start()))
            position = tag.end() if tag else statement.end
    return Log(outline.measurements, unread)


def read_logs(files: Iterable[tuple[str, bytes]]) -> Log:
    """Several (name, content) logs as one. Those that hold one series each are compared by name."""
    logs: dict[str, Log] = {}
    warnings: list[str] = []
    room = MAX_LOG_CHARACTERS
    for name, data in files:
        try:
            text, about_text = read_text(data, room)
            logs[name if name not in logs else f"{name} ({len(logs) + 1})"] = read_log(text)
        except InputError as error:
            raise error.in_file(name) from None
        warnings += (f"{name}: {warning}" for warning in about_text)
        room -= len(text)
    if len(logs) == 1:
        return replace(next(iter(logs.values())), warnings=warnings)
    measurements: list[Measurement] = []
    last = 1
    for name, log in logs.items():
        if not log.measurements:
            raise InputError(Problem(NO_TIMINGS, file=name))
        if len({m.series for m in log.measurements}) == 1:
            measurements += (replace(m, series=name, comparison=1) for m in log.measurements)
        else:
            measurements += (replace(m, comparison=last + m.comparison) for m in log.measurements)
            last = measurements[-1].comparison
    _check_count(len(measurements))
    return Log(measurements, [unread for log in logs.values() for unread in log.unread], warnings)


def looks_like_log(text: str) -> bool:
    """Whether the start of the text names a Mesos benchmark, or reports a time as one does."""
    if _DESCRIBES_A_CLUSTER.search(text):
        return False
    paste = PastedText(text[:_SNIFFED])
    if "_BENCHMARK_Test" in paste.text:
        return True
    statements = (statement_around(paste, d, 0) for d in DURATION.finditer(paste.flowed))
    said = (paste.flowed[s.start : s.end] for s in statements if s)
    return any(_AS_MESOS_PRINTS.search(sentence) for sentence in said)


def _check_size(text: str) -> None:
    if not text or text.isspace():
        raise InputError("This log is empty.")
    if len(text) > MAX_LOG_CHARACTERS:
        raise InputError(
            f"This log has {len(text):,} characters, and the most is {MAX_LOG_CHARACTERS:,}. "
            "Run the benchmark without --verbose, or keep only the part to compare."
        )
    _check_count(len(_MESOS_UNIT.findall(text)))


def _check_count(timings: int) -> None:
    if timings > MAX_LOG_TIMINGS:
        raise InputError(f"There are more than {MAX_LOG_TIMINGS:,} timings. Import fewer at once.")
