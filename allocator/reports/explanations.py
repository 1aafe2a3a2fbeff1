"""Which waits a report explains."""

from collections.abc import Sequence

from allocator.analysis import Explanation, explain, find_findings
from allocator.analysis.longest_waits import longest_waits
from allocator.scenario import Scenario
from allocator.simulation import Progress, Recording

MOST_EXPLAINED = 2


def explain_findings(
    scenario: Scenario,
    recording: Recording,
    frameworks: Sequence[str] = (),
    remedies: bool = True,
    progress: Progress | None = None,
) -> list[Explanation]:
    """Of the frameworks named; or of the first that the findings name; or of who has most waiting.

    Each is asked about in the round to which its first finding points.
    """
    rounds: dict[str, int] = {}
    for finding in find_findings(recording):
        if finding.framework:
            rounds.setdefault(finding.framework, finding.round)
    chosen = dict.fromkeys(frameworks) or [*rounds][:MOST_EXPLAINED] or _most_pending(recording)
    explanations = []
    for name in chosen:
        round = rounds.get(name) or _round_of_longest_wait(recording, name)
        job = _job_left_waiting(recording, name, round)
        explanations.append(
            explain(scenario, name, round, job=job, remedies=remedies, progress=progress)
        )
    return explanations


def _most_pending(recording: Recording) -> list[str]:
    pending = {name: each.pending for name, each in recording.result().frameworks.items()}
    return sorted(filter(pending.get, pending), key=lambda name: -pending[name])[:1]


def _round_of_longest_wait(recording: Recording, framework: str) -> int:
    """A direct run may go on until nothing waits, so its last round would not tell."""
    waits = longest_waits(recording, framework) if recording.mode == "direct" else []
    return next((wait.round for wait in waits if wait.framework == framework), recording.rounds)


def _job_left_waiting(recording: Recording, framework: str, round: int) -> int | None:
    """In direct mode, the one that waits longest. The oldest may start in that very round."""
    if recording.mode != "direct":
        return None
    time = recording.time_of(round)
    waiting = (
        each
        for each in recording.attempts()
        if each.framework == framework and each.queued is not None and each.queued <= time
        if each.fate == "waiting" or time < (each.stop if each.start is None else each.start)
    )
    longest = max(waiting, key=lambda each: (each.wait, -each.job), default=None)
    return longest.job if longest else None
