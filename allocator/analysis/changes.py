"""Which figures differ between two sets of paired runs, by more than the seeds explain."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal, NamedTuple

from allocator.scenario import Scenario
from allocator.scenario.capacity import cluster_total
from allocator.scenario.times import FOREVER
from allocator.simulation import ClusterOutcome, Outcome, Result
from allocator.statistics import Interval, mean_interval

DEFAULT_SEEDS = 10
FALSE_ALARM_RATE = 0.05
HINT_RATE = 0.1
_OF_JOBS = ("mean_wait", "median_wait", "p95_wait", "bounded_slowdown", "restarts", "lost_seconds")
OUTCOME_FIGURES = ("share", "launched", "net_launched", *_OF_JOBS)
CLUSTER_FIGURES = (
    "launched",
    "net_launched",
    *_OF_JOBS,
    "makespan",
    "slowdown",
    "fairness",
    "mesos_round",
)
LOWER_IS_BETTER = frozenset(
    {*_OF_JOBS, "makespan", "slowdown", "lost_work", "fragmentation", "mesos_round"}
)
USUALLY_NIL = ("restarts", "lost_seconds", "lost_work", "fragmentation")

Scope = Literal["cluster", "role", "framework"]
Verdict = Literal[
    "better",
    "worse",
    "no clear change",
    "only before",
    "only after",
    "cluster resized",
    "other length",
    "other jobs",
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
    For the cluster's `utilisation`, `lost_work` and `fragmentation`, `name` is the resource.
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
    cluster = result.cluster
    for name, value in sorted(cluster.utilisation.items()):
        yield Subject("cluster", name, "utilisation"), value
    for figure in CLUSTER_FIGURES:
        yield Subject("cluster", "", figure), _figure(cluster, figure)
    for name in sorted(cluster.utilisation):
        yield Subject("cluster", name, "lost_work"), (cluster.lost_work or {}).get(name, 0)
    for name in sorted(cluster.utilisation) if result.mode == "direct" else ():
        yield Subject("cluster", name, "fragmentation"), (cluster.fragmentation or {}).get(name, 0)
    for figure in OUTCOME_FIGURES:
        for path, outcome in result.roles.items():
            yield Subject("role", path, figure), _figure(outcome, figure)
        for framework, outcome in result.frameworks.items():
            yield Subject("framework", framework, figure), _figure(outcome, figure)


def _figure(outcome: Outcome | ClusterOutcome, figure: str) -> float | None:
    return net_launched(outcome) if figure == "net_launched" else getattr(outcome, figure)


def net_launched(outcome: Outcome | ClusterOutcome) -> int:
    """A task that is evicted or loses its agent launches twice, and gets no more done for that."""
    return outcome.launched - (outcome.requeued or 0)


def not_comparable(before: Scenario, after: Scenario) -> dict[str, Verdict]:
    """The figures whose change would say nothing, and what is said of them in its place."""
    unjudged: dict[str, Verdict] = {}
    if FOREVER in (before.duration, after.duration):
        # These are averages over the run, which then lasts for as long as its slowest job.
        unjudged["share"] = "other length"
        if before.duration != after.duration:
            unjudged["utilisation"] = "other length"
    if cluster_total(before) != cluster_total(after):
        unjudged["share"] = "cluster resized"
    return unjudged


def find_changes(
    before: Sequence[Figures], after: Sequence[Figures], unjudged: Mapping[str, Verdict] = {}
) -> tuple[Change, ...]:
    """Compare run `i` of `before` with run `i` of `after`, for every figure.

    The intervals hold together: the false alarm rate is divided among the figures that vary
    from seed to seed (Bonferroni), or a cluster of many roles would always seem to have changed.
    Figures that move exactly alike, as those of a role and its only framework do, count once.
    """
    differences = _differences(before, after)
    varying = [tuple(values) for values in differences.values() if len(set(values)) > 1]
    tests = len(set(varying))
    bounds = {
        subject: _bound(values, tests, len(varying)) for subject, values in differences.items()
    }
    return _judge_all(before, after, bounds, unjudged)


def hinted_changes(
    before: Sequence[Figures], after: Sequence[Figures], unjudged: Mapping[str, Verdict]
) -> tuple[Change, ...]:
    """As `find_changes`, but each figure is judged alone and leniently, so some are noise."""
    bounds = {
        subject: mean_interval(values, 1 - HINT_RATE) if values else None
        for subject, values in _differences(before, after).items()
    }
    return _judge_all(before, after, bounds, unjudged)


def worth_showing(changes: Sequence[Change]) -> list[Change]:
    """Without the figures of restarts if there were none, or of fragmentation where it is nil.

    Where tasks restart, more launches are no gain, so only the net figure is kept.
    """
    restarts = any(one.figure == "restarts" and (one.before or one.after) for one in changes)
    has_net = any(one.figure == "net_launched" for one in changes)
    left_out = "launched" if restarts and has_net else "net_launched"
    return [
        one
        for one in changes
        if one.figure != left_out and (one.before or one.after or one.figure not in USUALLY_NIL)
    ]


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
    unjudged: Mapping[str, Verdict],
) -> tuple[Change, ...]:
    changes = [_judge(s, _mean(before, s), _mean(after, s), bounds[s]) for s in bounds]
    unlike = {(c.scope, c.name) for c in changes if c.figure == "net_launched" and c.clear}

    def verdict(change: Change) -> Verdict:
        # It counts only the jobs that finish, so starving the slow ones would improve it.
        if change.figure == "bounded_slowdown" and (change.scope, change.name) in unlike:
            return "other jobs"
        return unjudged.get(change.figure, change.verdict)

    return tuple(replace(one, verdict=verdict(one)) if one.clear else one for one in changes)


def _mean(runs: Sequence[Figures], subject: Subject) -> float | None:
    values = [run[subject] for run in runs if subject in run]
    return fmean(values) if values else None


def _bound(differences: list[float], tests: int, varying: int) -> Interval | None:
    if not differences:
        return None
    if len(set(differences)) > 1 or len(differences) == 1:
        return mean_interval(differences, 1 - FALSE_ALARM_RATE / max(tests, 1))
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
