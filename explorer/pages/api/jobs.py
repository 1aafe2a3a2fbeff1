"""What happened to a run's jobs in one round."""

from django.http import HttpResponse
from rest_framework.request import Request

from allocator.analysis.job_events import job_events_at
from allocator.resources import to_units
from allocator.simulation import Recording
from explorer.api.errors import Conflict
from explorer.api.listing import listed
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


def with_jobs(pk: int) -> Recording:
    # Equal jobs share one record, so even a small recording may stand for millions.
    leave_web_process(f"run {pk}")
    recording = find_results(pk).recording
    if not recording.has_attempts:
        raise Conflict(
            f"Run {pk} is from a version that kept nothing of single jobs. Run it again."
        )
    return recording
