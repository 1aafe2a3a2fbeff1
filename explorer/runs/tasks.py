"""Performs a run: the timed pass, then the profiling passes if it asks for them."""

from collections.abc import Callable

from allocator.analysis.what_if import try_changes
from allocator.scenario import plugin_digests
from allocator.simulation import VERSION, simulate
from explorer.jobs.performing import Progress, performs
from explorer.runs.models import Chunk, Rerecording, Run

# Measures a run, and returns what stores the measurements inside the run's transaction.
Profiler = Callable[[Run, Progress], Callable[[], None]]

PROFILERS: list[Profiler] = []


def profiles_runs(profiler: Profiler) -> Profiler:
    PROFILERS.append(profiler)
    return profiler


@performs(Run)
def perform_run(run: Run, progress: Progress) -> None:
    progress.stage("Simulating")
    # A sweep checks each value first, but only here the values of a point together.
    scenario = try_changes(run.revision.load(), run.changes) if run.background else run.load()
    result = simulate(scenario, run.seed, run.engine, record=True, progress=progress)
    run.version, run.fingerprint = VERSION, run.fresh_fingerprint()
    run.plugins = plugin_digests(scenario)
    run.rounds, run.offers, run.summary = result.rounds, result.offers, result.summary()
    stores = [profiler(run, progress) for profiler in PROFILERS] if run.profile else []
    with run.finishing():
        chunks = [Chunk(run=run, name=name, data=data) for name, data in result.chunks.items()]
        Chunk.objects.bulk_create(chunks, batch_size=50)
        for store in stores:
            store()


@performs(Rerecording)
def record_again(job: Rerecording, progress: Progress) -> None:
    run = job.subject
    # Both engines make the same offers, so a literal run is repeated on the fast one.
    result = simulate(run.load(), run.seed, record=True, progress=progress)
    job.differs = result.digest != run.recording.result().digest
    chunks = [Chunk(run=run, name=job.PREFIX + name, data=d) for name, d in result.chunks.items()]
    with job.finishing():
        Chunk.objects.bulk_create(chunks, batch_size=50)
