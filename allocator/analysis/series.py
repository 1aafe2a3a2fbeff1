"""The series that a run's charts draw, by name. Amounts are in Mesos's units."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from allocator.analysis.evictions import evictions_of
from allocator.analysis.lines import Line, counted
from allocator.analysis.quota_standing import unused_guarantees
from allocator.errors import InputError, Problem
from allocator.resources.lineage import ROOT, parent_of
from allocator.resources.quantities import in_units, resources_in_order
from allocator.simulation import ClusterSeries, Recording
from allocator.simulation.lending import Lending

MOST_ROLES = 6


class SeriesSubject(NamedTuple):
    """What a series is about, where it needs telling."""

    role: str
    resource: str


def utilisation(recording: Recording, subject: SeriesSubject) -> list[Line]:
    return parts_of_total(recording.cluster("allocated", "total"), "allocated")


def parts_of_total(cluster: ClusterSeries, column: str) -> list[Line]:
    def fractions(name: str) -> list[float]:
        pairs = zip(getattr(cluster, column)[name], cluster.total[name], strict=True)
        return [part / total if total else 0 for part, total in pairs]

    return [
        Line(name, cluster.round, fractions(name)) for name in resources_in_order(cluster.total)
    ]


def tasks(recording: Recording, subject: SeriesSubject) -> list[Line]:
    cluster = recording.cluster("pending", "running")
    return [Line(name, cluster.round, getattr(cluster, name)) for name in ("pending", "running")]


def filters(recording: Recording, subject: SeriesSubject) -> list[Line]:
    cluster = recording.cluster("filters")
    return [Line("filters", cluster.round, cluster.filters)]


def offers(recording: Recording, subject: SeriesSubject) -> list[Line]:
    cluster = recording.cluster("offers")
    return [counted("offers", cluster.round, cluster.offers, recording.rounds)]


def started(recording: Recording, subject: SeriesSubject) -> list[Line]:
    cluster = recording.cluster("started")
    return [counted("started", cluster.round, cluster.started, recording.rounds)]


def evicted(recording: Recording, subject: SeriesSubject) -> list[Line]:
    cluster = recording.cluster("evicted")
    return [counted("evicted", cluster.round, cluster.evicted, recording.rounds)]


def fragmentation(recording: Recording, subject: SeriesSubject) -> list[Line]:
    return parts_of_total(recording.cluster("fragmented", "total"), "fragmented")


def stages(recording: Recording, subject: SeriesSubject) -> list[Line]:
    cluster = recording.cluster("stages")
    return [
        counted(name, cluster.round, seconds, recording.rounds)
        for name, seconds in cluster.stages.items()
    ]


def shares(recording: Recording, subject: SeriesSubject) -> list[Line]:
    """A role and those directly under it that held the most on average."""
    itself = [] if subject.role == ROOT else [known_role(recording, subject.role)]
    outcomes = recording.result().roles
    below = [path for path in outcomes if parent_of(path) == subject.role]
    largest = sorted(below, key=lambda path: -outcomes[path].share)[:MOST_ROLES]
    lines = []
    for path in [*itself, *sorted(largest)]:
        rounds, states = zip(*recording.role_series(path), strict=True)
        lines.append(Line(path, rounds, [state.share for state in states]))
    return lines


def consumption(recording: Recording, subject: SeriesSubject) -> list[Line]:
    role, name = known_role(recording, subject.role), subject.resource
    rounds, states = zip(*recording.role_series(role), strict=True)
    return [
        amounts("consumed", rounds, [state.consumed.get(name, 0) for state in states]),
        amounts("guarantee", rounds, [state.guarantees.get(name) for state in states]),
        amounts("limit", rounds, [state.limits.get(name) for state in states]),
    ]


def headroom(recording: Recording, subject: SeriesSubject) -> list[Line]:
    cluster = recording.cluster("headroom", "required", "excess")
    nothing = [0] * len(cluster.round)
    available, required, excess = (
        column.get(subject.resource, nothing)
        for column in (cluster.headroom, cluster.required, cluster.excess)
    )
    kept, lent = zip(
        *map(partial(unused_guarantees, recording.policy), available, required, excess), strict=True
    )
    lines: dict[str, Sequence[int]] = {
        "available": available,
        "required": required,
        "kept back": kept,
    }
    if recording.mode == "direct":
        lines["lent"] = lent
    return [amounts(name, cluster.round, values) for name, values in lines.items()]


def lending(recording: Recording, subject: SeriesSubject) -> list[Line]:
    changes = recording.lending(known_role(recording, subject.role))
    rounds, states = zip(*changes, strict=True)
    return [
        amounts(side, rounds, [getattr(each, side).get(subject.resource, 0) for each in states])
        for side in Lending._fields
    ]


def evictions(recording: Recording, subject: SeriesSubject) -> list[Line]:
    """Running totals, since single evictions would be too thin to see among months."""
    counts = evictions_of(recording, known_role(recording, subject.role))
    lines = []
    for name, by_round in zip(("its own jobs", "for its jobs"), counts, strict=True):
        rounds = sorted({1, *by_round})
        lines.append(Line(name, rounds, list(accumulate(by_round[round] for round in rounds))))
    return lines


def amounts(name: str, rounds: Sequence[int], thousandths: Iterable[float | None]) -> Line:
    return Line(name, rounds, list(map(in_units, thousandths)))


def known_role(recording: Recording, path: str) -> str:
    if path not in recording.roles:
        raise InputError(Problem(f'This run has no role "{path}".', field="role"))
    return path


SERIES: dict[str, Callable[[Recording, SeriesSubject], list[Line]]] = {
    series.__name__: series
    for series in (
        *(utilisation, tasks, filters, offers, stages, shares, consumption, headroom),
        *(started, evicted, fragmentation, lending, evictions),
    )
}
# These are drawn against the round's number, and the others against time.
BY_ROUND = {"filters", "offers", "stages", "started", "evicted"}
