"""Putting a sweep's points on the queue as runs, and which runs go when it is deleted."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from allocator.analysis.sweeps.axes import Axis
from allocator.analysis.sweeps.running import plan_sweep
from explorer.jobs.models import Status
from explorer.jobs.queue import retry, submit
from explorer.runs.models import Run
from explorer.scenarios.models import Revision
from explorer.sweeps.models import Point, Sweep


def start(revision: Revision, axes: Sequence[Axis], seeds: int, engine: str) -> Sweep:
    """Queue every point that has no identical finished run, or, if the queue is full, none."""
    grid, warnings = plan_sweep(revision.load(), axes, seeds)
    pairs = [[axis.field, list(axis.values)] for axis in axes]
    with transaction.atomic():
        sweep = Sweep.objects.create(
            revision=revision, axes=pairs, seeds=grid.seeds, engine=engine, warnings=warnings
        )
        _add_points(sweep, range(len(grid.points())))
    return sweep


@transaction.atomic
def resume(sweep: Sweep) -> None:
    """Queue again the points that were cancelled, that failed, or whose run has been deleted."""
    Sweep.objects.select_for_update().get(pk=sweep.pk)  # Two clicks must not both add points.
    retry(sweep.own_runs())
    lost = sweep.points.filter(run=None)
    numbers = list(lost.values_list("number", flat=True))
    lost.delete()
    _add_points(sweep, numbers)


def runs_that_go_with(sweep: Sweep) -> QuerySet[Run]:
    """The runs that sweeps started, that this one uses and that no other does."""
    elsewhere = Point.objects.filter(~Q(sweep=sweep), run__isnull=False).values("run")
    used = Run.objects.filter(pk__in=sweep.points.values("run"), background=True)
    return used.exclude(pk__in=elsewhere).defer("summary")


def _add_points(sweep: Sweep, numbers: Sequence[int]) -> None:
    grid = sweep.grid.points()
    runs = {
        n: Run.of(sweep.revision, grid[n].seed, sweep.engine, grid[n].changes, background=True)
        for n in numbers
    }
    alike = Run.objects.filter(status=Status.DONE, revision__digest=sweep.revision.digest)
    finished = dict(alike.values_list("fingerprint", "pk"))
    submit(*(run for run in runs.values() if run.fingerprint not in finished))
    points = [
        Point(sweep=sweep, number=n, run_id=run.pk or finished[run.fingerprint], reused=not run.pk)
        for n, run in runs.items()
    ]
    Point.objects.bulk_create(points, batch_size=2000)
