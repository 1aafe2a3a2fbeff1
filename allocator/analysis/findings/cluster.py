"""Findings about the cluster as a whole: what lay idle, and the slowest round."""

from collections.abc import Iterator
from itertools import groupby

from allocator.analysis.findings.finding import Finding, lasts, period
from allocator.scenario import phrases
from allocator.simulation import ClusterSeries, Recording
from allocator.statistics import percentile

STRANDED_SHARE = 0.1
FRAGMENTED_SHARE = 0.05


def cluster_findings(recording: Recording) -> list[list[Finding]]:
    """One list for each kind."""
    series = recording.cluster(
        *("pending", "launched", "total", "allocated", "fragmented"),
        *("seconds", "offers", "started"),
    )
    return [list(find(recording, series)) for find in (_fragmented, _stranded, _slowest_round)]


def _fragmented(recording: Recording, series: ClusterSeries) -> Iterator[Finding]:
    if recording.mode != "direct":
        return
    cluster = recording.result().cluster
    parts = cluster.fragmentation or {}
    # What is left of other resources is free only because the busiest one ran out.
    name = max(cluster.utilisation, key=cluster.utilisation.__getitem__, default="")
    if parts.get(name, 0) >= FRAGMENTED_SHARE:
        amounts = series.fragmented[name]
        text = (
            f"On average, {parts[name]:.0%} of the {name} lay free in pieces that a waiting job "
            f"could not use, and at most {phrases.amount(name, max(amounts))}."
        )
        yield Finding(
            "fragmented", "warning", text, series.round[amounts.index(max(amounts))], "why"
        )


def _stranded(recording: Recording, series: ClusterSeries) -> Iterator[Finding]:
    """The longest stretch in which tasks waited, none launched, and resources lay idle."""
    stretches = []
    # In a run that uses any resource, one that it never uses is surplus rather than stranded.
    used = [name for name, amounts in series.allocated.items() if any(amounts)] or [*series.total]
    for stuck, group in groupby(
        range(len(series.round)), lambda at: bool(series.pending[at] and not series.launched[at])
    ):
        entries = list(group)
        first, following = series.round[entries[0]], entries[-1] + 1
        last = series.round[following] - 1 if following < len(series.round) else recording.rounds
        if stuck and lasts(recording, first, last) and (idle := _least_idle(series, entries, used)):
            stretches.append((first, last, idle, series.pending[entries[-1]]))
    if stretches:
        first, last, idle, pending = max(stretches, key=lambda each: recording.length_of(*each[:2]))
        text = (
            f"{phrases.amounts(idle)} lay idle while {phrases.plural(pending, 'task')} waited, "
            f"{period(recording, first, last)}."
        )
        yield Finding("stranded", "warning", text, last, "why")


def _least_idle(series: ClusterSeries, entries: list[int], used: list[str]) -> dict[str, int]:
    idle = {}
    for name in used:
        total, allocated = series.total[name], series.allocated.get(name)
        least = min(total[at] - (allocated[at] if allocated else 0) for at in entries)
        if least > 0 and least >= STRANDED_SHARE * total[entries[-1]]:
            idle[name] = least
    return idle


def _slowest_round(recording: Recording, series: ClusterSeries) -> Iterator[Finding]:
    if not series.round:
        return
    at = series.seconds.index(max(series.seconds))
    slowest, typical = series.seconds[at], percentile(series.seconds, 0.5)
    if recording.mode == "direct":
        done = f"to start {phrases.plural(series.started[at], 'job')}"
    else:
        done = f"for {phrases.plural(series.offers[at], 'offer')}"
    text = f"The slowest round was round {series.round[at]:,}: {phrases.duration(slowest)} {done}"
    text += f", against a median of {phrases.duration(typical)}." if len(series.round) > 1 else "."
    yield Finding("slowest_round", "note", text, series.round[at], "rounds")
