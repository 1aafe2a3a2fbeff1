"""The sentences in which Mesos's benchmarks report a time.

Each form looks at a bounded stretch of text on either side of one duration, so reading a log
takes time in proportion to its length.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from allocator.benchmarks.logs.context import CONTEXT, COUNT, names_a_series
from allocator.benchmarks.logs.durations import DURATION
from allocator.benchmarks.logs.paste import PastedText

REACH = 300
WHOLE_TEST = "whole test"


class StatedTiming(NamedTuple):
    label: str
    duration: re.Match[str]
    offers: int | None = None
    detail: str = ""


class TimingSentence(NamedTuple):
    start: int
    end: int
    timings: list[StatedTiming]


class DurationInText(NamedTuple):
    """A duration, and how far back its sentence may begin."""

    paste: PastedText
    duration: re.Match[str]
    floor: int

    def before(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.search(self.paste.flowed, self.floor, self.duration.start())

    def after(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(
            self.paste.flowed, self.duration.end(), self.duration.end() + 4 * REACH
        )


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text.replace("<n>", COUNT), re.IGNORECASE)


def _count(text: str | None) -> int | None:
    return None if text is None else int(text.replace(",", ""))


_ROUND = _pattern(r"(?:round (<n>):? )?allocate(?:\(\))? took:? ?$")
_OFFERS = _pattern(
    r"(?: to make (<n>) offers?)?(?: after (filtering <n> offers))?"
    r"(?: with (<n>) out of (<n>) frameworks suppressing offers)?"
)


def _round(place: DurationInText) -> TimingSentence | None:
    if not ((head := place.before(_ROUND)) and (tail := place.after(_OFFERS))):
        return None
    label = f"round {head[1]}" if head[1] else "round"
    if tail[3]:
        label += f" with {tail[3]} of {tail[4]} frameworks suppressed"
    timing = StatedTiming(label, place.duration, _count(tail[1]), tail[2] or "")
    return TimingSentence(head.start(), tail.end(), [timing])


_LAUNCHES = _pattern(
    r"(Launched <n> tasks out of <n> total tasks) in (<n>) rounds\. "
    r"Current allocation round generated (<n>) offers and took $"
)


def _launching_round(place: DurationInText) -> TimingSentence | None:
    if not (head := place.before(_LAUNCHES)):
        return None
    timing = StatedTiming(f"round {head[2]}", place.duration, _count(head[3]), head[1])
    return TimingSentence(head.start(), place.duration.end(), [timing])


_TOOK = _pattern(r"took $")
# What the operations ran on is resource text, often wrapped and cut short. No word of it ends in
# a colon, as a heading's last word does, but for the key of a label.
_OPERAND_WORD = (
    r"(?:\{\S++|(?![\[*])(?=\S*?(?:[:(]\S|[;,\])}]|\.\.\.))\S++(?<![:*])"
    r"|and|with \d+ sub-ranges|(?:contains )?(?:sub|super)set resources)(?!\S)"
)
_OPERATIONS = _pattern(
    rf" to perform (<n> (?:'[^']{{1,80}}'|\S{{1,80}}) operations)(?: on((?: {_OPERAND_WORD})*))?"
)


def _operations(place: DurationInText) -> TimingSentence | None:
    if not ((head := place.before(_TOOK)) and (tail := place.after(_OPERATIONS))):
        return None
    timing = StatedTiming(tail[1], place.duration, detail=(tail[2] or "").strip())
    return TimingSentence(head.start(), tail.end(), [timing])


_PASSED = _pattern(r"\[ ?OK ?\] \S+ \($")
_CLOSED = _pattern(r"\)")
_TEST_TOTAL = _pattern(r" total\)")


def _whole_test(place: DurationInText) -> TimingSentence | None:
    """Google Test times each test, and then repeats those times as totals."""
    if tail := place.after(_TEST_TOTAL):
        return TimingSentence(place.duration.start(), tail.end(), [])
    if not ((head := place.before(_PASSED)) and (tail := place.after(_CLOSED))):
        return None
    return TimingSentence(head.start(), tail.end(), [StatedTiming(WHOLE_TEST, place.duration)])


_PERCENTILES = ("min", "p25", "p50", "p75", "p90", "max")
_ENDPOINT = _pattern(r"(?:Results \[min[^\]]*\]: )?('[^']+') -> \[$")
_LIST = _pattern(r"[^\]]*\](?: from <n> measurements)?")


def _percentiles(place: DurationInText) -> TimingSentence | None:
    if not ((head := place.before(_ENDPOINT)) and (tail := place.after(_LIST))):
        return None
    durations = list(DURATION.finditer(place.paste.flowed, place.duration.start(), tail.end()))
    if len(durations) != len(_PERCENTILES):
        return None
    timings = [
        StatedTiming(f"{head[1]} {p}", d) for p, d in zip(_PERCENTILES, durations, strict=True)
    ]
    return TimingSentence(head.start(), tail.end(), timings)


_VERB = "added|removed|updated|made|set|admitted|marked|recovered|re-?registered|performed"
_OBJECT_WORD = rf"(?!\S{{0,40}}(?:{_VERB})\b)\S{{1,80}}+(?<![.:])"
_ACTION = _pattern(rf"((?:\b|(?-i:(?=[A-Z])))(?:{_VERB})(?: {_OBJECT_WORD}){{1,20}}?) in:? ?$")
_ALLOCATIONS = _pattern(r"(?:[;,]? perform(?:ed|ing) (<n> allocations?))?")
_MADE = _pattern(r"made (<n>) (?:allocation|offer)s?")


def _action(place: DurationInText) -> TimingSentence | None:
    if not ((head := place.before(_ACTION)) and (tail := place.after(_ALLOCATIONS))):
        return None
    if not any(map(str.isdigit, head[1])):
        return None
    made = _MADE.fullmatch(head[1])
    timing = StatedTiming(head[1], place.duration, _count(made[1] if made else None), tail[1] or "")
    return TimingSentence(head.start(), tail.end(), [timing])


_LINK = _pattern(r"(?: (took|takes|in):?|:| =) ~?$")
_CIRCUMSTANCE = _pattern(r"( for <n> \w+(?: and <n> \w+)?| using the scheduler \w+)?")
_LINE_END = _pattern(r"( (?:to|for|with|using) [^\n.,]{1,100}?)?(?: \([^\n)]{1,60}\))?\.?(?=\n|$)")
_KNOWN_SUBJECT = _pattern(
    r"(?:(?:Full|No-op) sort of <n> clients|Reconciling <n> tasks|/metrics/snapshot"
    r"|(?:v\d|unversioned) \S+(?: application/\S+)? response)$"
)
_LONGEST_LABEL = 12


def _labelled(place: DurationInText) -> TimingSentence | None:
    """Any short `LABEL took TIME`, `LABEL in TIME` or `LABEL: TIME` that is not part of prose."""
    if not ((link := place.before(_LINK)) and (tail := place.after(_CIRCUMSTANCE))):
        return None
    text = place.paste.text
    if known := _KNOWN_SUBJECT.search(place.paste.flowed, place.floor, link.start()):
        start = known.start()
    elif tail := _LINE_END.match(text, place.duration.end()):
        start = _label_start(text, place.floor, link.start())
    else:
        return None
    label = place.paste.flowed[start : link.start()].strip()
    if not label or len(label.split()) > _LONGEST_LABEL or DURATION.search(label):
        return None
    if not link[1] and names_a_series(label + ":"):
        start, label = place.duration.start(), "time"
    return TimingSentence(
        start, tail.end(), [StatedTiming(label + (tail[1] or ""), place.duration)]
    )


def _label_start(text: str, floor: int, end: int) -> int:
    start = max(floor, text.rfind("\n", floor, end) + 1)
    for earlier in CONTEXT.finditer(text, start, end):
        if earlier.end() < end:
            start = earlier.end()
    heading = text.rfind(": ", start, end)
    return heading + 2 if heading >= 0 and names_a_series(text[start : heading + 1]) else start


_PURPOSE = _pattern(r" (?:to|for) ([^\n]{1,120})(?:\n|$)")


def _took_first(place: DurationInText) -> TimingSentence | None:
    """A line `Took TIME to DO SOMETHING`."""
    head, text = place.before(_TOOK), place.paste.text
    if not head or text[head.start() - 1 : head.start()] not in ("", "\n"):
        return None
    if not (tail := _PURPOSE.match(text, place.duration.end())) or DURATION.search(tail[1]):
        return None
    return TimingSentence(head.start(), tail.end(1), [StatedTiming(tail[1], place.duration)])


_FORMS: tuple[Callable[[DurationInText], TimingSentence | None], ...] = (
    *(_round, _launching_round, _operations, _whole_test, _percentiles, _action),
    *(_took_first, _labelled),
)
_LEAD_IN = _pattern(r"(?:took|takes|in|[:=(\[]) ?~?$")


def statement_around(
    paste: PastedText, duration: re.Match[str], floor: int
) -> TimingSentence | None:
    """The statement that `duration` is part of, if it is in one that begins at or after `floor`."""
    if not DurationInText(paste, duration, max(floor, duration.start() - 8)).before(_LEAD_IN):
        return None
    place = DurationInText(paste, duration, max(floor, duration.start() - REACH))
    return next(filter(None, (form(place) for form in _FORMS)), None)
