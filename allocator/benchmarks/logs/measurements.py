"""What is read from a log."""

from dataclasses import dataclass, field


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

    @property
    def test(self) -> str:
        """The end of `Prefix/Suite.Test/2`, since people shorten it from the left."""
        return self.benchmark.rpartition(".")[2]


@dataclass(frozen=True, slots=True)
class UnreadDuration:
    """A duration that is in no statement of a timing, such as one mentioned in prose."""

    line: int
    written: str
    text: str


@dataclass(frozen=True)
class Log:
    measurements: list[Measurement]
    unread: list[UnreadDuration]
    warnings: list[str] = field(default_factory=list)
