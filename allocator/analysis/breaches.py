"""The stretches of a run in which a quota did not hold."""

from typing import NamedTuple

from allocator.resources import Quantities
from allocator.simulation import Episode, Recording
from allocator.simulation.states import BREACH_KINDS, EpisodeKind


class Breach(NamedTuple):
    """A role was over its limit, or below its guarantee with tasks waiting, by up to `amount`.

    `size` is the largest part of any one resource of the cluster that the amount makes up, so that
    a breach of cpus and one of memory can be compared.
    """

    kind: EpisodeKind
    role: str
    first_round: int
    last_round: int
    start: float
    seconds: float
    amount: Quantities
    size: float


def breaches_of(recording: Recording) -> list[Breach]:
    """Largest first; of equals, the longest."""
    found = [
        Breach(
            each.kind,
            each.subject,
            each.first_round,
            each.last_round,
            recording.time_of(each.first_round),
            recording.length_of(each.first_round, each.last_round),
            each.amount,
            size_of(recording, each),
        )
        for each in recording.episodes()
        if each.kind in BREACH_KINDS
    ]
    return sorted(found, key=lambda breach: (-breach.size, -breach.seconds))


def size_of(recording: Recording, episode: Episode) -> float:
    """A resource that the cluster does not have counts as the whole of it."""
    most = recording.largest_total
    return max(amount / most.get(name, amount) for name, amount in episode.amount.items())
