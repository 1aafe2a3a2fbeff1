"""Telling files apart by their content.

Each format registers itself here, from its own module: with `@reader` if it can be read, or with
`refuse` if all that we can do is name it and say what to bring instead.
"""

import re
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple, Self, TypeVar

from allocator.errors import InputError
from allocator.files import GZIP_MAGIC, Content, Decoded, encoding_of, opened, read_text

__all__ = ["Evidence", "InputFile", "Purpose", "purpose_of", "read_as", "reader", "refuse"]

START = 2**18  # bytes or characters that are enough to tell a format
TERMINAL_COLOURS = re.compile(r"\x1b\[[0-9;]*[mK]")


class Purpose(StrEnum):
    """What a file becomes. Dumps and traces become a scenario."""

    PROFILE = "profile"
    BENCHMARK_LOG = "benchmark log"
    SCENARIO = "scenario"
    MASTER = "master report"


# Importing one registers its readers. Each is imported when first needed, as start-up time counts.
PACKAGES = {
    Purpose.PROFILE: "allocator.profiling.readers",
    Purpose.BENCHMARK_LOG: "allocator.benchmarks.logs",
    Purpose.SCENARIO: "allocator.importers",
    Purpose.MASTER: "allocator.importers.master",
}


class Evidence(IntEnum):
    """What a reader's test goes by, surest first. Of two that claim a file, the surer gets it.

    A tie goes by the order of `Purpose`, and then to the reader that was registered first.
    """

    BYTES = 1  # a binary file's first bytes; all other tests need text
    SIGNATURE = 2  # a word that no other format has, such as Kubernetes's apiVersion
    SYNTAX = 3  # it starts as such files do
    LAYOUT = 4  # it has rows of the right shape
    HINT = 5  # it may be one, badly damaged
    NONE = 6  # for files that nobody else claims


@dataclass
class InputFile:
    """A file's content, unpacked and decoded only as far as the readers ask."""

    data: bytes
    name: str = ""
    """Only for the wording of advice. No format is told by it."""

    @classmethod
    def start_of(cls, content: Content) -> Self:
        """Enough of it for `head` and `head_text`."""
        with opened(content) as file:
            return cls(file.read(START))

    @cached_property
    def head(self) -> bytes:
        """Its first bytes, gunzipped if need be."""
        if self.data.startswith(GZIP_MAGIC):
            with suppress(zlib.error):
                return zlib.decompressobj(wbits=31).decompress(self.data[:START], START)
        return self.data[:START]

    @cached_property
    def head_text(self) -> str:
        """Roughly its first text, for a file that may be too large to decode whole."""
        return self.head.decode(encoding_of(self.head), "replace").removeprefix("\ufeff")

    @cached_property
    def decoded(self) -> Decoded:
        text, warnings = read_text(self.data)
        return Decoded(TERMINAL_COLOURS.sub("", text), warnings)

    @cached_property
    def start(self) -> str:
        """Its first text, without leading space."""
        return self.decoded.text[: 2 * START].lstrip()[:START]


Test = Callable[[InputFile], object]
Read = TypeVar("Read", bound=Callable[[str], Any])


class Reader(NamedTuple):
    name: str
    """As it reads after "This is": "a CSV table". Empty if the test is too loose to say so."""
    purpose: Purpose
    evidence: Evidence
    recognises: Test
    read: Callable[[str], Any] | None = None
    advice: str | Callable[[InputFile], str] = ""
    """The whole message, for a format that has no `read`."""


READERS: list[Reader] = []


def reader(
    name: str, purpose: Purpose, evidence: Evidence, recognises: Test
) -> Callable[[Read], Read]:
    """Registers a function that reads the text of the files that pass `recognises`."""

    def register(read: Read) -> Read:
        READERS.append(Reader(name, purpose, evidence, recognises, read))
        return read

    return register


def refuse(
    purpose: Purpose, evidence: Evidence, recognises: Test, advice: str | Callable[[InputFile], str]
) -> None:
    """Registers a format that is not read. `advice` says what it is, and what to bring instead."""
    READERS.append(Reader("", purpose, evidence, recognises, advice=advice))


def recognise(file: InputFile, purposes: Iterable[Purpose] = Purpose) -> Reader:
    candidates: list[Reader] = []
    for purpose in purposes:
        import_module(PACKAGES[purpose])
        candidates += (each for each in READERS if each.purpose == purpose)
    candidates.sort(key=lambda each: each.evidence)
    return next(each for each in candidates if each.recognises(file))


def purpose_of(data: bytes) -> Purpose:
    """An unclear or unreadable file goes to the importers, whose messages say most."""
    with suppress(InputError):
        if (found := recognise(InputFile(data))).evidence < Evidence.HINT:
            return found.purpose
    return Purpose.SCENARIO


def read_as(purpose: Purpose, file: InputFile) -> Any:
    """What its reader makes of the file. If that fails, it may be a file for another purpose."""
    evidence = Evidence.HINT
    try:
        own = recognise(file, [purpose])
        # A refusal that has named the file stands.
        evidence = own.evidence if own.read or own.evidence == Evidence.NONE else Evidence.BYTES
        return apply(own, file)
    except InputError:
        other = recognise(file)
        is_surer = other.evidence < min(evidence, Evidence.HINT)
        if other.purpose == purpose or not is_surer or not (other.name or other.advice):
            raise
    if other.read is None:
        return apply(other, file)
    raise InputError(f"This is {other.name}, which opens as a {other.purpose}, not a {purpose}.")


def apply(found: Reader, file: InputFile) -> Any:
    if found.read:
        return found.read(file.decoded.text)
    raise InputError(found.advice if isinstance(found.advice, str) else found.advice(file))
