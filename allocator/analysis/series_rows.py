"""A run over time as flat rows in the scenario's units, for a data frame or a CSV."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from allocator.errors import InputError, Problem
from allocator.resources.quantities import in_units, resources_in_order
from allocator.scenario import Scenario
from allocator.simulation import Progress, Recording, simulate

SeriesRow = dict[str, Any]

CLUSTER_COUNTS = ("agents", "pending", "running", "launched", "finished", "started", "evicted")


def series(
    scenario: Scenario,
    of: str = "cluster",
    *,
    seed: int | None = None,
    progress: Progress | None = None,
) -> list[SeriesRow]:
    """Run a scenario, and give the state over time `of` its cluster, roles or frameworks.

    A row is the state at the end of its `round`. It holds from `time` for `duration` seconds, until
    the next row of the same subject, so a mean over time must be weighted by `duration`.
    """
    if of not in _ROWS_OF:
        raise InputError(Problem(f'Choose one of {", ".join(_ROWS_OF)}, not "{of}".', field="of"))
    result = simulate(scenario, seed, record=True, progress=progress)
    return list(series_rows(Recording.of(result.chunks), of))


def series_rows(recording: Recording, of: str) -> Iterator[SeriesRow]:
    """All have the same columns."""
    return _ROWS_OF[of](recording)


def _cluster_rows(recording: Recording) -> Iterator[SeriesRow]:
    counts = [*CLUSTER_COUNTS, *_with_offers(recording, "offers", "filters")]
    amounts = ["total", "allocated", *_with_offers(recording, "offered"), "headroom", "required"]
    cluster, resources = recording.cluster(*counts, *amounts), _resources(recording)
    for place, when in enumerate(_periods(recording, cluster.round)):
        yield (
            when
            | {name: getattr(cluster, name)[place] for name in counts}
            | {
                f"{name}_{resource}": in_units(getattr(cluster, name)[resource][place])
                for name in amounts
                for resource in resources
            }
        )


def _role_rows(recording: Recording) -> Iterator[SeriesRow]:
    amounts = ["allocated", *_with_offers(recording, "offered"), "reserved", "consumed"]
    resources = _resources(recording)
    for path, changes in recording.every_role_series():
        rounds, states = zip(*changes, strict=True)
        for when, state in zip(_periods(recording, rounds), states, strict=True):
            row = {"role": path} | when | _fields(state, "weight", "share", "pending", "running")
            for name in amounts:
                row |= _by_resource(name, getattr(state, name), resources)
            row |= _by_resource("guarantee", state.guarantees, resources)
            yield row | _by_resource("limit", state.limits, resources, absent=None)


def _framework_rows(recording: Recording) -> Iterator[SeriesRow]:
    amounts, resources = ["allocated", *_with_offers(recording, "offered")], _resources(recording)
    for changes in recording.every_framework_series():
        rounds, states = zip(*changes, strict=True)
        for when, state in zip(_periods(recording, rounds), states, strict=True):
            row = _fields(state, "framework", "role") | when
            row |= _fields(state, "status", "share", "pending", "running")
            row["launched_so_far"] = state.launched
            for name in amounts:
                row |= _by_resource(name, getattr(state, name), resources)
            yield row


def _periods(recording: Recording, rounds: Sequence[int]) -> Iterator[SeriesRow]:
    for round, following in zip(rounds, [*rounds[1:], recording.rounds + 1], strict=True):
        duration = recording.length_of(round, following - 1)
        yield {"round": round, "time": recording.time_of(round), "duration": duration}


def _resources(recording: Recording) -> list[str]:
    return resources_in_order(recording.resources)


def _with_offers(recording: Recording, *columns: str) -> Sequence[str]:
    return columns if recording.mode == "offers" else ()


def _fields(state: object, *names: str) -> SeriesRow:
    return {name: getattr(state, name) for name in names}


def _by_resource(
    column: str, amounts: Mapping[str, int], resources: list[str], absent: int | None = 0
) -> SeriesRow:
    return {f"{column}_{name}": in_units(amounts.get(name, absent)) for name in resources}


_ROWS_OF: dict[str, Callable[[Recording], Iterator[SeriesRow]]] = {
    "cluster": _cluster_rows,
    "roles": _role_rows,
    "frameworks": _framework_rows,
}
