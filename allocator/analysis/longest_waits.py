"""Which jobs of a recorded run are most worth asking about, and in which round."""

from dataclasses import dataclass
from heapq import nlargest

from allocator.simulation import Recording
from allocator.simulation.job_log import QUEUED_AGAIN

SHOWN = 3


@dataclass(frozen=True)
class LongWait:
    """`round` is the first after the job was last queued."""

    framework: str
    job: int
    wait: float
    round: int


def longest_waits(recording: Recording, framework: str) -> list[LongWait]:
    """The framework's own, if any of its jobs waited; or else those of the whole run."""
    waited = [a for a in recording.attempts() if a.wait and a.fate not in QUEUED_AGAIN]
    own = [attempt for attempt in waited if attempt.framework == framework]
    return [
        LongWait(each.framework, each.job, each.wait, round_from(recording, each.queued or 0))
        for each in nlargest(SHOWN, own or waited, key=lambda attempt: attempt.wait)
    ]


def round_of_arrival(recording: Recording, framework: str, job: int) -> int:
    """The last round, if the run did not record that the job arrived."""
    for each in recording.attempts() if recording.has_attempts else ():
        if each.framework == framework and each.job <= job < each.job + each.count:
            return round_from(recording, each.arrival)
    return recording.rounds


def round_from(recording: Recording, seconds: float) -> int:
    round = recording.round_at(seconds)
    return min(round + (recording.time_of(round) < seconds), recording.rounds)
