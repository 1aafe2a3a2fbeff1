"""Putting a sweep's points on the queue as runs, and which runs go when it is deleted."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction
from django.db.models import Q, QuerySet

from allocator.analysis.sweeps.axes import Axis
from allocator.analysis.sweeps.plan import plan_sweep
from allocator.analysis.sweeps.targets import Target
from explorer.jobs.models import ACTIVE, Status
from explorer.jobs.queue import cancel, retry, submit
from explorer.runs.models import Run
from explorer.scenarios.models import Revision
from explorer.sweeps.models import Point, SearchStep, Sweep
from explorer.sweeps.readings import read_results


def start(
    revision: Revision, axes: Sequence[Axis], seeds: int, engine: str, target: str = ""
) -> Sweep:
    """Queue the first points, or, if the queue is full, none."""
    grid, facts = plan_sweep(revision.load(), axes, seeds, Target.parse(target) if target else None)
    with transaction.atomic():
        sweep = Sweep.objects.create(
            revision=revision,
            axes=[[axis.field, list(axis.values)] for axis in grid.axes],
            seeds=grid.seeds,
            engine=engine,
            target=target,
            facts=asdict(facts),
        )
        advance(sweep)
    return sweep


def advance(sweep: Sweep) -> None:
    """Queue each point that is wanted now and has no identical finished run.

    A search goes on at once as far as finished runs take it, and then queues its next step.
    """
    while numbers := (so_far := read_results(sweep)).next_points():
        _add_points(sweep, numbers)
        if not sweep.target:
            return
    if sweep.target and any(each.columns.get("status") in ACTIVE for each in so_far.readings):
        submit(SearchStep(sweep=sweep, background=True))


def stop(sweep: Sweep) -> None:
    cancel(sweep.steps.all())  # first, or one could queue more points
    cancel(sweep.own_runs())


@transaction.atomic
def resume(sweep: Sweep) -> None:
    """Queue again the points that were cancelled, that failed, or whose run has been deleted."""
    cancel(sweep.steps.all())
    Sweep.objects.select_for_update().get(pk=sweep.pk)  # Two clicks must not both add points.
    retry(sweep.own_runs())
    sweep.points.filter(run=None).delete()
    advance(sweep)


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
