"""The series that a run's charts draw, by name. Amounts are in Mesos's units."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from allocator.analysis.quota_standing import kept_back
from allocator.errors import InputError, Problem
from allocator.resources.lineage import ROOT
from explorer.pages.display import in_units, resources_in_order
from explorer.pages.lines import Line, counted
from explorer.pages.results import Results

MOST_ROLES = 6


class SeriesSubject(NamedTuple):
    """What a series is about, where it needs telling."""

    role: str
    resource: str


def utilisation(results: Results, subject: SeriesSubject) -> list[Line]:
    cluster = results.recording.cluster("allocated", "total")

    def fractions(name: str) -> list[float]:
        pairs = zip(cluster.allocated[name], cluster.total[name], strict=True)
        return [used / total if total else 0 for used, total in pairs]

    return [
        Line(name, cluster.round, fractions(name)) for name in resources_in_order(cluster.total)
    ]


def tasks(results: Results, subject: SeriesSubject) -> list[Line]:
    cluster = results.recording.cluster("pending", "running")
    return [Line(name, cluster.round, getattr(cluster, name)) for name in ("pending", "running")]


def filters(results: Results, subject: SeriesSubject) -> list[Line]:
    cluster = results.recording.cluster("filters")
    return [Line("filters", cluster.round, cluster.filters)]


def offers(results: Results, subject: SeriesSubject) -> list[Line]:
    cluster = results.recording.cluster("offers")
    return [counted("offers", cluster.round, cluster.offers, results.recording.rounds)]


def stages(results: Results, subject: SeriesSubject) -> list[Line]:
    cluster = results.recording.cluster("stages")
    return [
        counted(name, cluster.round, seconds, results.recording.rounds)
        for name, seconds in cluster.stages.items()
    ]


def shares(results: Results, subject: SeriesSubject) -> list[Line]:
    """A role and those directly under it that held the most on average."""
    itself = [] if subject.role == ROOT else [known_role(results, subject.role)]
    outcomes = results.outcome.roles
    below = [path for path in results.children[subject.role] if path in outcomes]
    largest = sorted(below, key=lambda path: -outcomes[path].share)[:MOST_ROLES]
    lines = []
    for path in [*itself, *sorted(largest)]:
        rounds, states = zip(*results.recording.role_series(path), strict=True)
        lines.append(Line(path, rounds, [state.share for state in states]))
    return lines


def consumption(results: Results, subject: SeriesSubject) -> list[Line]:
    role, name = known_role(results, subject.role), subject.resource
    rounds, states = zip(*results.recording.role_series(role), strict=True)
    return [
        amounts("consumed", rounds, [state.consumed.get(name, 0) for state in states]),
        amounts("guarantee", rounds, [state.guarantees.get(name) for state in states]),
        amounts("limit", rounds, [state.limits.get(name) for state in states]),
    ]


def headroom(results: Results, subject: SeriesSubject) -> list[Line]:
    cluster = results.recording.cluster("headroom", "required")
    nothing = [0] * len(cluster.round)
    available = cluster.headroom.get(subject.resource, nothing)
    required = cluster.required.get(subject.resource, nothing)
    return [
        amounts("available", cluster.round, available),
        amounts("required", cluster.round, required),
        amounts("kept back", cluster.round, map(kept_back, available, required)),
    ]


def amounts(name: str, rounds: Sequence[int], thousandths: Iterable[int | None]) -> Line:
    return Line(name, rounds, list(map(in_units, thousandths)))


def known_role(results: Results, path: str) -> str:
    if path not in results.recording.roles:
        raise InputError(Problem(f'This run has no role "{path}".', field="role"))
    return path


SERIES: dict[str, Callable[[Results, SeriesSubject], list[Line]]] = {
    series.__name__: series
    for series in (utilisation, tasks, filters, offers, stages, shares, consumption, headroom)
}
# These are drawn against the round's number, and the others against time.
BY_ROUND = {"filters", "offers", "stages"}
