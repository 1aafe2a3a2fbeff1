"""A run's jobs: a row for each, and what happened to them in one round."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request

from allocator.analysis.job_events import job_events_at
from allocator.resources import to_units
from allocator.simulation import Recording
from allocator.simulation.job_log import JOB_COLUMNS, job_rows
from explorer.api.errors import Conflict
from explorer.api.listing import listed
from explorer.api.spreadsheets import csv_lines
from explorer.api.tables import attachment
from explorer.jobs.offloading import leave_web_process
from explorer.pages.api import replies
from explorer.pages.api.asking import table_route
from explorer.pages.results import find_results


@table_route(replies.JobEventRow)
def round_jobs(request: Request, pk: int, round: int) -> HttpResponse:
    """The jobs that started or stopped at the time of one round."""
    events = job_events_at(with_jobs(pk), find_results(pk).asked_round(round))
    rows = [event._asdict() | {"resources": to_units(event.resources)} for event in events]
    return listed(request, rows, f"run-{pk}-jobs-round-{round}")


@extend_schema(responses={(200, "text/csv"): str})
@api_view()
def job_rows_file(request: Request, pk: int) -> HttpResponse:
    """A row for each job that arrived, as `offerscope run --job-rows` writes them."""
    lines = csv_lines(job_rows(with_jobs(pk).attempts()), JOB_COLUMNS)
    return attachment("".join(lines), f"run-{pk}-jobs.csv", "text/csv; charset=utf-8")


def with_jobs(pk: int) -> Recording:
    # Equal jobs share one record, so even a small recording may stand for millions.
    leave_web_process(f"run {pk}")
    recording = find_results(pk).recording
    if not recording.has_attempts:
        raise Conflict(
            f"Run {pk} is from a version that kept nothing of single jobs. Run it again."
        )
    return recording
