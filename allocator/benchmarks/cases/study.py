"""What a case study is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

Work = Callable[[], Any]


@dataclass(frozen=True)
class Variant:
    """One implementation. `prepare(size)` builds the work, and `read` turns what the work returns
    into a value that every variant must agree on. Only the work is timed."""

    name: str
    part: Literal["slow", "step", "fast", "engine"]
    prepare: Callable[[int], Work]
    read: Callable[[Any], object] = lambda result: result


@dataclass(frozen=True)
class Experiment:
    """The same work done by each variant at each size. `repeatable` work can be called again
    without being prepared again, so a very short one is timed in a loop."""

    title: str
    note: str
    axis: str
    sizes: tuple[int, ...]
    variants: tuple[Variant, ...]
    growth: bool = True
    repeatable: bool = False

    def variant(self, part: str) -> Variant:
        return next(variant for variant in self.variants if variant.part == part)


@dataclass(frozen=True)
class TextTable:
    caption: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Study:
    """The first experiment is the one that is profiled, at `headline_size`. There, `cause` should
    be the function whose own time changes most."""

    slug: str
    title: str
    summary: str
    ticket: str
    problem: tuple[str, ...]
    slow: str
    fast: str
    reported: TextTable
    source: str
    experiments: tuple[Experiment, ...]
    headline_size: int
    cause: Callable[..., object]
    exhibit: Callable[[], TextTable] | None = None

    @property
    def ticket_url(self) -> str:
        return f"https://issues.apache.org/jira/browse/{self.ticket}"


class DisagreementError(AssertionError):
    """Two implementations gave different results, so comparing their times would mean nothing."""
