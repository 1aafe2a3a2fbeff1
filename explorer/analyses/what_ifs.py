"""Turning a remedy, a changed role or a question into a run."""

from typing import Any

from allocator.analysis.comparison import switch_mode
from allocator.analysis.headings import MODE_HEADINGS
from allocator.analysis.what_if import setting_path, try_changes
from allocator.scenario import Scenario, phrases
from allocator.scenario.paths import chain_changes
from allocator.simulation import Simulation
from explorer.database.packing import storable
from explorer.jobs.models import Status
from explorer.jobs.queue import submit
from explorer.runs.models import Run
from explorer.scenarios import editing
from explorer.scenarios.checked_text import CheckedText
from explorer.scenarios.models import Revision


def run_of(revision: Revision, seed: int | None = None, engine: str = "fast") -> Run:
    return find_or_submit(Run.of(revision, seed, engine))


def find_or_submit(run: Run) -> Run:
    """An equal run of the same revision that is done or under way, or else this one, queued."""
    alike = run.revision.runs.filter(fingerprint=run.fingerprint, background=False).defer("summary")
    if existing := alike.exclude(status__in=[Status.FAILED, Status.CANCELLED]).first():
        return existing
    submit(run)
    return run


def run_with(base: Run, edits: dict[str, Any], note: str, author: str, keep: bool) -> Run:
    """Run again with these edits too. With `keep`, they are first saved as a new revision."""
    try_changes(base.load(), edits)  # a wrong change is refused now, not by the worker
    changes = chain_changes(base.changes, edits)
    if base.changes:
        note = f"{base.changes_in_words}; {note}"
    if keep:
        return run_of(editing.change(base.revision, changes, note, author), base.seed, base.engine)
    run = Run.of(base.revision, base.seed, base.engine, changes, note=storable(note))
    return find_or_submit(run)


def run_in_other_mode(base: Run, author: str, keep: bool) -> Run:
    changes = switch_mode(base.load()).changes
    return run_with(base, changes, MODE_HEADINGS[changes["allocator.mode"]], author, keep)


def run_with_roles(
    base: Run, changes: list[dict[str, Any]], round: int | None, author: str, keep: bool
) -> Run:
    """Each change goes where the value in force in that round is written, which may be an event."""
    scenario = base.load()
    time = _time_of(base, round)
    settings = [
        (change["role"], field, value)
        for change in changes
        for field, value in change.items()
        if field != "role"
    ]
    edits = {setting_path(scenario, role, field, time): value for role, field, value in settings}
    words = [f"the {field} of {role} to {_in_words(value)}" for role, field, value in settings]
    return run_with(base, edits, f"Set {phrases.names(words)}" if words else "", author, keep)


def _time_of(run: Run, round: int | None) -> float:
    """Of a round, by default the last."""
    if run.status == Status.DONE:
        return run.recording.time_of(min(round or run.recording.rounds, run.recording.rounds))
    if round is None:
        return run.load().duration
    simulation = Simulation(run.load(), run.seed)
    simulation.run_to(round)
    return simulation.time


def _in_words(setting: float | str) -> str:
    return (setting or "none") if isinstance(setting, str) else f"{setting:g}"


def run_fork(revision: Revision, changed: Scenario, author: str) -> Run:
    """Run a changed copy of the revision as a scenario of its own, and leave the original alone."""
    note = f"Revision {revision.number} of {revision.scenario.name}, with more tasks"
    checked = CheckedText.from_change(revision, changed).inheriting(revision)
    return run_of(editing.create(checked, note, author, forked_from=revision.scenario).latest)
