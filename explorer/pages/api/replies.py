"""The types of the replies that fill a run's tabs, for the OpenAPI schema."""

from typing import Any, Literal, NotRequired, get_type_hints

from typing_extensions import TypedDict

from allocator.analysis.breaches import Breach
from allocator.analysis.jobs.events import JobEvent
from allocator.analysis.offer_line import Service
from allocator.analysis.quota_standing import QuotaLine, QuotaState, TimeToGuarantee
from allocator.engine.sorters import SorterFacts
from allocator.resources import Quantities
from allocator.simulation import ClusterOutcome, FrameworkState, Outcome
from allocator.simulation.states import Policy

Amounts = dict[str, float]


def record_type(name: str, *records: type, **more: Any) -> Any:
    """The object made of these records' fields. Amounts are sent in units, not in thousandths."""
    hints = {key: hint for record in records for key, hint in get_type_hints(record).items()}
    fields = {key: Amounts if hint == Quantities else hint for key, hint in hints.items()}
    return TypedDict(name, fields | more)  # type: ignore[operator]


RunOutcome: Any = record_type("RunOutcome", ClusterOutcome, offers=int, recorded_verdict=str | None)
FrameworkOutcomeRow: Any = record_type("FrameworkOutcomeRow", Outcome, framework=str)
RoleOutcomeRow: Any = record_type("RoleOutcomeRow", Outcome, role=str, lent=float, borrowed=float)
JobEventRow: Any = record_type("JobEventRow", JobEvent)
SchedulingPolicy: Any = record_type("SchedulingPolicy", Policy)
FrameworkStateRow: Any = record_type("FrameworkStateRow", FrameworkState)
BreachRow: Any = record_type("BreachRow", Breach)
SorterWords: Any = record_type("SorterWords", SorterFacts)

QUOTA_AMOUNTS = ("consumed", "guarantee", "limit", "unmet", "consumed_below", "promised_below")
_in_units = dict.fromkeys(QUOTA_AMOUNTS, float | None)
QuotaRow: Any = record_type("QuotaRow", QuotaLine, TimeToGuarantee, **_in_units)
ChosenQuota: Any = record_type(
    "ChosenQuota", QuotaRow, room=float | None, room_under=str | None, lent=float, borrowed=float
)


class RunOutline(TypedDict):
    rounds: int
    interval: float
    duration: float
    opening_round: int
    policy: SchedulingPolicy
    has_quota: bool
    has_agents: bool
    sorter: str
    sorter_facts: SorterWords
    quota_model: str
    resources: list[str]
    roles: list[str]


class SeriesLine(TypedDict):
    name: str
    rounds: list[int]
    times: list[float]
    values: list[float | None]
    means: list[float] | None
    """In a long direct run, over equal stretches of the line's time."""


class SeriesReply(TypedDict):
    series: list[SeriesLine]
    left_out: int


class NoQuota(TypedDict):
    ever: Literal[False]
    unchecked: bool


class QuotaReply(TypedDict):
    ever: Literal[True]
    round: int
    worst: QuotaRow | None
    states: dict[QuotaState, int]
    chosen: ChosenQuota
    breaches: int
    worst_breach: BreachRow | None
    pending: int
    available: Amounts
    required: Amounts
    kept_back: Amounts
    lent: Amounts


class TreeRow(TypedDict):
    role: str
    depth: int
    own: bool
    subroles: int
    weight: float
    share: float
    dominant: str | None
    weighted_share: float
    rank: int | None
    service: Service | None
    place: int | None
    running: int
    pending: int
    allocated: Amounts
    offered: Amounts
    reserved: Amounts
    consumed: Amounts
    guarantees: Amounts
    limits: Amounts
    open: NotRequired[bool]
    quota_refusal: NotRequired[str | None]


class TreeStanding(TypedDict):
    largest: TreeRow | None
    tied: TreeRow | None
    next: TreeRow | None
    next_is_owed: bool
    anyone_next: bool
    most_pending: TreeRow | None
    pending: int
    exhausted: str | None
    withheld: str | None
    weighted: bool


class IcicleBlock(TypedDict):
    kind: Literal["role", "rest", "free"]
    level: int
    start: float
    size: float
    role: NotRequired[str]
    subroles: NotRequired[int]
    divided: NotRequired[bool]
    roles: NotRequired[int]
    largest: NotRequired[list[str]]


class Icicle(TypedDict):
    resource: str
    within: str
    whole: float
    blocks: list[IcicleBlock]


class RolesReply(TypedDict):
    round: int
    total: Amounts
    standing: TreeStanding
    busiest_round: int | None
    icicle: Icicle
    open_by_default: bool
    count: int
    page: int
    results: list[TreeRow]


class Moment(TypedDict):
    round: int
    time: float


class SlowestRound(TypedDict):
    round: int
    seconds: float
    offers: int
    started: int


class RoundTimings(TypedDict):
    p50: float
    p95: float
    p99: float
    total: float
    executed: int
    offers: int
    started: int
    evicted: int
    slowest: SlowestRound


class RoundFigures(TypedDict):
    round: int
    jumped: bool
    seconds: float
    stages: dict[str, float]
    offers: int
    launched: int
    pending: int
    running: int
    filters: int
    started: int
    evicted: int
    time: float


class OfferRow(TypedDict):
    agent: str
    framework: str
    role: str
    amounts: Amounts
    resources: str
