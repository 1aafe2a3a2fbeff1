"""A finished run's recording, kept open between the many requests that one page makes."""

from datetime import datetime
from functools import cached_property, lru_cache

from allocator.analysis.breaches import Breach, breaches_of
from allocator.errors import InputError, Problem
from allocator.resources.lineage import children_by_parent
from allocator.simulation import Recording, Result
from explorer.api.listing import ordered
from explorer.runs.finding import find_run
from explorer.runs.models import Run


class Results:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.children = children_by_parent(ordered(recording.roles, str, descending=False))

    @cached_property
    def outcome(self) -> Result:
        return self.recording.result()

    @cached_property
    def breaches(self) -> list[Breach]:
        return breaches_of(self.recording)

    @cached_property
    def busiest_round(self) -> int | None:
        """The first in which the most tasks were running, if any ever was."""
        cluster = self.recording.cluster("running")
        most = max(cluster.running)
        return cluster.round[cluster.running.index(most)] if most else None

    @cached_property
    def roles_like_their_child(self) -> set[str]:
        only_parents = {path for path, below in self.children.items() if len(below) == 1}
        return only_parents - self.recording.roles_with_frameworks

    @cached_property
    def opening_round(self) -> int:
        """The last, unless a direct run ends idle. Then it is the one with most tasks waiting."""
        recording = self.recording
        end = recording.cluster_at(recording.rounds) if recording.mode == "direct" else None
        return recording.round_with_most_waiting if end and not end.running else recording.rounds

    def asked_round(self, round: int | None) -> int:
        last = self.recording.rounds
        if round is not None and not 1 <= round <= last:
            raise InputError(Problem(f"This run has rounds 1 to {last}.", field="round"))
        return round or last


def find_results(pk: int, part: str = "") -> Results:
    """Of a large run, each `part` has a process of its own, and so waits for no other."""
    run = find_run(pk)
    run.leave_web_process_if_large(part)
    return opened(run, run.finished)


@lru_cache(maxsize=4)
def opened(run: Run, finished: datetime | None) -> Results:
    """Runs are equal by id. `finished` tells apart two that have had the same one."""
    return Results(run.recording)


def find_detailed(pk: int, part: str) -> Results:
    """With single jobs and agents, which an older run has only once it has been recorded again."""
    run = find_run(pk)
    run.leave_web_process_if_large(part)
    results = opened(run, run.finished)
    return results if results.recording.has_agents else opened_rerun(run, run.finished)


@lru_cache(maxsize=2)
def opened_rerun(run: Run, finished: datetime | None) -> Results:
    return Results(run.detailed_recording)
