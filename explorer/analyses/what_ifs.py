"""Turning a remedy, a changed role or a question into a stored scenario and a run of it."""

from typing import Any

from allocator.analysis.remedies.quota import setting_path
from allocator.scenario import Scenario, phrases
from explorer.jobs.models import Status
from explorer.jobs.queue import submit
from explorer.runs.models import Run
from explorer.scenarios import editing
from explorer.scenarios.models import Revision


def run_of(revision: Revision, seed: int | None = None, engine: str = "fast") -> Run:
    """A run of the revision: one that is done or under way, or else a new one."""
    run = Run.of(revision, seed, engine)
    alike = revision.runs.filter(fingerprint=run.fingerprint, background=False).defer("summary")
    if existing := alike.exclude(status__in=[Status.FAILED, Status.CANCELLED]).first():
        return existing
    submit(run)
    return run


def run_with(base: Run, edits: dict[str, Any], note: str, author: str) -> Run:
    """Save the run's scenario with these edits as a new revision, and run that in the same way."""
    revision = editing.change(base.revision, base.changes | edits, note, author)
    return run_of(revision, base.seed, base.engine)


def run_with_roles(base: Run, changes: list[dict[str, Any]], round: int | None, author: str) -> Run:
    """Each change goes where the value in force in that round is written, which may be an event."""
    scenario = base.load()
    time = ((round or scenario.rounds) - 1) * scenario.allocator.interval
    settings = [
        (change["role"], field, value)
        for change in changes
        for field, value in change.items()
        if field != "role"
    ]
    edits = {setting_path(scenario, role, field, time): value for role, field, value in settings}
    words = [f"the {field} of {role} to {_in_words(value)}" for role, field, value in settings]
    return run_with(base, edits, f"Set {phrases.names(words)}" if words else "", author)


def _in_words(setting: float | str) -> str:
    return (setting or "none") if isinstance(setting, str) else f"{setting:g}"


def run_fork(revision: Revision, changed: Scenario, author: str) -> Run:
    """Run a changed copy of the revision as a scenario of its own, and leave the original alone."""
    note = f"Revision {revision.number} of {revision.scenario.name}, with more tasks"
    draft = editing.Draft.from_scenario(changed)
    return run_of(editing.create(draft, note, author, forked_from=revision.scenario).latest)
