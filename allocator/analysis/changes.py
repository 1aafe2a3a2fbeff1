"""Which figures differ between two sets of paired runs, by more than the seeds explain."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal, NamedTuple

from allocator.simulation import Result
from allocator.statistics import Interval, mean_interval

DEFAULT_SEEDS = 10
FALSE_ALARM_RATE = 0.05
HINT_RATE = 0.1
OUTCOME_FIGURES = ("share", "launched", "median_wait", "p95_wait")
CLUSTER_FIGURES = ("launched", "median_wait", "p95_wait", "makespan", "slowdown", "fairness")
LOWER_IS_BETTER = frozenset({"median_wait", "p95_wait", "makespan", "slowdown"})

Scope = Literal["cluster", "role", "framework"]
Verdict = Literal[
    "better", "worse", "no clear change", "only before", "only after", "cluster resized"
]


class Subject(NamedTuple):
    scope: Scope
    name: str
    figure: str


Figures = dict[Subject, float]


@dataclass(frozen=True)
class Change:
    """One figure of the cluster, a role or a framework, as a mean over the seeds.

    `low` and `high` bound `change`; they are None where the seeds are too few to bound it.
    For the cluster's `utilisation`, `name` is the resource.
    """

    scope: Scope
    name: str
    figure: str
    before: float | None
    after: float | None
    change: float | None
    low: float | None
    high: float | None
    verdict: Verdict

    @property
    def clear(self) -> bool:
        return self.verdict in ("better", "worse")


def figures_of(result: Result) -> Figures:
    """Every compared figure that the run has: one with no tasks has no waits, for instance."""
    return {subject: value for subject, value in _figures(result) if value is not None}


def _figures(result: Result) -> Iterator[tuple[Subject, float | None]]:
    for name, value in sorted(result.cluster.utilisation.items()):
        yield Subject("cluster", name, "utilisation"), value
    for figure in CLUSTER_FIGURES:
        yield Subject("cluster", "", figure), getattr(result.cluster, figure)
    for figure in OUTCOME_FIGURES:
        for path, outcome in result.roles.items():
            yield Subject("role", path, figure), getattr(outcome, figure)
        for framework, outcome in result.frameworks.items():
            yield Subject("framework", framework, figure), getattr(outcome, figure)


def find_changes(
    before: Sequence[Figures], after: Sequence[Figures], resized: bool = False
) -> tuple[Change, ...]:
    """Compare run `i` of `before` with run `i` of `after`, for every figure.

    The intervals hold together: the false alarm rate is divided among the figures that vary
    from seed to seed (Bonferroni), or a cluster of many roles would always seem to have changed.
    If the cluster was `resized`, the same holding is another share, so shares are not judged.
    """
    differences = _differences(before, after)
    varying = sum(len(set(values)) > 1 for values in differences.values())
    bounds = {subject: _bound(values, varying) for subject, values in differences.items()}
    return _judge_all(before, after, bounds, resized)


def hinted_changes(
    before: Sequence[Figures], after: Sequence[Figures], resized: bool
) -> tuple[Change, ...]:
    """As `find_changes`, but each figure is judged alone and leniently, so some are noise."""
    bounds = {
        subject: mean_interval(values, 1 - HINT_RATE) if values else None
        for subject, values in _differences(before, after).items()
    }
    return _judge_all(before, after, bounds, resized)


def _differences(before: Sequence[Figures], after: Sequence[Figures]) -> dict[Subject, list[float]]:
    return {
        subject: [
            # Rounded, so that sums taken in another order do not count as a change.
            round(new[subject] - old[subject], 9)
            for old, new in zip(before, after, strict=True)
            if subject in old and subject in new
        ]
        for subject in dict.fromkeys(subject for run in (*before, *after) for subject in run)
    }


def _judge_all(
    before: Sequence[Figures],
    after: Sequence[Figures],
    bounds: dict[Subject, Interval | None],
    resized: bool,
) -> tuple[Change, ...]:
    changes = (_judge(s, _mean(before, s), _mean(after, s), bounds[s]) for s in bounds)
    return tuple(
        replace(change, verdict="cluster resized")
        if resized and change.figure == "share" and change.clear
        else change
        for change in changes
    )


def _mean(runs: Sequence[Figures], subject: Subject) -> float | None:
    values = [run[subject] for run in runs if subject in run]
    return fmean(values) if values else None


def _bound(differences: list[float], varying: int) -> Interval | None:
    if not differences:
        return None
    if len(set(differences)) > 1 or len(differences) == 1:
        return mean_interval(differences, 1 - FALSE_ALARM_RATE / max(varying, 1))
    # Few seeds can agree by luck. With no real effect, n pairs all show the same difference
    # other than zero with a chance of about 2 / 4^n at most.
    agreed = differences[0]
    if agreed and varying * 2 / 4 ** len(differences) > FALSE_ALARM_RATE:
        return Interval(agreed, -math.inf, math.inf)
    return Interval(agreed, agreed, agreed)


def _judge(
    subject: Subject, before: float | None, after: float | None, interval: Interval | None
) -> Change:
    verdict: Verdict = "no clear change"
    if interval is None:
        if before is None or after is None:
            verdict = "only after" if before is None else "only before"
        return Change(*subject, before, after, None, None, None, verdict)
    if interval.excludes(0):
        fell = interval.estimate < 0
        verdict = "better" if fell == (subject.figure in LOWER_IS_BETTER) else "worse"
    low, high = (interval.low, interval.high) if math.isfinite(interval.low) else (None, None)
    return Change(*subject, before, after, interval.estimate, low, high, verdict)
