"""The shapes of the replies about benchmarks, case studies and logs. Times are in seconds."""

from typing import NotRequired

from typing_extensions import TypedDict

from allocator.benchmarks.cases.study import TextTable
from allocator.benchmarks.growth import Growth
from allocator.benchmarks.results import ResultReport, ResultSummary
from allocator.benchmarks.verdicts import BenchmarkComparison
from allocator.statistics import TimingVerdict


class SpeedChange(TypedDict):
    verdict: TimingVerdict
    stage: str
    ratio: float
    low: float | None
    high: float | None


class BenchmarkSummary(ResultSummary, total=False):
    """With a growth curve's axis and exponent, or with its change from another run or set-up."""

    axis: str
    exponent: float | None
    change: SpeedChange
    previous: int | None


class BenchmarkFindings(TypedDict):
    result: ResultReport
    baseline: NotRequired[ResultReport]
    comparison: NotRequired[BenchmarkComparison]
    growth: NotRequired[Growth]


class OtherSetup(TypedDict):
    engine: str
    size: dict[str, int]


class SavedBenchmark(TypedDict):
    format: int
    version: str
    machine: dict[str, str]
    results: list[ResultReport]


class StudyDescription(TypedDict):
    slug: str
    title: str
    summary: str
    ticket: str
    ticket_url: str
    problem: list[str]
    slow: str
    fast: str
    source: str
    reported: TextTable
    url: str


class StudyList(TypedDict):
    count: int
    results: list[StudyDescription]


class LogStep(TypedDict):
    """Its figures are by the name of the series."""

    setting: str
    step: str
    offers: dict[str, int | None]
    seconds: dict[str, float | None]
    ratio: dict[str, float | None]


class ChartedLogStep(TypedDict):
    """Its figures are in the order of the series."""

    position: int
    setting: str
    label: str
    is_round: bool
    seconds: list[float | None]
    offers: list[int | None]
    ratios: list[float | None]


class LogOutline(TypedDict):
    comparisons: int
    title: str
    series: list[str]
    findings: list[str]
    settings: list[str]
    setting: str
    chart: list[ChartedLogStep]
