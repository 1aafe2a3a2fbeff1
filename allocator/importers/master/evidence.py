"""The figures that are kept of a master's log and metrics. Times are in seconds."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import TypeAdapter

from allocator.errors import InputError

VERSION = 1


@dataclass
class TimeSpread:
    """A snapshot has no percentiles until it has two samples, and then only `p50` is set."""

    p50: float
    p95: float | None = None
    p99: float | None = None
    max: float | None = None


@dataclass
class MeasuredFramework:
    """What one framework did. None stands for what the files cannot tell."""

    id: str
    name: str = ""
    offers: int = 0
    accepts: int = 0
    """Offers that it accepted, as `declines` are those that it declined."""
    declines: int = 0
    revives: int = 0
    suppresses: int = 0
    refuse: float | None = None
    """The median of its refusals."""
    refusals_vary: bool = False
    hold: float | None = None
    """The median time from an offer to its answer."""
    silent_for: float | None = None
    """If it answered no offer at all: the time from its first offer to the end."""
    revive_period: float | None = None
    """If it revives at a steady pace."""
    revive_gap: float | None = None
    """The time that it was there, divided by its revives."""
    revives_before_launch: int = 0
    """Revives after which it accepted an offer before it next revived."""
    suppressed: list[str] | None = None
    """The roles that it had suppressed at the end, or "all roles" where the log names none."""
    offered_since_suppressing: bool = False
    has_suppressed: bool = False
    """Whether the metrics count a SUPPRESS, which may be from before the log."""
    removed: bool = False


@dataclass
class LogPeriod:
    """What happened in one stretch of a log, of `LogFigures.period_seconds`."""

    start: int
    """As Unix time in a made-up year, since a log has none."""
    offers: int = 0
    declines: int = 0
    revives: int = 0
    longest_round: float | None = None
    longest_backlog: float | None = None


@dataclass
class LogFigures:
    start: str
    """As in "Dec 31 23:59:07", by the master's clock."""
    end: str
    seconds: float
    """The time that it covers, which leaves out any gap between files."""
    period_seconds: int
    periods: list[LogPeriod]
    rounds: int = 0
    round_seconds: TimeSpread | None = None
    full_round_seconds: TimeSpread | None = None
    """Without the short rounds that cover only a few agents, such as one that has just joined."""
    agents: int | None = None
    """The most that one round covered."""
    busy: float | None = None
    """The share of the time that went into rounds, while they were being logged."""
    backlog_seconds: TimeSpread | None = None
    """From the master's line on a REVIVE or SUPPRESS call to the allocator's."""


@dataclass
class MetricFigures:
    uptime: float | None = None
    agents: int | None = None
    rounds: int | None = None
    round_seconds: TimeSpread | None = None
    backlog_seconds: TimeSpread | None = None
    """How long a round waited in the allocator's queue."""
    queued_calls: int | None = None
    filters: dict[str, int] = field(default_factory=dict)
    """The active offer filters of each role."""


@dataclass
class MasterEvidence:
    files: list[tuple[str, str]]
    """Each file's name, and what it turned out to be."""
    log: LogFigures | None
    metrics: MetricFigures | None
    frameworks: list[MeasuredFramework]
    counted_in: Literal["log", "metrics"]
    """Where the frameworks' counts come from. Those of the metrics run from the master's start."""
    warnings: list[str]
    version: int = VERSION

    def to_document(self) -> dict[str, Any]:
        document: dict[str, Any] = TypeAdapter(MasterEvidence).dump_python(self, mode="json")
        return document

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> Self:
        if document["version"] > VERSION:
            raise InputError("This was stored by a newer Offerscope. Upgrade to read it.")
        return TypeAdapter(cls).validate_python(document)

    @property
    def typical_round(self) -> TimeSpread | None:
        """The time of a round over the whole cluster."""
        logged = self.log.full_round_seconds if self.log else None
        return logged or (self.metrics.round_seconds if self.metrics else None)

    @property
    def backlog(self) -> TimeSpread | None:
        logged = self.log.backlog_seconds if self.log else None
        return (self.metrics.backlog_seconds if self.metrics else None) or logged

    @property
    def agents(self) -> int | None:
        logged = self.log.agents if self.log else None
        return logged or (self.metrics.agents if self.metrics else None)

    @property
    def counted_seconds(self) -> float | None:
        """The time that the frameworks' counts cover."""
        if self.counted_in == "log":
            return self.log.seconds if self.log else None
        return self.metrics.uptime if self.metrics else None
