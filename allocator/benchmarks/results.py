"""What a benchmark measured, and the JSON that keeps it."""

from importlib.metadata import version
from statistics import median
from typing import Annotated, Any, Self, cast

import orjson
from pydantic import BaseModel, Field, ValidationError, model_validator
from typing_extensions import TypedDict

from allocator.benchmarks.machine import describe_machine
from allocator.errors import InputError, Problem
from allocator.statistics import percentile

FORMAT = 1
ROUNDS, OTHER_CALLS, TOTAL = "rounds", "other calls", "total"

Samples = Annotated[list[Annotated[float, Field(ge=1e-12, le=1e12)]], Field(min_length=1)]


class TimingSpread(TypedDict):
    """`spread` is the range of the middle half of the samples, as a share of their median."""

    median: float
    spread: float
    min: float
    max: float


class StageReport(TimingSpread):
    name: str


class PhaseReport(StageReport):
    stage: str
    offers: int | None
    samples: list[float]
    pace: list[float]


class ResultSummary(TimingSpread):
    repeats: int
    headline: str
    offers: int | None
    seconds_per_offer: float | None
    peak_memory_bytes: int | None


class ResultReport(ResultSummary):
    benchmark: str
    engine: str
    size: dict[str, int]
    warmups: int
    stages: list[StageReport]
    phases: list[PhaseReport]


class Phase(BaseModel):
    """Something timed by itself, such as one round: its seconds and the pace in each repeat."""

    name: str
    stage: str
    offers: int | None = None
    samples: Samples
    pace: Samples


class BenchmarkResult(BaseModel):
    benchmark: str
    engine: str
    size: dict[str, int]
    warmups: int
    peak_memory_bytes: int | None
    phases: Annotated[list[Phase], Field(min_length=1)]

    @model_validator(mode="after")
    def _one_sample_a_repeat(self) -> Self:
        if len({len(values) for p in self.phases for values in (p.samples, p.pace)}) > 1:
            raise ValueError("all phases need the same number of samples and of paces")
        return self

    @property
    def repeats(self) -> int:
        return len(self.phases[0].samples)

    @property
    def pace(self) -> float:
        return sum(self.stages(at_pace=1)[TOTAL]) / sum(self.stages()[TOTAL])

    def stages(self, at_pace: float | None = None) -> dict[str, list[float]]:
        """Each stage's seconds in each repeat, and the total: as measured, or at a steady pace."""
        grouped: dict[str, list[list[float]]] = {}
        for phase in sorted(self.phases, key=lambda phase: phase.stage == OTHER_CALLS):
            paced = zip(phase.samples, phase.pace, strict=True)
            seconds = [s * pace / at_pace for s, pace in paced] if at_pace else phase.samples
            grouped.setdefault(phase.stage, []).append(seconds)
        grouped[TOTAL] = [seconds for rows in grouped.values() for seconds in rows]
        return {stage: list(map(sum, zip(*rows, strict=True))) for stage, rows in grouped.items()}

    @property
    def headline(self) -> str:
        """The stage that stands for the whole benchmark."""
        return ROUNDS if any(phase.stage == ROUNDS for phase in self.phases) else TOTAL

    @property
    def offers(self) -> list[int]:
        return [phase.offers for phase in self.phases if phase.offers is not None]

    def summary(self) -> ResultSummary:
        seconds = _summarised(self.stages()[self.headline])
        offers = sum(self.offers) if self.offers else None
        return {
            "repeats": self.repeats,
            "headline": self.headline,
            **seconds,
            "offers": offers,
            "seconds_per_offer": seconds["median"] / offers if offers else None,
            "peak_memory_bytes": self.peak_memory_bytes,
        }

    def report(self) -> ResultReport:
        """All the samples, with the figures that follow from them."""
        phases = [phase.model_dump() | _summarised(phase.samples) for phase in self.phases]
        return {
            "benchmark": self.benchmark,
            "engine": self.engine,
            "size": self.size,
            "warmups": self.warmups,
            **self.summary(),
            "stages": [{"name": name, **_summarised(s)} for name, s in self.stages().items()],
            "phases": cast(list[PhaseReport], phases),
        }


def _summarised(samples: list[float]) -> TimingSpread:
    middle = median(samples)
    spread = (percentile(samples, 0.75) - percentile(samples, 0.25)) / middle
    return {"median": middle, "spread": spread, "min": min(samples), "max": max(samples)}


def provenance() -> dict[str, Any]:
    return {"format": FORMAT, "version": version("offerscope"), "machine": describe_machine()}


class SavedResults(BaseModel):
    version: str
    machine: dict[str, str]
    results: Annotated[list[BenchmarkResult], Field(min_length=1)]


def _check_format(stated: object) -> None:
    if type(stated) is int and stated > FORMAT:
        raise InputError(f"These results are in format {stated}. Upgrade Offerscope to read them.")
    if stated != FORMAT or isinstance(stated, bool):
        message = f"This must be the number {FORMAT}, not {orjson.dumps(stated).decode()[:40]}."
        raise InputError(Problem(message, field="format"))


def read_results(text: str) -> SavedResults:
    """Reads what `offerscope bench --json` printed."""
    advice = "Save a baseline with `offerscope bench --json > FILE`."
    try:
        document = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(Problem(f"This is not JSON. {advice}", line=error.lineno)) from None
    if not isinstance(document, dict) or "format" not in document:
        raise InputError(f"These are not benchmark results. {advice}")
    _check_format(document["format"])
    try:
        return SavedResults.model_validate(document)
    except ValidationError as error:
        problems = error.errors()[:10]
        raise InputError(
            *(Problem(f"{p['msg']}.", field=".".join(map(str, p["loc"]))) for p in problems)
        ) from None
