"""What is read from a log."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Measurement:
    """One timing. Series that are meant to be read together share a `comparison` number."""

    series: str
    label: str
    seconds: float
    offers: int | None
    comparison: int
    title: str
    benchmark: str
    section: str
    setup: str
    detail: str
    written: str
    line: int


@dataclass(frozen=True, slots=True)
class Unread:
    """A duration that is in no statement of a timing, such as one mentioned in prose."""

    line: int
    written: str
    text: str


@dataclass(frozen=True)
class Log:
    measurements: list[Measurement]
    unread: list[Unread]
