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

    Each is asked about the round and the job to which its first finding points.
    """
    places: dict[str, tuple[int, int | None]] = {}
    for finding in find_findings(recording):
        if finding.framework:
            places.setdefault(finding.framework, (finding.round, finding.job))
    chosen = dict.fromkeys(frameworks) or [*places][:MOST_EXPLAINED] or _most_pending(recording)
    explanations = []
    for name in chosen:
        round, job = places.get(name) or _place_of_wait(recording, name)
        explanations.append(
            explain(scenario, name, round, job=job, remedies=remedies, progress=progress)
        )
    return explanations


def _most_pending(recording: Recording) -> list[str]:
    pending = {name: each.pending for name, each in recording.result().frameworks.items()}
    return sorted(filter(pending.get, pending), key=lambda name: -pending[name])[:1]


def _place_of_wait(recording: Recording, framework: str) -> tuple[int, int | None]:
    """A direct run may go on until nothing waits, so its last round would not tell."""
    for wait in longest_waits(recording, framework) if recording.mode == "direct" else ():
        if wait.framework == framework:
            return wait.round, wait.job
    return recording.rounds, None
