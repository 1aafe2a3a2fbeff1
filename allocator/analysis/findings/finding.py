"""A finding, and how long something has to last to be one."""

from dataclasses import dataclass
from typing import Literal

from allocator.scenario import phrases
from allocator.simulation import Recording

SHOWN_OF_EACH_KIND = 3
# Shorter than this, a wait is only the offer cycle at work.
NOTABLE_ROUNDS = 5
# An episode that ended is a finding only if it took this share of the run, or this many seconds.
NOTABLE_SHARE_OF_RUN = 0.1
NOTABLE_SECONDS = 300

Severity = Literal["problem", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("problem", "warning", "note")


@dataclass(frozen=True)
class Finding:
    """One sentence, and the round and tab that show it."""

    kind: str
    severity: Severity
    text: str
    round: int
    tab: str
    framework: str | None = None
    role: str | None = None
    job: int | None = None


def outlasts_the_cycle(recording: Recording, first: int, last: int) -> bool:
    """Whether these rounds are more than it takes the scheduler to react."""
    if recording.mode == "direct":
        return recording.length_of(first, last) > 0 or last == recording.rounds
    return last - first + 1 >= min(NOTABLE_ROUNDS, recording.rounds)


def is_long(recording: Recording, seconds: float) -> bool:
    return seconds >= min(NOTABLE_SHARE_OF_RUN * recording.duration, NOTABLE_SECONDS)


def lasts(recording: Recording, first: int, last: int) -> bool:
    return outlasts_the_cycle(recording, first, last) and (
        last == recording.rounds or is_long(recording, recording.length_of(first, last))
    )


def period(recording: Recording, first: int, last: int) -> str:
    seconds = recording.length_of(first, last)
    length = phrases.duration(seconds)
    if first == last < recording.rounds:
        return f"for {length} after round {first:,}"
    if last < recording.rounds:
        return f"for {length}, from round {first:,} to {last:,}"
    if not seconds:
        return "when nothing more could happen"
    return f"for the whole run ({length})" if first == 1 else f"for the last {length} of the run"
