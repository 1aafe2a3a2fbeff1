"""The shapes of what the routes for explanations and comparisons send."""

from dataclasses import dataclass
from typing import Any, Literal, NotRequired

from pydantic import JsonValue
from typing_extensions import TypedDict

from allocator.analysis import Cause, Finding, Remedy
from allocator.analysis.caveats import Caveat
from allocator.analysis.changes import OUTCOME_FIGURES, Verdict
from allocator.analysis.comparison import Timing
from allocator.analysis.culprits import Culprit
from allocator.analysis.exports import MasterRequest, Withheld
from allocator.analysis.longest_waits import LongWait
from allocator.analysis.remedies import Unproven


class CauseWords(TypedDict):
    label: str
    meaning: str
    colour: str


class RemediesResult(TypedDict):
    launched: int | None
    left_waiting: int
    remedies: list[Remedy]
    tried: list[str]
    unproven: NotRequired[list[Unproven]]
    mode: NotRequired[str]
    job_wait: NotRequired[float | None]


class CauseResult(RemediesResult):
    """What `explain --json` prints, without the verdicts and with no search for remedies."""

    framework: str
    round: int
    cause: Cause | None
    sentence: str
    conditional: bool
    agents: dict[Cause, int]
    role: str | None
    task: str | None
    pending: int
    culprits: list[Culprit]
    idle: dict[str, dict[Cause, float]]
    idle_sentence: str
    doubts: list[Caveat]
    notes: list[str]
    run_seconds: float
    job: NotRequired[int | None]
    wants_remedies: NotRequired[bool]
    longest_waits: NotRequired[list[LongWait]]


class OrderResult(TypedDict):
    """The framework's first place in the order, in each of its roles."""

    places: dict[str, int]


class WaitingRow(TypedDict):
    framework: str
    pending: int


@dataclass(frozen=True, kw_only=True)
class FindingRow(Finding):
    url: str


class FindingList(TypedDict):
    findings: list[FindingRow]


class ComparisonResult(TypedDict):
    """What `compare --json` prints, with the length of each table in its place."""

    sentence: str
    changed: bool
    seeds: int
    seeds_with_same_offers: int
    first_different_round: int | None
    timing: Timing
    differences: int
    changes: int
    requests: int
    withheld: NotRequired[list[Withheld]]
    heading: NotRequired[str]
    gainers: NotRequired[list[str]]
    losers: NotRequired[list[str]]
    modes: NotRequired[list[str]]
    has_restarts: NotRequired[bool]
    notes: NotRequired[list[str]]


@dataclass(frozen=True, kw_only=True)
class RequestRow(MasterRequest):
    body: JsonValue
    command: str = ""


class DifferenceRow(TypedDict):
    path: str
    before: str | None
    after: str | None


OUTCOME_PARTS = dict.fromkeys(["before", "after", "change", "low", "high"], float | None) | {
    "verdict": Verdict | None
}
_outcome_columns = {
    f"{figure}_{part}": hint for figure in OUTCOME_FIGURES for part, hint in OUTCOME_PARTS.items()
} | {"name": str, "effect": Literal["gains", "loses"] | None}
OutcomeChangeRow: Any = TypedDict("OutcomeChangeRow", _outcome_columns)  # type: ignore[misc]
