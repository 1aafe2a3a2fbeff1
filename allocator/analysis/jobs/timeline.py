"""Jobs against time: a lane for each, or for as many as can be drawn."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from allocator.analysis.jobs.index import JobIndex, Mask, jobs_at
from allocator.simulation.job_log import Attempt, Fate

MOST_LANES = 200
MOST_ATTEMPTS_IN_A_LANE = 20


@dataclass(frozen=True)
class LaneAttempt:
    """It waited from `queued` until `start`, and ran from then until `stop`."""

    queued: float | None
    start: float | None
    stop: float
    fate: Fate
    evicted_by: str | None


@dataclass(frozen=True)
class Lane:
    """`left_out` counts its attempts in the span that came after those listed."""

    framework: str
    job: int
    role: str
    attempts: list[LaneAttempt]
    left_out: int


@dataclass(frozen=True)
class JobTimeline:
    """Of the `jobs` that waited or ran from `since` to `until`, in order of arrival.

    If they are too many, they are cut into equal groups, and each group's longest wait has a lane.
    """

    since: float
    until: float
    jobs: int
    lanes: list[Lane]


def job_timeline(index: JobIndex, jobs: Mask, since: float, until: float) -> JobTimeline:
    in_span = jobs & (index["arrival"] <= until) & (index["stop"] >= since)
    places = index.by_arrival[in_span[index.by_arrival]]
    if len(places) <= 100 * MOST_LANES:  # among more, the order of equal arrivals does not show
        places = places[np.lexsort((index.identity[places], index["arrival"][places]))]
    ends, waits = np.cumsum(index["count"][places]), index["wait"][places]
    total = int(ends[-1]) if len(ends) else 0
    bounds = np.linspace(0, total, min(total, MOST_LANES) + 1).astype(np.int64)
    positions = []
    for start, stop in pairwise(bounds):
        first, last = np.searchsorted(ends, (start, stop - 1), "right")
        longest = first + np.argmax(waits[first : last + 1])
        positions.append(start if longest == first else ends[longest - 1])
    groups, after = jobs_at(ends, np.array(positions, np.int64))
    shown, lanes = places[groups], []
    for attempt, place, later in zip(index.attempts(shown), shown, after.tolist(), strict=True):
        number = attempt.job + attempt.count - 1 - later
        lanes.append(_lane(index.history(attempt, place, number), number, since))
    return JobTimeline(since, until, total, lanes)


def _lane(history: list[Attempt], number: int, since: float) -> Lane:
    rest = [each for each in history if each.stop >= since]
    attempts = [
        LaneAttempt(each.queued, each.start, each.stop, each.fate, each.evicted_by)
        for each in rest[:MOST_ATTEMPTS_IN_A_LANE]
    ]
    return Lane(rest[0].framework, number, rest[0].role, attempts, len(rest) - len(attempts))
