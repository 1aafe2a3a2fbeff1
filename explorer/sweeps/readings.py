"""The figures of a sweep's points, as far as they have got."""

from contextlib import suppress
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F

from allocator.analysis.sweeps import results
from allocator.analysis.sweeps.figures import DEFAULT_FIGURE, Figure, read_figures
from allocator.analysis.sweeps.plan import ScenarioFacts
from allocator.analysis.sweeps.targets import Target
from explorer.jobs.models import Status
from explorer.jobs.offloading import leave_web_process
from explorer.runs.models import Run
from explorer.scenarios.models import Revision
from explorer.sweeps.models import Point, Sweep

MOST_ROWS_IN_WEB_PROCESS = 10_000  # frameworks and roles, in all the summaries to be read


def read_results(sweep: Sweep, figure_name: str | None = None) -> results.Sweep:
    """A summary can be large, so what is read from it stays with its point."""
    target, facts = (
        Target.parse(sweep.target) if sweep.target else None,
        ScenarioFacts(**sweep.facts),
    )
    figure = Figure.named(figure_name or (target.figure.name if target else DEFAULT_FIGURE))
    wanted = [figure, target.figure] if target else [figure]
    points = list(sweep.points.annotate(status=F("run__status"), error=F("run__error")))
    unread = {
        point.run_id: point
        for point in points
        if point.status == Status.DONE and any(f.name not in (point.figures or ()) for f in wanted)
    }
    if unread:
        summaries = Run.objects.filter(pk__in=list(unread)).values_list("pk", "summary")
        for run, summary in summaries.iterator(chunk_size=50):
            unread[run].figures = (unread[run].figures or {}) | read_figures(summary, *wanted)
        _keep(list(unread.values()))
    readings = [results.NOT_RUN] * sweep.grid.size
    for point in points:
        readings[point.number] = results.Reading(
            (point.run_id and point.figures) or {},
            point.error or None,
            {"run": point.run_id, "status": point.status or "deleted"},
        )
    reused = sum(point.reused for point in points)
    return results.Sweep(
        sweep.grid, figure.worded_for(facts.direct), readings, reused, facts, target
    )


def some_summary(sweep: Sweep) -> dict[str, Any] | None:
    """That of the first finished point, for the names in it."""
    _leave_web_process_if_large(sweep, 1)
    finished = sweep.points.filter(run__status=Status.DONE).order_by("number")
    summary: dict[str, Any] | None = finished.values_list("run__summary", flat=True).first()
    return summary


def _leave_web_process_if_large(sweep: Sweep, summaries: int) -> None:
    counts = Revision.objects.values_list("counts", flat=True).get(pk=sweep.revision_id)
    if summaries * (counts["frameworks"] + counts["roles"]) > MOST_ROWS_IN_WEB_PROCESS:
        leave_web_process(f"sweep {sweep.pk}")


def _keep(points: list[Point]) -> None:
    """An upsert, because `bulk_update` is much slower. The sweep may have gone by now."""
    with suppress(IntegrityError), transaction.atomic():
        Point.objects.bulk_create(
            points, update_conflicts=True, unique_fields=["id"], update_fields=["figures"]
        )
