"""Whether one result is faster or slower than another, or too close to tell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from allocator.benchmarks.results import ROUNDS, TOTAL, BenchmarkResult
from allocator.errors import InputError
from allocator.statistics import TimingVerdict, ratio_interval, timing_verdict

CONFIDENCE = 0.99
# Separate runs differ in ways that neither one's repeats show, so they must differ by more.
TOLERANCE_IN_TURNS, TOLERANCE_APART = 0.05, 0.15
# A workload's stage that takes less of the total than this cannot make the whole a regression.
LEAST_SHARE = 0.1


@dataclass(frozen=True)
class SpeedVerdict:
    """`ratio` is after over before. With one repeat there is no interval."""

    verdict: TimingVerdict
    ratio: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class StageVerdict(SpeedVerdict):
    """`before` and `after` are geometric means, so that their ratio is the verdict's."""

    stage: str
    before: float
    after: float


@dataclass(frozen=True)
class BenchmarkComparison(StageVerdict):
    """The verdict of the stage that got most slower, or of the headline stage if none did."""

    benchmark: str
    interleaved: bool
    stages: list[StageVerdict]
    notes: list[str]


def judge(before: Sequence[float], after: Sequence[float], *, paired: bool) -> SpeedVerdict:
    ratio = ratio_interval(before, after, paired=paired, confidence=CONFIDENCE)
    verdict = timing_verdict(ratio, _tolerance(paired))
    if math.isinf(ratio.high):
        return SpeedVerdict(verdict, ratio.estimate, None, None)
    return SpeedVerdict(verdict, ratio.estimate, ratio.low, ratio.high)


def compare_results(
    before: BenchmarkResult, after: BenchmarkResult, *, interleaved: bool
) -> BenchmarkComparison:
    """Both are taken at the pace that `after` ran at. Interleaved repeats are judged in pairs."""
    if before.benchmark != after.benchmark:
        raise InputError(f"{before.benchmark} and {after.benchmark} are different benchmarks.")
    old, new = before.stages(after.pace), after.stages(after.pace)
    stages = [
        StageVerdict(
            **vars(judge(old[stage], new[stage], paired=interleaved)),
            stage=stage,
            before=geometric_mean(old[stage]),
            after=geometric_mean(new[stage]),
        )
        for stage in new
        if stage in old
    ]
    return BenchmarkComparison(
        **vars(_deciding(stages, _tolerance(interleaved))),
        benchmark=after.benchmark,
        interleaved=interleaved,
        stages=stages,
        notes=_notes(before, after),
    )


def _tolerance(paired: bool) -> float:
    return TOLERANCE_IN_TURNS if paired else TOLERANCE_APART


def _deciding(stages: list[StageVerdict], tolerance: float) -> StageVerdict:
    named = {stage.stage: stage for stage in stages}
    headline = named.get(ROUNDS, named[TOTAL])
    least = LEAST_SHARE * named[TOTAL].after if ROUNDS in named else 0
    # Asking more of the other stages keeps several looks from making false alarms more likely.
    slower = [
        stage
        for stage in stages
        if stage.verdict == "slower"
        and (stage is headline or (stage.after >= least and (stage.low or 0) > 1 + tolerance))
    ]
    return max(slower, key=lambda stage: stage.ratio, default=headline)


def _notes(before: BenchmarkResult, after: BenchmarkResult) -> list[str]:
    notes = []
    if before.size != after.size:
        notes.append("The two ran at different sizes.")
    elif before.offers != after.offers:
        notes.append("The two made different numbers of offers.")
    if min(before.repeats, after.repeats) < 3:
        notes.append("Fewer than three repeats can hardly show a change.")
    pace = after.pace / before.pace
    if abs(pace - 1) > TOLERANCE_IN_TURNS:
        notes.append(
            f"The machine's pace was {pace:.2f}× what it was before; ratios allow for that."
        )
    return notes
