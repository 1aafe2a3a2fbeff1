"""What a search for remedies reports."""

from dataclasses import dataclass, field

from pydantic import JsonValue

from allocator.analysis.judge import Cause
from allocator.scenario import Scenario, edit_scenario


@dataclass(frozen=True)
class Remedy:
    """A change by which the framework clearly gains over `seeds` seeds, and loses on none.

    `launched`, `left_waiting` and the waits are its figures on the scenario's own seed; over all
    the seeds it launches from `launched_low` to `launched_high`. `gain` says what it gains, with
    the range, and `cost` who loses. `may_lose` are those whose loss the seeds leave in doubt.
    In direct mode, `job_wait` is all the seconds that the explained job is then queued.
    A `conditional` remedy rests on an assumption, which `confirm` says how to check. `edits`
    holds the scenario's new values by field path.
    """

    change: str
    cause: Cause
    launched: int
    left_waiting: int
    median_wait: float | None
    p95_wait: float | None
    cost: str
    losers: tuple[str, ...] = field(repr=False)
    conditional: bool
    confirm: str | None
    edits: dict[str, JsonValue] = field(repr=False)
    gain: str = ""
    seeds: int = 1
    launched_low: int | None = None
    launched_high: int | None = None
    may_lose: tuple[str, ...] = field(default=(), repr=False)
    job_wait: float | None = None

    def apply(self, scenario: Scenario) -> Scenario:
        """The scenario that was explained, with this change made."""
        return edit_scenario(scenario, self.edits)


@dataclass(frozen=True)
class Unproven:
    """A change that helped on the scenario's own seed, and why it is no remedy all the same."""

    change: str
    reason: str
