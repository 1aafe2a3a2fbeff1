"""Profiles a run: straight after its timed pass, or later as a job of its own."""

from collections.abc import Callable

from allocator.simulation.profiler import RunProfile, RunProfiler
from explorer.jobs.performing import Progress, performs
from explorer.profiles.models import Profiling
from explorer.profiles.store import save_profile
from explorer.runs.models import Run
from explorer.runs.tasks import profiles_runs


@profiles_runs
def profile_with_run(run: Run, progress: Progress) -> Callable[[], None]:
    rounds = RunProfiler(run.load(), run.seed, run.engine)
    measured = rounds.measure(progress.stage)
    return lambda: _store(run, rounds, measured)


@performs(Profiling)
def profile_later(job: Profiling, progress: Progress) -> None:
    run = Run.objects.defer("summary").get(pk=job.subject_id)
    rounds = RunProfiler(run.load(), run.seed, run.engine, job.first, job.last)
    measured = rounds.measure(progress.stage)
    if mismatch := run.mismatch(job.last or run.rounds or 1, measured.last_offers):
        measured.stacks.notes.append(mismatch)
    with job.finishing():
        _store(run, rounds, measured)


def _store(run: Run, rounds: RunProfiler, measured: RunProfile) -> None:
    subject = f"Run {run.pk}, {rounds.label}" if rounds.label else f"Run {run.pk}"
    name = f"{subject} ({run.engine} engine): {run.revision.scenario.name}"
    stacks, calls = measured.stacks, measured.calls
    save_profile(stacks, name, calls, run=run, first=rounds.first, last=rounds.last)
