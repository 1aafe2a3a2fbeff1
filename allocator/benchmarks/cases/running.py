"""Runs a case study: checks that its variants agree, times them in turn, and profiles two."""

import gc
import operator
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from allocator.benchmarks.cases.study import (
    DisagreementError,
    Experiment,
    Study,
    TextTable,
    Variant,
)
from allocator.benchmarks.growth import fit_exponent
from allocator.benchmarks.machine import frozen_heap
from allocator.benchmarks.runner import Progress
from allocator.benchmarks.stopwatch import PacedTime, time_work
from allocator.benchmarks.verdicts import SpeedVerdict, judge
from allocator.profiling import CostChange, Stacks, largest_changes, sample
from allocator.profiling.names import code_name

FEWEST_PASSES, MOST_PASSES = 3, 7
# No further pass begins after this long, which keeps a study within a minute on a slow machine.
TIME_BUDGET = 12.0
# The smallest size is the cheapest to repeat, and the one at which variants differ least.
TURNS_AT_THE_SMALLEST = 3
ENOUGH_SAMPLES = 400

_Point = tuple[str, str, int]
_Samples = dict[_Point, list[float]]


@dataclass(frozen=True)
class VariantCurve:
    name: str
    part: str
    seconds: list[float]
    exponent: float | None


@dataclass(frozen=True)
class ExperimentResult:
    """An experiment's median times, and at each size the fast variant against the slow one."""

    title: str
    note: str
    axis: str
    growth: bool
    sizes: list[int]
    curves: list[VariantCurve]
    verdicts: list[SpeedVerdict]


@dataclass(frozen=True)
class StudyFindings:
    passes: int
    outcomes: list[ExperimentResult]
    headline_size: int
    exhibit: TextTable | None
    cause: str
    largest_change: str
    share_of_change: float
    profiles_match_timings: bool = True  # stored findings without it have the sampler's totals


def run_study(
    study: Study, progress: Progress | None = None
) -> tuple[StudyFindings, Stacks, Stacks]:
    """What was found, and the profiles of the slow and the fast variant."""
    report = progress or (lambda done, total: None)
    with frozen_heap():
        samples, passes = _time_passes(study, report)
        slow, fast = (_timed_profile(study, part, samples) for part in ("slow", "fast"))
    changes = largest_changes(slow, fast)
    findings = StudyFindings(
        passes=passes,
        outcomes=[_result_of(experiment, samples) for experiment in study.experiments],
        headline_size=study.headline_size,
        exhibit=study.exhibit() if study.exhibit else None,
        cause=code_name(study.cause.__code__),
        largest_change=changes[0].name,
        share_of_change=_share_of_first(changes),
    )
    return findings, slow, fast


def _timed_profile(study: Study, part: str, samples: _Samples) -> Stacks:
    """The samples give the shares and the timed passes the whole, so that the work has one cost."""
    experiment, stacks = study.experiments[0], profile(study, part)
    timed = samples[experiment.title, experiment.variant(part).name, study.headline_size]
    stacks.scale = median(timed) / (sum(stacks.weights) or 1)
    return stacks


def profile(study: Study, part: str) -> Stacks:
    variant = study.experiments[0].variant(part)
    return sample(
        operator.call,
        setup=lambda: variant.prepare(study.headline_size),
        min_samples=ENOUGH_SAMPLES,
        max_seconds=2,
    )


def check_agreement(experiment: Experiment, size: int) -> None:
    expected, *results = (v.read(v.prepare(size)()) for v in experiment.variants)
    for variant, result in zip(experiment.variants[1:], results, strict=True):
        if result != expected:
            raise DisagreementError(
                f"{experiment.title}, at {size}: “{variant.name}” gives another result than "
                f"“{experiment.variants[0].name}”."
            )


def _time_passes(study: Study, progress: Progress) -> tuple[_Samples, int]:
    """The pass that checks the results is also the warm-up."""
    points = [(experiment, size) for experiment in study.experiments for size in experiment.sizes]
    steps, deadline = len(points) * (1 + MOST_PASSES), time.monotonic() + TIME_BUDGET
    for done, (experiment, size) in enumerate(points):
        progress(done, steps)
        check_agreement(experiment, size)
    timings: dict[_Point, list[PacedTime]] = defaultdict(list)
    passes = 0
    while passes < FEWEST_PASSES or (passes < MOST_PASSES and time.monotonic() < deadline):
        passes += 1
        for done, (experiment, size) in enumerate(points, passes * len(points)):
            progress(done, steps)
            for variant in _turns(experiment, size, passes):
                timing = _time(variant, size, experiment)
                timings[experiment.title, variant.name, size].append(timing)
    return _at_one_pace(timings), passes


def _turns(experiment: Experiment, size: int, this_pass: int) -> Iterator[Variant]:
    """The variants forwards and then backwards, so that a machine that drifts treats all alike."""
    is_cheap = experiment.repeatable and size == experiment.sizes[0]
    for turn in range(this_pass, this_pass + (TURNS_AT_THE_SMALLEST if is_cheap else 1)):
        yield from experiment.variants if turn % 2 else reversed(experiment.variants)


def _time(variant: Variant, size: int, experiment: Experiment) -> PacedTime:
    work = variant.prepare(size)
    gc.collect()
    return time_work(work, experiment.repeatable)


def _at_one_pace(timings: dict[_Point, list[PacedTime]]) -> _Samples:
    usual = median(timing.pace for taken in timings.values() for timing in taken)
    return {point: [t.seconds * t.pace / usual for t in taken] for point, taken in timings.items()}


def _result_of(experiment: Experiment, samples: _Samples) -> ExperimentResult:
    def taken(variant: Variant) -> list[list[float]]:
        return [samples[experiment.title, variant.name, size] for size in experiment.sizes]

    curves = []
    for variant in experiment.variants:
        seconds = [median(times) for times in taken(variant)]
        exponent = fit_exponent(experiment.sizes, seconds) if experiment.growth else None
        curves.append(VariantCurve(variant.name, variant.part, seconds, exponent))
    pairs = zip(taken(experiment.variant("slow")), taken(experiment.variant("fast")), strict=True)
    return ExperimentResult(
        title=experiment.title,
        note=experiment.note,
        axis=experiment.axis,
        growth=experiment.growth,
        sizes=list(experiment.sizes),
        curves=curves,
        verdicts=[judge(slow, fast, paired=True) for slow, fast in pairs],
    )


def _share_of_first(changes: list[CostChange]) -> float:
    return abs(changes[0].own_change) / (sum(abs(change.own_change) for change in changes) or 1)
