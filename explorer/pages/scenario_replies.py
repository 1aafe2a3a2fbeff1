"""The replies of the scenario page's routes. Amounts are in units: CPUs, megabytes."""

from pydantic import JsonValue
from typing_extensions import TypedDict

from explorer.pages.api.replies import SchedulingPolicy

Units = dict[str, float]


class AgentEntry(TypedDict):
    name: str
    count: int
    amounts: Units
    resources: str
    reserved_to: str
    attributes: str
    hostname: str
    joins: float | None
    active: bool


class FrameworkEntry(TypedDict):
    framework: str
    roles: str
    running: int
    arriving: int
    jobs: int
    largest_gang: int
    task: Units
    refuse: float | None
    suppress_when_idle: bool


class RoleEntry(TypedDict):
    role: str
    weight: float
    frameworks: int
    guarantees: Units
    limits: Units
    reserved: Units
    allocated: Units


class ChangedField(TypedDict):
    field: str
    before: str | None
    after: str | None


class FrameworkChoice(TypedDict):
    """What the form that asks for more tasks needs to know of a framework."""

    framework: str
    roles: list[str]
    task: str


class AssumedField(TypedDict):
    path: str
    value: JsonValue
    varies: bool


class AlternativeEdit(TypedDict):
    label: str
    text: str
    changes: dict[str, int | None]


class AssumptionWithValues(TypedDict):
    topic: str
    text: str
    confirm: str
    fields: list[AssumedField]
    alternative: AlternativeEdit | None


class StoredWarning(TypedDict):
    message: str
    file: str | None
    line: int | None
    field: str | None


class ScenarioTotals(TypedDict):
    counts: dict[str, int]
    total: Units
    allocated: Units
    running: int
    arriving: int
    duration: float | None
    """None is until nothing more can happen."""
    jobs: int
    has_quota: bool
    policy: SchedulingPolicy
    interval: float
    sorter: str
    sorter_title: str
    quota_model: str
    roles: list[str]
    frameworks: list[FrameworkChoice]
    assumptions: list[AssumptionWithValues]


class ScenarioOutline(ScenarioTotals):
    warnings: list[StoredWarning]
    warning_count: int
