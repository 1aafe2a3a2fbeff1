"""What the text between two timings says: a benchmark's name, its set-up, or a heading."""

import re
from typing import NamedTuple

# A test's name has BENCHMARK in it, unless someone shortened it to `CamelCase/2`.
_NAME = r"[\w*/.]{0,150}?(?-i:BENCHMARK[_*.]|[a-z][A-Z][A-Za-z]{1,40}/\d)[\w*/.]{0,150}"
COUNT = r"\d{1,12}(?:,\d{3}){0,3}"
_COUNTS = rf"{COUNT} [a-z]+(?:(?:,| and|, and) {COUNT} [a-z]+){{0,6}}"
_SETUP = (
    rf"Using {_COUNTS}(?:,? with (?:the )?\w+ sorter)?"
    r"|Agent resources size: \d+ \(\d+ frameworks\)"
    rf"|(?:Benchmark|(?:Non)?quota run) setup: {_COUNTS}(?:,? with (?:the )?\w+ sorter)?"
    r"|Test setup: \d+ agents with a total of \d+ [a-z ]{1,30}\d+ [a-z]+ tasks"
    r"|Test setup: \d+ agents with a total of \d+ frameworks"
    r"|(?:Baseline|Benchmark): launching \d+ \S+ requests(?: with [^:]{1,80}? in background)?"
)
_GOOGLE_TEST = (
    r"Note: Google Test filter = \S{1,300}|\[ ?PASSED ?\] \d+ tests?\."
    r"|\[[-=]{4,12}\](?: Global test environment \S{1,12}"
    r"|(?: Running)? \d+ tests? from (?:\d+ test \w+(?: ran)?\.|\S{1,300}))?"
    r"|\(\d+ ms total\)"
)
_ANNOUNCEMENTS = r"Starting reregistration for all agents|\bStart allocation\b"
CONTEXT = re.compile(
    rf"(?P<noise>{_GOOGLE_TEST}|{_ANNOUNCEMENTS})|(?P<setup>{_SETUP})"
    rf"|\[ ?RUN ?\] (?P<run>\S{{1,300}})"
    r"|\bBenchmark `(?P<quoted>[^` ]{1,300})`:?"
    rf"|(?<![\w*/.])`?(?P<name>{_NAME})`?:?",
    re.IGNORECASE,
)

_SERIES_WORD = (
    r"(?:before|after|master|head|upstream|baseline|original|old|new|(?:un)?patch(?:ed|es)?"
    r"|mesos[ -]v?\d+\.\d)"
)
_HAS_SERIES_WORD = re.compile(rf"\b{_SERIES_WORD}", re.IGNORECASE)
_OPENS_WITH_SERIES_WORD = re.compile(
    rf"(?:(?:with|without|w/o?) (?:th(?:is|e|ese) )?|this )?{_SERIES_WORD}(?![a-z])", re.IGNORECASE
)
_BOTH_SERIES = re.compile(r"\bbefore\b.*\bafter\b", re.IGNORECASE)
_PIECE_END = re.compile(r"\n|(?<=[:.!?]) |(?<=[:.]\*) |(?<=[:.]\*\*) ")
_WRAPPED_HEADING = re.compile(
    rf"\n(?<=[^\n]{{50}}[a-z,]\n)(?!{_SERIES_WORD}:)(?=[a-z][^\n]{{0,40}}:\n)"
)
_LOG_LINE = re.compile(r"^(?:[IWEF]\d{4} \d\d:|\$ ).*", re.MULTILINE)
_DECORATION = "*_#-~`[]/ "
_RULE = re.compile(r"={2,}")
_LONGEST_HEADING = 100


class Preamble(NamedTuple):
    """The text before a timing. `pieces` are its lines and sentences, but for names and set-up."""

    benchmark: str
    setup: str
    pieces: list[str]


class Heading(NamedTuple):
    """`title` stands above the heading, and `section` below it."""

    name: str
    title: str = ""
    section: str = ""
    names_series: bool = False
    has_colon: bool = False


def read_preamble(text: str, flowed: str) -> Preamble:
    benchmark = setup = ""
    stretches, position = [], 0
    for match in CONTEXT.finditer(flowed):
        stretches.append(text[position : match.start()])
        position = match.end()
        if name := match["run"] or match["quoted"] or match["name"]:
            benchmark, setup = name.strip("*.,"), ""
        setup = match["setup"] or setup
    rest = _RULE.sub("", _LOG_LINE.sub("", "\n".join([*stretches, text[position:]])))
    pieces = (p.strip(_DECORATION) for p in _PIECE_END.split(_WRAPPED_HEADING.sub(" ", rest)))
    return Preamble(benchmark, setup, [piece for piece in pieces if any(map(str.isalnum, piece))])


def names_a_series(piece: str) -> bool:
    """Whether this is plainly a heading, such as `Before:` or `Master + this patch`."""
    if len(piece) > _LONGEST_HEADING or _BOTH_SERIES.search(piece):
        return False
    if piece.endswith(":"):
        word = _HAS_SERIES_WORD.search(piece)
        return bool(word and _OPENS_WITH_SERIES_WORD.match(piece, word.start()))
    short = len(piece.split()) <= 5 and not piece.endswith((".", ","))
    return short and bool(_OPENS_WITH_SERIES_WORD.match(piece))


def find_heading(pieces: list[str]) -> Heading | None:
    """The last piece that plainly names a series, or else the last piece if it could be one."""
    last = len(pieces) - 1
    index = next((i for i in range(last, -1, -1) if names_a_series(pieces[i])), last)
    if index < 0 or not _could_be_heading(pieces[index]):
        return None
    return Heading(
        name=_bare(pieces[index]),
        title=_caption(pieces[index - 1]) if index else "",
        section=_caption(pieces[last]) if index < last else "",
        names_series=names_a_series(pieces[index]),
        has_colon=pieces[index].endswith(":"),
    )


def _could_be_heading(piece: str) -> bool:
    return len(piece) <= _LONGEST_HEADING and not piece.endswith((".", ",")) and ";" not in piece


def _caption(piece: str) -> str:
    return _bare(piece) if piece.endswith(":") and _could_be_heading(piece) else ""


def _bare(piece: str) -> str:
    return piece.strip(_DECORATION + ":").replace("{{", "").replace("}}", "").replace("`", "")
